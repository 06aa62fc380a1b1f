// Taking turns by sample, under `ab` and against a baseline, with real processes.
#include "analyst.hpp"

#include <cmath>
#include <csignal>
#include <malloc.h>
#include <map>
#include <memory>
#include <sched.h>
#include <set>

using namespace test;

namespace {

struct court : analyst {
    std::string old_side = script("old", "SIDE=old exec " DUELIST " \"$@\"");
    std::string new_side = script("new", "SIDE=new LONGER=$(seq -s, 99) exec " DUELIST " \"$@\"");

    [[nodiscard]] answer ab(std::string const& name, strings more = {}) const {
        more.insert(more.begin(), {"ab", old_side, new_side, "-k", name});
        return ask(more);
    }

    [[nodiscard]] finished baseline(std::string const& name, strings more = {}) const {
        more.insert(more.begin(), {DUELIST, "--variants", "-k", name, "--processes", "3"});
        return run(more, folder.path());
    }

    /// Of the baseline's run, by side.
    [[nodiscard]] std::map<std::string, json> variants() const {
        std::map<std::string, json> found;
        for (auto const& row : read_rows(folder / "output/results.jsonl"))
            found[row["axes"]["side"].text] = row;
        return found;
    }

    /// Those that ab kept of one side, in the order taken.
    [[nodiscard]] std::vector<json> kept(std::string const& side) const {
        std::vector<json> rows;
        for (auto const& text :
             lines_of(shell("cat $(ls -v kept/*/" + side + "/*/results.jsonl)").out))
            rows.push_back(json::parse(text));
        REQUIRE(rows.size() >= 3);
        return rows;
    }

    /// The calls, with each run of one letter as that letter.
    [[nodiscard]] std::string turns() const {
        std::string calls = read(folder / "calls");
        calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
        return calls;
    }
};

int usable_cpus() {
    cpu_set_t usable;
    sched_getaffinity(0, sizeof usable, &usable);
    return CPU_COUNT(&usable);
}

} // namespace

TEST_CASE_FIXTURE(court, "both sides alternate on one CPU, over the same calls") {
    auto const said = ab("logs", {"--output-dirname", "kept", "--", "--repeat", "20"});
    CHECK(said.status == 1);
    CHECK(said["d/logs"]["ratio"].number() == near(1.1));
    auto const older = kept("old"), newer = kept("new");
    REQUIRE(older.size() == newer.size());
    std::size_t alike = 0;
    std::set<double> places;
    // A sanitizer has a heap of its own, in which a block is no larger than was asked for.
    bool const has_usual_heap = malloc_usable_size(std::make_unique<char>().get()) > 1;
    for (std::size_t pair = 0; pair < older.size(); ++pair) {
        alike += older[pair]["iterations"].text == newer[pair]["iterations"].text &&
                         older[pair]["rounds"][0]["earlier_calls"].text ==
                             newer[pair]["rounds"][0]["earlier_calls"].text
                     ? 1U
                     : 0U;
        CHECK(older[pair]["metrics"]["cpu"].text == newer[pair]["metrics"]["cpu"].text);
        if (has_usual_heap)
            CHECK(older[pair]["metrics"]["place"][0].text ==
                  newer[pair]["metrics"]["place"][0].text);
        places.insert(older[pair]["metrics"]["place"][0].number());
        for (auto const& cpus : older[pair]["metrics"]["cpus"].items) CHECK(cpus.number() == 1);
        CHECK(older[pair]["context"]["usable_cpus"].number() == usable_cpus());
    }
    if (has_usual_heap) CHECK(places.size() > 2);
    // A side that is preempted as it finds its count may seem over four times as slow.
    CHECK(alike * 2 > older.size());
    // A fixed order would change sides twice for each two samples, and a random one 1.5 times.
    CHECK(turns().size() > older.size() * 20);
    CHECK(turns().size() < older.size() * 40);
}

TEST_CASE_FIXTURE(court, "variants take turns in the same way, unless they are told not to") {
    REQUIRE(baseline("logs", {"--repeat", "20"}).status == 0);
    CHECK(turns().size() > 60);
    CHECK(variants()["old"]["metrics"]["cpu"].text == variants()["new"]["metrics"]["cpu"].text);

    std::filesystem::remove(folder / "calls");
    REQUIRE(baseline("logs", {"--one-at-a-time"}).status == 0);
    CHECK(turns().size() <= 6);
    std::filesystem::remove(folder / "calls");
    CHECK(ab("logs", {"--one-at-a-time"}).status == 1);
    CHECK(turns().size() <= 16);
}

