#include "subject.hpp"

#include <runsheet/terminal/progress_bar.hpp>

using namespace test;

TEST_CASE_FIXTURE(workplace, "a result line stands alone, in the documented order") {
    auto const done = quick("basics", {"--label", "commit=a=b"});
    REQUIRE(done.status == 0);
    CHECK(column("id") ==
          strings{"basics/count/n=8", "basics/count/n=80", "basics/talk", "basics/skip"});
    CHECK(column("status") == strings{"ok", "ok", "ok", "skipped"});
    CHECK(runs() == 1);
    for (auto const& each : rows()) {
        CHECK(each.keys == strings{"runsheet",   "run",         "id",          "status",
                                   "suite",      "benchmark",   "axes",        "timestamp",
                                   "iterations", "metrics",     "first_call",  "later_first_calls",
                                   "missing",    "error",       "context",     "keys",
                                   "passes",     "rounds",      "timed_by",    "threads",
                                   "pooled",     "noise",       "warnings",    "warning_kinds",
                                   "output",     "lost_events", "attempt",     "replaces_damaged",
                                   "checksum",   "fingerprint", "runsheet_end"});
    }
    auto const line = row("n=8");
    CHECK(line["axes"].text == R"({"n":8})");
    CHECK(line["context"]["labels"].text == R"({"commit":"a=b"})");
    CHECK(line["context"]["gpu"].is_null());
    CHECK(
        line["keys"]["total_time_s"].text ==
        R"({"type":"real","unit":"s","kind":"counter","better":"lower","pass":"untraced","traits":[],"source":"harness"})");
    CHECK(line["keys"].keys == line["metrics"].keys);
    CHECK(line["passes"].text ==
          R"({"untraced":{"iterations":2,"samples":3,"after_cupti":false}})");
    CHECK(row("skip")["error"].text == "not today");
    CHECK(row("skip")["metrics"].text == "{}");
}

TEST_CASE_FIXTURE(workplace, "a sample is a total, zeroed each time, and the first call is apart") {
    quick("basics", {"--probe"});
    auto const line = row("n=8");
    auto const& metrics = line["metrics"];
    CHECK(line["first_call"]["calls"].text == "1");
    CHECK(metrics["calls"].text == "[2,2,2]");
    CHECK(metrics["highest"].text == "[-2,-4,-6]");
    CHECK(metrics["reasons"][0].text == R"({"a\"b":2})");
    CHECK(metrics["number"].text == "[2,3,4]");
    CHECK(metrics["never_bytes"].text == "[null,null,null]");
    CHECK(line["missing"].text == R"({"never_bytes":"the body gave it no value"})");
    for (std::size_t i = 0; i < 3; ++i) {
        double const total = metrics["total_time_s"][i].number();
        CHECK(metrics["per_iter_time_s"][i].number() / total == doctest::Approx(0.5));
        CHECK(metrics["per_iter_cpu_time_s"][i].number() /
                  metrics["total_cpu_time_s"][i].number() ==
              doctest::Approx(0.5));
        CHECK(metrics["items_per_s"][i].number() * total == doctest::Approx(16));
        CHECK(metrics["bytes_per_s"][i].number() * total == doctest::Approx(200));
    }
    CHECK(line["keys"]["items_per_s"]["better"].text == "higher");
}

TEST_CASE_FIXTURE(workplace, "the table shows counters per iteration, and what went wrong") {
    auto const done = quick("basics", {"--filter", "n=8$|skip"});
    auto const lines = lines_of(done.out);
    CHECK(lines.at(0) == containing("cpu_time    calls    ratio  highest"));
    CHECK(lines.at(1) == containing("s        1    0.250       -2"));
    CHECK(done.out == containing("3 × 2"));
    CHECK(done.out == containing("skipped: basics/skip: not today"));
    CHECK(lines.back() == containing("1 ok, 1 skipped. Run " + row("skip")["run"].text +
                                     " is in output/results.jsonl"));
    CHECK(done.err == "");
}

