#include "repository.hpp"

using namespace test;

namespace {

struct hunter : repository {
    std::string first = sh("git rev-parse HEAD").substr(0, 10);

    /// A commit for each time. Returns their names.
    strings history(strings const& times) const {
        strings names;
        for (auto const& time : times) names.push_back(commit(time, "to " + time));
        return names;
    }

    [[nodiscard]] answer bisect() const { return command({"bisect", first, "main"}); }
};

} // namespace

TEST_CASE_FIXTURE(hunter, "it names the commit, its subject and its size, wherever that is") {
    for (std::size_t const place : {0U, 3U, 6U}) {
        sh("git reset -q --hard " + first);
        strings times(7, "1.1");
        std::fill_n(times.begin(), place, "1");
        auto const names = history(times);
        auto const said = bisect();
        CHECK(said.status == 0);
        json const& found = said.with("verdict", "culprit");
        CHECK(found["commit"].text == names[place]);
        CHECK(found["subject"].text == "to 1.1");
        CHECK(found["ratio"].number() == near(1.1));
        CHECK(said.rows.size() <= 5);
    }
}

TEST_CASE_FIXTURE(hunter, "commits that do not build or run are stepped over") {
    auto const names = history({"1", "1", "crash", "", "1", "1.2", "", "1.2"});
    auto const said = bisect();
    CHECK(said.with("verdict", "culprit")["commit"].text == names[5]);
    CHECK(said.with("commit", names[3])["verdict"].text == "skipped");

    first = names.back();
    auto const later = history({"", "", "1.5"});
    auto const hidden = bisect();
    CHECK(hidden.status == 3);
    CHECK(hidden.with("verdict", "suspect")["commit"].text == later.back());
    CHECK(hidden.err == containing("one of the 3 commits"));
}

TEST_CASE_FIXTURE(hunter, "a change that is spread over commits has no culprit") {
    history({"1.05", "1.1", "1.15", "1.2", "1.25", "1.3"});
    auto const said = bisect();
    CHECK(said.status == 3);
    CHECK(std::ranges::count(said.column("verdict"), "culprit") == 0);
    CHECK(said.err == containing("SPREAD"));
}

TEST_CASE_FIXTURE(hunter, "it follows a change into the branch that was merged") {
    sh("git checkout -qb topic");
    auto const names = history({"1", "1.3", "1.3"});
    sh("git checkout -q main");
    history({"1"});
    sh("git merge -q --no-edit topic");
    history({"1.3"});
    CHECK(bisect().with("verdict", "culprit")["commit"].text == names[1]);
}

TEST_CASE_FIXTURE(hunter, "it finds a failure too, and needs something to find") {
    history({"1", "1"});
    CHECK(bisect().status == 3);
    auto const names = history({"crash", "crash"});
    CHECK(bisect().with("verdict", "culprit")["commit"].text == names[0]);
    CHECK(command({"bisect", "main", first}).err == containing("ancestor"));
}

TEST_CASE_FIXTURE(hunter, "a step that is undecided gets more pairs") {
    history({"1", "noisy", "1.2", "1.2"});
    // That commit is as fast as the first, and its processes scatter by a quarter.
    auto const said = command(
        {"bisect", first, "main", "--run",
         R"(echo >>runs; sed "s/noisy/$(echo 0.75 1.25 1 0.8 1.2 | cut -d' ' -f$(($(wc -l <runs) % 5 + 1)))/" time >build/time; ./bench)"});
    json const& noisy = said.with("subject", "to noisy");
    CHECK(noisy["verdict"].text == "good");
    CHECK(std::stoi(noisy["note"].text) > 8);
}

TEST_CASE_FIXTURE(hunter, "commits that lack the good one are not asked") {
    commit("3", "slow");
    sh("git checkout -qb topic");
    first = commit("1", "mended");
    sh("git checkout -q main");
    history({"3", "3", "3"});
    sh("git merge -q --no-edit topic");
    auto const names = history({"3"});
    CHECK(bisect().with("verdict", "culprit")["commit"].text == names[0]);
}
