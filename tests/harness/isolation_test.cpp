#include "subject.hpp"

#include <csignal>

using namespace test;

namespace {

struct hanging : workplace {
    hanging() { write(folder / "hang-b", ""); }

    [[nodiscard]] bool hangs() const {
        return eventually([&] {
            return !read(folder / "child.pid").empty() && !read(folder / "grandchild.pid").empty();
        });
    }

    /// A zombie counts as gone, since a container's first process may never reap it.
    [[nodiscard]] bool all_gone() const {
        return hangs() && std::ranges::all_of(
                              strings{"child.pid", "grandchild.pid"}, [&](std::string const& file) {
                                  return eventually([&] {
                                      auto const status =
                                          read("/proc/" + read(folder / file) + "/status");
                                      return status.empty() || status == containing("State:\tZ");
                                  });
                              });
    }
};

} // namespace

TEST_CASE_FIXTURE(workplace,
                  "each failure costs one experiment, which gets one line with the cause") {
    auto const done = quick("faults");
    CHECK(done.status == 1);
    CHECK(column("id") == lines_of(quick("faults", {"--list"}).out));
    std::vector<strings> const expected{
        {"exit", "error", "exited with status 2"},
        {"exit_zero", "error", "exited with status 0"},
        {"throw", "error", R"(cannot open "d:\new\table")"},
        {"throw_in_warm_up", "error", "not a std::exception"},
        {"swallow", "error", "swallowed"},
        {"abort", "crashed", "killed by signal 6 (SIGABRT"},
        {"killed", "crashed", "out-of-memory killer"},
        {"abort_at_exit", "crashed", "after the benchmark had returned"},
        {"tracer_crashes", "crashed", "SIGABRT"},
        {"two_set_ups", "error", "before_each_sample must be called once"},
        {"no_measure", "error", "neither state.measure nor state.skip"},
        {"twice", "error", "called twice"},
        {"wrong_axis/n=1", "error", "has no axis size; it has n"},
        {"same_key", "error", "write the key number"},
        {"same_derived_key", "error",
         "total_time_s and time_s would both be read as per_iter_time_s"}};
    for (auto const& each : expected) {
        auto const line = row("faults/" + each[0]);
        CHECK(line["status"].text == each[1]);
        CHECK(line["error"].text == containing(each[2]));
        CHECK(line.keys == row("first").keys);
        CHECK(done.out == containing(each[1] + ": faults/" + each[0] + ": "));
    }
    CHECK(row("last")["status"].text == "ok");
    CHECK(row("/abort")["lost_events"].is_null());
    CHECK(row("/exit")["output"].text == "loading\n");
    CHECK(row("/abort")["output"].text.size() == 4096);
    CHECK(row("/abort")["output"].text.ends_with("x\nlast words\n"));
    CHECK(done.out == containing("  | last words\n"));
    CHECK(row("tracer_crashes")["metrics"]["total_time_s"].items.size() == 3);
    CHECK(row("abort_at_exit")["metrics"]["total_time_s"].items.size() == 3);
    CHECK(row("throw_in_warm_up")["first_call"].has("total_time_s"));
    CHECK(read_rows(folder / "output/calls.jsonl").size() == 1);
}

TEST_CASE_FIXTURE(workplace, "--in-process still survives an exception") {
    CHECK(quick("faults", {"--in-process", "-k", "throw$|last"}).status == 1);
    CHECK(column("status") == strings{"error", "ok"});
    CHECK(row("last")["context"]["isolated"].text == "false");
}

TEST_CASE_FIXTURE(workplace,
                  "a child that builds another suite is an error, not another's result") {
    CHECK(quick("unstable").status == 1);
    CHECK(rows().at(0)["error"].text == containing("built a different suite"));
}

TEST_CASE_FIXTURE(hanging, "a timeout kills the whole group, and the rest go on") {
    CHECK(quick("steps", {"--subprocess-timeout", "3"}).status == 1);
    CHECK(column("status") == strings{"ok", "timeout", "ok", "ok", "ok"});
    CHECK(row("n=b")["error"].text == "killed at the --subprocess-timeout of 3 s");
    CHECK(row("n=b")["output"].text == "about to hang\n");
    CHECK(all_gone());
}

TEST_CASE("however the parent ends, no descendant outlives it, and the run resumes") {
    for (int const signal : {SIGKILL, SIGINT, SIGTERM, SIGHUP}) {
        CAPTURE(signal);
        hanging const place;
        program parent{workplace::quick_command("steps"), place.folder.path()};
        REQUIRE(place.hangs());
        CHECK(read("/proc/" + read(place.folder / "child.pid") + "/oom_score_adj") == "1000\n");
        kill(parent.pid(), signal);
        auto const done = parent.wait();
        CHECK(done.status == 128 + signal);
        CHECK(place.all_gone());
        CHECK(place.column("id") == strings{"steps/step/n=a"});
        if (signal != SIGKILL) {
            CHECK(done.out == containing("steps/step/n=a"));
            CHECK(done.err == containing("resumes"));
        }
        CHECK(place.quick("steps").status == 0);
        CHECK(read(place.folder / "started") == "abbcde");
        CHECK(place.runs() == 1);
    }
}

TEST_CASE_FIXTURE(hanging, "a run that is alive is never resumed") {
    program const first{quick_command("steps"), folder.path()};
    REQUIRE(hangs());
    CHECK(lines_of(quick("steps", {"--dry-run"}).out).size() == 5);
    auto const second = quick("steps");
    CHECK(second.err == containing("new run"));
    CHECK(rows().size() == 6);
    CHECK(runs() == 2);
}

TEST_CASE_FIXTURE(hanging, "a named run that is alive refuses a twin, but not another partition") {
    strings const odd{"--run-id", "night", "--total-partitions", "2", "--partition-id", "1"};
    program const first{quick_command("steps", odd), folder.path()};
    REQUIRE(hangs());
    auto const twin = quick("steps", odd, {"SERVER=another job"});
    CHECK(twin.status == 2);
    CHECK(twin.err == containing("run night"));
    CHECK(quick("steps", {"--run-id", "night", "--total-partitions", "2"}).status == 0);
    CHECK(column("run") == strings(3, "night"));
}
