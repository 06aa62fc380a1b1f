#include "subject.hpp"

#include <csignal>
#include <list>
#include <random>
#include <thread>

using namespace test;

namespace {

/// The ids of each run. A kill can tear a line, but only one that was still being written.
std::map<std::string, strings> ids_by_run(std::string const& text) {
    std::map<std::string, strings> found;
    for (auto const& line : lines_of(text)) {
        if (!line.ends_with(R"("runsheet_end":true})")) continue;
        auto const result = json::parse(line);
        CHECK(result["status"].text == "ok");
        found[result["run"].text].push_back(result["id"].text);
    }
    return found;
}

} // namespace

TEST_CASE_FIXTURE(workplace,
                  "kills at seeded moments lose no finished experiment and repeat none") {
    auto const all = lines_of(quick("steps", {"--list"}).out);
    auto const began = std::chrono::steady_clock::now();
    quick("steps");
    auto const whole_run = std::chrono::steady_clock::now() - began;

    std::mt19937 random{20261225};
    std::string before = read(results);
    int resumed = 0;
    for (int kills = 0, tries = 0; kills < (OPTIMIZED ? 200 : 30) || resumed < 10; ++tries) {
        REQUIRE(tries < 5000);
        program parent{quick_command("steps", {"--progress-bar"}), folder.path()};
        std::this_thread::sleep_for(whole_run * std::uniform_real_distribution{0.0, 0.9}(random));
        kill(parent.pid(), SIGKILL);
        auto const done = parent.wait();
        kills += done.status == 128 + SIGKILL ? 1 : 0;
        resumed += done.err == containing("resuming") ? 1 : 0;

        // The bar names an experiment only after the one before it has finished.
        auto const shown = std::ranges::count_if(
            lines_of(done.err), [](auto const& line) { return line == containing("/5  steps/"); });
        std::string const after = read(results);
        REQUIRE(after.starts_with(before));
        std::ptrdiff_t added = 0;
        for (auto const& [run, ids] : ids_by_run(after.substr(before.size())))
            added += std::ssize(ids);
        REQUIRE(added >= shown - 1);
        before = after;
    }

    CHECK(quick("steps").status == 0);
    for (auto const& [run, ids] : ids_by_run(read(results))) CHECK(ids == all);
}

TEST_CASE_FIXTURE(workplace, "processes that share a folder never mix their lines") {
    std::list<program> writers;
    for (int i = 0; i < 4; ++i) {
        writers.emplace_back(quick_command("basics", {"--repeat", "500", "--axis", "n=1,2,3,4,5",
                                                      "-k", "count", "--no-resume"}),
                             folder.path());
    }
    for (auto& each : writers) CHECK(each.wait().status == 0);
    CHECK(rows().size() == 4 * 5);
    CHECK(runs() == 4);
    CHECK(read_rows(folder / "output/calls.jsonl").size() == 4 * 5 * 1001);
}

TEST_CASE_FIXTURE(workplace, "a full disk stops the run, prints the result, and tears nothing") {
    strings const full_disk{"LD_PRELOAD=" FULL_DISK, "DISK_SIZE=4000"};
    auto const stopped = quick("steps", {}, full_disk);
    CHECK(stopped.status == 2);
    CHECK(stopped.err == containing("results.jsonl: No space left on device"));
    auto const kept = rows().size();
    REQUIRE((kept > 0 && kept < 5));
    auto const all = lines_of(quick("steps", {"--list"}).out);
    CHECK(json::parse(lines_of(stopped.err).at(0))["id"].text == all[kept]);

    CHECK(quick("steps", {}, {full_disk[0]}).status == 0);
    CHECK(column("id") == all);
    CHECK(runs() == 1);
}

TEST_CASE_FIXTURE(workplace, "a result must reach the disk before the next experiment starts") {
    auto const done =
        quick("steps", {},
              {"LD_PRELOAD=" FULL_DISK, "DISK_FAILS=1", "ASAN_OPTIONS=verify_asan_link_order=0"});
    CHECK(done.status == 2);
    CHECK(done.err == containing("Input/output error"));
    CHECK(read(folder / "started") == "a");
}

// With `--rand-seed=N`, each N gives another hundred moments for each case.
TEST_CASE_FIXTURE(workplace, "kills at seeded moments each lose at most the round in progress") {
    strings const three_rounds{"--processes", "3"};
    auto const all = lines_of(quick("steps", {"--list"}).out);
    std::size_t at_once = 1;
    SUBCASE("one after the other") {}
    SUBCASE("in turns") {
        write(folder / "take-turns", "");
        at_once = all.size();
    }
    auto const began = std::chrono::steady_clock::now();
    quick("steps", three_rounds);
    auto const whole_run = std::chrono::steady_clock::now() - began;

    std::mt19937 random{doctest::getContextOptions()->rand_seed};
    std::size_t kills = 0;
    for (int tries = 0; kills < (OPTIMIZED ? 100 : 10); ++tries) {
        REQUIRE(tries < 5000);
        program parent{quick_command("steps", three_rounds), folder.path()};
        std::this_thread::sleep_for(whole_run * std::uniform_real_distribution{0.0, 0.7}(random));
        kill(parent.pid(), SIGKILL);
        kills += parent.wait().status == 128 + SIGKILL ? 1U : 0U;
    }

    CHECK(quick("steps", three_rounds).status == 0);
    auto const finished_runs = ids_by_run(read(results));
    for (auto const& [run, ids] : finished_runs) CHECK(std::ranges::is_permutation(ids, all));
    for (auto const& line : lines_of(read(results))) {
        if (line.ends_with(R"("runsheet_end":true})"))
            CHECK(json::parse(line)["metrics"]["total_time_s"].items.size() == 3 * 3);
    }
    CHECK(read(folder / "started").size() <=
          finished_runs.size() * all.size() * 3 + kills * at_once);
}