TEST_CASE_FIXTURE(court, "a cost in every other call counts for half, even in samples of one") {
    auto const said = ab("flushes", {"--", "--repeat", "100"});
    CHECK(said.status == 1);
    CHECK(std::abs(said["d/flushes"]["ratio"].number() - 2) < 0.25);
}

TEST_CASE_FIXTURE(court, "neither side pays for a cache that the other emptied") {
    auto const said = ab("cools", {"--", "--repeat", "20"});
    CHECK(said["d/cools"]["ratio"].number() == near(1.1));
}

TEST_CASE_FIXTURE(court, "waiting for a turn is in no figure, and in no timeout") {
    auto const done = baseline("sleeps", {"--repeat", "4", "--iterations-per-run", "1"});
    REQUIRE_MESSAGE(done.status == 0, done.out);
    // Had it waited within its clock, it would have taken 0.2 s in half of its samples.
    double waited = 0;
    json const idle = variants()["old"];
    for (auto const& time : idle["metrics"]["total_time_s"].items) waited += time.number();
    CHECK(waited < 0.6);

    std::filesystem::remove_all(folder / "output");
    CHECK(baseline("hangs", {"--subprocess-timeout", "2", "--processes", "1"}).status == 1);
    CHECK(variants()["old"]["status"].text == "ok");
    CHECK(variants()["new"]["status"].text == "timeout");
}

TEST_CASE_FIXTURE(court, "a body with threads keeps its CPUs, and they rest while it waits") {
    REQUIRE(baseline("helped", {"--repeat", "8", "--iterations-per-run", "1", "--processes", "1"})
                .status == 0);
    json const older = variants()["old"];
    for (auto const& cpus : older["metrics"]["cpus"].items) CHECK(cpus.number() == usable_cpus());
    // Two helpers that both ran would change places about a hundred times in each call.
    CHECK(turns().size() > 16);
    CHECK(turns().size() < 300);
}

TEST_CASE_FIXTURE(court, "copies that cannot run together run one after the other") {
    for (std::string const name : {"binds", "queues", "hoards"}) {
        CAPTURE(name);
        auto const said = ab(name);
        CHECK(said["d/" + name]["verdict"].text == "regression");
        CHECK(said["d/" + name]["ratio"].number() == near(1.1));
        CHECK(said.err == containing("one after the other"));
    }
    REQUIRE(baseline("binds").status == 0);
    CHECK(variants()["new"]["rounds"].items.size() == 3);
    CHECK(ask({"sql", "select count(*) as n from set_ups", "output"}).rows.at(0)["n"].number() ==
          2);
}

TEST_CASE_FIXTURE(court, "a side that fails is newly failing, even if only once") {
    auto const said = ab("crashes|is_killed|hangs|flakes", {"--", "--subprocess-timeout", "2"});
    CHECK(said.status == 1);
    CHECK(said.column("verdict") == strings(4, "newly_failing"));
    CHECK(said["d/crashes"]["note"].text == containing("SIGABRT"));
    CHECK(said["d/hangs"]["note"].text == containing("timeout"));

    // By then the other side has gone on without it.
    CHECK(ab("sticks", {"--", "--subprocess-timeout", "5"})["d/sticks"]["verdict"].text ==
          "newly_failing");

    std::filesystem::remove(folder / "flaked");
    CHECK(baseline("flakes").status == 1);
    CHECK(variants()["old"]["status"].text == "ok");
    CHECK(variants()["new"]["status"].text == "crashed");
}

TEST_CASE_FIXTURE(court, "Ctrl-C prints the verdicts so far, and never a pass") {
    program running{
        {RUNSHEET, "ab", old_side, new_side, "-k", "crashes|hangs|flakes", "--format", "csv"},
        folder.path()};
    REQUIRE(eventually([&] { return std::filesystem::exists(folder / "hanging"); }));
    kill(running.pid(), SIGINT);
    auto const done = running.wait();
    CHECK(done.status == 128 + SIGINT);
    CHECK(done.out == containing("d/crashes,,,,,,,newly_failing"));
    CHECK(done.out == containing("d/hangs,,,,,,,unsure"));
    CHECK(done.out == containing("d/flakes,,,,,,,unsure"));
}

TEST_CASE_FIXTURE(court, "a program that the request does not reach is run as a user would") {
    new_side = script("new", "unset RUNSHEET_REQUEST; SIDE=new exec " DUELIST " \"$@\"");
    auto const said = ab("logs");
    CHECK(said["d/logs"]["ratio"].number() == near(1.1));
    CHECK(turns().size() <= 18);
}