TEST_CASE_FIXTURE(workplace, "events carry their run, experiment, attempt and phase") {
    quick("basics", {"--filter", "n=80|talk"});
    strings phases;
    for (auto const& event : read_rows(folder / "output/calls.jsonl")) {
        auto const result = row(event["experiment"].text);
        CHECK(event["run"].text == result["run"].text);
        CHECK(event["attempt"].text == result["attempt"].text);
        phases.push_back(event["phase"].text);
    }
    CHECK(phases == strings{"first_call", "sample", "sample", "sample", "sample", "sample",
                            "sample", "set_up", "tear_down"});
}

TEST_CASE_FIXTURE(workplace, "events that cannot be written are counted in the result") {
    std::filesystem::create_directories(folder / "output/calls.jsonl");
    auto const done = quick("basics", {"--filter", "n=80"});
    CHECK(done.status == 0);
    CHECK(row("n=80")["lost_events"].text == "7");
    CHECK(done.out == containing("7 events"));
}

TEST_CASE_FIXTURE(workplace, "GPU time comes from a pass of its own, after the untraced samples") {
    REQUIRE(quick("gpu", {"--profile-cuda-cpu"}).status == 0);
    for (auto const& line : rows()) {
        CHECK(line["metrics"]["calls"].text == "[2,2,2]");
        CHECK(line["metrics"]["cuda_kernels"].text == "[20,20,20]");
        CHECK(line["metrics"]["total_cuda_time_s"][0].number() == 0.002010596);
        CHECK(line["metrics"]["per_iter_cuda_time_s"][0].number() == 0.001005298);
        CHECK(line["metrics"]["total_time_s"][0].number() > 0.001);
        CHECK_FALSE(line["first_call"].has("cuda_kernels"));
        CHECK(line["passes"]["untraced"]["after_cupti"].text == "false");
        CHECK(line["passes"]["traced"]["after_cupti"].text == "true");
        CHECK(line["context"]["gpu"].text == "Stand-in 0");
    }
    CHECK(read_rows(folder / "output/calls.jsonl").size() == 2 * 7);
}

TEST_CASE_FIXTURE(workplace, "in one process, wall times after the first traced pass are marked") {
    auto const done = quick("gpu", {"--profile-cuda", "--in-process"});
    CHECK(row("n=1")["passes"]["untraced"]["after_cupti"].text == "false");
    CHECK(row("n=2")["passes"]["untraced"]["after_cupti"].text == "true");
    CHECK(done.out == containing("after CUPTI attached"));
}

TEST_CASE_FIXTURE(workplace,
                  "with no GPU, its keys are null with the reason and the rest is measured") {
    auto const done = quick(
        "basics", {"-k", "talk", "--profile-cuda", "--profile-resources", "--profile-cpu-counters"},
        {"CUDA_VISIBLE_DEVICES="});
    CHECK(done.status == 0);
    auto const line = row("talk");
    CHECK(line["metrics"]["total_cuda_time_s"].text == "[null]");
    CHECK(done.out == containing("not measured: total_cuda_time_s and 20 more: " +
                                 line["missing"]["cuda_kernels"].text));
    CHECK(line["metrics"]["peak_resident_bytes"][2].number() > 1e6);
    CHECK(line["keys"]["cpu_cycles"]["pass"].text == "counters");
    CHECK(line["metrics"]["cpu_cycles"][0].is_null() == line["missing"].has("cpu_cycles"));
}

TEST_CASE_FIXTURE(workplace, "progress shows when asked for, with the time left") {
    auto const lines = lines_of(quick("steps", {"--progress-bar"}).err);
    REQUIRE(lines.size() == 5);
    CHECK(lines[0] == "[--------------------] 0/5  steps/step/n=a");
    CHECK(lines[4] == containing("s left  steps/step/n=e"));
    CHECK(runsheet::detail::progress_text(6, 12, 6, 2, 40, 5) ==
          "[##########----------] 6/12, 1m 55s left");
    CHECK(runsheet::detail::progress_text(1, 3, 1, 1, 4000, 9000) == containing("1h 6m left"));
}

TEST_CASE_FIXTURE(workplace, "progress is on by default on a terminal") {
    auto const on_terminal = [&](std::string const& flags) {
        return run({"script", "--quiet", "--command",
                    SUBJECT " steps --repeat 1 --iterations-per-run 1 " + flags, "/dev/null"},
                   folder.path())
            .out;
    };
    CHECK(on_terminal("") == containing("\r[####----------------] 1/5"));
    CHECK(on_terminal("--no-progress-bar") != containing("1/5"));
}

TEST_CASE_FIXTURE(workplace, "a program may run two suites, and what follows runs once") {
    CHECK(quick("two").status == 0);
    CHECK(column("id") == strings{"other/a", "two/b"});
    CHECK(column("status") == strings{"ok", "ok"});
    CHECK(read(folder / "after") == "once");
}

TEST_CASE_FIXTURE(workplace, "the table keeps the tail that short samples would hide") {
    auto const done =
        quick("traps", {"-k", "tail", "--repeat", "200", "--iterations-per-run", "1"});
    CHECK(row("tail")["pooled"].text == R"({"size_p50":1,"size_p99":100})");
    CHECK(done.out == containing("size_p50  size_p99  size_max   errors"));
    CHECK(done.out == containing("1       100       100     0.02"));
}

TEST_CASE_FIXTURE(workplace, "the table shows a string as it is, and a time as a date") {
    CHECK(quick("traps", {"-k", "words"}).out == containing(R"(a "b"\c   1970-01-02 00:01:01)"));
}

TEST_CASE_FIXTURE(workplace, "a pooled percentile is by nearest rank, also on the boundary") {
    quick("traps", {"-k", "halves"});
    CHECK(row("halves")["pooled"].text == R"({"size_p50":1,"size_p99":100})");
}

TEST_CASE_FIXTURE(workplace, "the table divides a counter by the iterations of its own pass") {
    auto const done = run(command("traps", {"-k", "traced", "--repeat", "3"}), folder.path());
    CHECK(row("traced")["iterations"].number() > 1000);
    CHECK(row("traced")["metrics"]["number"].text == "[7000,7000,7000]");
    CHECK(done.out == containing("      7  "));
}

TEST_CASE_FIXTURE(workplace, "a benchmark may add a warning") {
    quick("traps", {"-k", "warns"});
    CHECK(row("warns")["warnings"].text == containing("said by the benchmark"));
}

TEST_CASE_FIXTURE(workplace, "a forked worker's events are written, and none twice") {
    quick("traps", {"-k", "worker"});
    strings numbers;
    for (auto const& event : read_rows(folder / "output/calls.jsonl"))
        numbers.push_back(event["number"].text);
    CHECK(std::ranges::count(numbers, "1") == 7);
    CHECK(std::ranges::count(numbers, "2") == 7);
}

TEST_CASE_FIXTURE(workplace,
                  "a program may fork or change its directory before the harness starts") {
    std::filesystem::create_directories(folder / "data");
    CHECK(quick("moves", {"--output-dirname", "../output"}).status == 0);
    CHECK(column("status") == strings{"ok"});
    CHECK(row("moves/a")["context"]["labels"]["own"].text == "label");
}

TEST_CASE_FIXTURE(workplace, "a limit holds a probe's count, and allows for a float's rounding") {
    CHECK(quick("gpu", {"-k", "n=1", "--one-kernel"}).status == 1);
    CHECK(row("n=1")["error"].text == "launches is 10 for each iteration, and must be exactly 1");
    CHECK(quick("traps", {"-k", "tenths", "--iterations-per-run", "100000"}).status == 0);
}
