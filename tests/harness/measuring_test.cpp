// Threads, other clocks, variants against a baseline, and checks.
#include "subject.hpp"

#include <runsheet/harness/table/growth.hpp>

using namespace test;

namespace {

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-9).scale(0); }

/// The line of a table that starts with `id`.
std::string row_in(std::string const& table, std::string const& id) {
    for (auto const& line : lines_of(table)) {
        if (line.starts_with(id + ' ')) return line;
    }
    return {};
}

} // namespace

TEST_CASE_FIXTURE(workplace, "threads run at once, and their schemas are merged by kind") {
    auto const done = quick("threads", {"-k", "meet|shared", "--processes", "2"});
    REQUIRE_MESSAGE(done.status == 0, done.out);
    auto const line = row("meet/threads=3");
    auto const& metrics = line["metrics"];
    CHECK(line["threads"].text == "3");
    CHECK(line["iterations"].text == "6");
    CHECK(metrics["calls"].text == "[6,6,6,6,6,6]");
    CHECK(metrics["twice"][0].text == "12");
    CHECK(metrics["first"][0].text == "7");
    CHECK(metrics["last"][0].text == "2");
    CHECK(metrics["threads"][0].text == R"({"0":2,"1":2,"2":2})");
    CHECK(line["first_call"]["calls"].text == "3");
    double const wall = metrics["total_time_s"][0].number();
    CHECK(metrics["per_iter_time_s"][0].number() == near(wall / 2));
    CHECK(metrics["items_per_s"][0].number() == near(6 / wall));
    CHECK(line["warnings"].text != containing("with the iterations"));
    CHECK(row("meet/threads=1")["metrics"]["calls"][0].text == "2");
    CHECK(row("shared/threads=2")["metrics"]["calls"][0].text == "4");
}

TEST_CASE_FIXTURE(workplace, "by its own clock, time is one thread's and a rate is of all") {
    auto const done = quick("threads", {"-k", "held"});
    CHECK(row_in(done.out, "threads/held/threads=3") == containing("=3   1.00 ms"));
    CHECK(row("held/threads=3")["metrics"]["items_per_s"][0].number() == near(3000));
}

TEST_CASE_FIXTURE(workplace, "a throw on one thread is the error, even if the others never end") {
    CHECK(quick("threads", {"-k", "throw|stuck"}).status == 1);
    CHECK(column("status") == strings{"error", "error"});
    CHECK(column("error") ==
          strings{"one failed", "one failed; the other threads then did not finish"});
}

TEST_CASE_FIXTURE(workplace, "a schema's own duration drives the table and the rates") {
    auto const done = run(command("clocks", {"-k", "own", "--processes", "1", "--time-budget",
                                             "0.001", "--iterations-per-run", "1"}),
                          folder.path());
    CHECK(lines_of(done.out).at(0) == containing(" timed_by  wall_time"));
    CHECK(row_in(done.out, "clocks/own") == containing("clocks/own   10.0 µs"));
    CHECK(row_in(done.out, "clocks/own") == containing(" device_time "));
    auto const line = row("own");
    CHECK(line["timed_by"].text == "device_time_s");
    CHECK(line["metrics"]["bytes_per_s"][0].number() == near(1e8));
    CHECK(line["metrics"]["flop_per_s"][0].number() == near(5e6));
    CHECK(line["metrics"]["flop_of_peak_percent"][0].number() == near(50));
}

TEST_CASE_FIXTURE(workplace,
                  "a clock that gives no time is an error, and so is a peak of no rate") {
    CHECK(quick("clocks", {"-k", "still|absent|no_rate"}).status == 1);
    CHECK(row("still")["error"].text == containing("device_time_s, which was 0"));
    CHECK(row("absent")["error"].text == containing("device_time_s, which neither"));
    CHECK(row("no_rate")["error"].text == containing("flop_per_s"));
}

TEST_CASE_FIXTURE(workplace,
                  "GPU time is a clock with no flag, and bytes are held to the bandwidth") {
    auto const done = quick("gpu", {"--gpu-clock", "-k", "clock"});
    REQUIRE_MESSAGE(done.status == 0, done.out);
    CHECK(row_in(done.out, "gpu/clock/bytes=500000000") == containing(" 1.01 ms"));
    auto const line = row("=500000000");
    CHECK(line["keys"]["bytes_per_s"]["pass"].text == "traced");
    auto const& shares = line["metrics"]["bytes_of_peak_percent"].items;
    CHECK(shares.size() == 3);
    for (auto const& share : shares) CHECK(share.number() == near(100 * 5e8 / 0.001005298 / 1e12));
    CHECK(line["warnings"].text != containing("peak"));
    CHECK(row("=2000000000")["warnings"].text == containing("100%"));
}

TEST_CASE_FIXTURE(workplace, "a fit finds the curve and its coefficient, and is kept") {
    CHECK(quick("clocks", {"-k", "growing"}).out ==
          containing(
              "clocks/growing: 3.00 ns × n^2, where n is n, fits best, with an error of 0.0%"));
    auto const fit = read_rows(folder / "output/fits.jsonl").at(0);
    CHECK(fit["growth"].text == "n^2");
    CHECK(fit["coefficient_s"].number() == near(3e-9));
    CHECK(quick("clocks", {"-k", "growing/n=[24]"}).out == containing("three values"));
}

TEST_CASE("a fit sees through terms that grow more slowly, and a poor one names no curve") {
    auto const fitted = [](auto time_at) {
        std::map<double, double> times;
        for (double const size : {8, 64, 512, 4096}) times[size] = 1e-9 * time_at(size);
        return runsheet::detail::fit_growth("n", times);
    };
    auto const curve = [&](auto time_at) {
        return fitted(time_at).value_or(runsheet::detail::GrowthFit{});
    };
    CHECK(curve([](double n) { return 3000 + n; }).growth == "n");
    CHECK(curve([](double n) { return 3000 + n; }).constant.count() == near(3e-6));
    CHECK(curve([](double n) { return 10 * n + 0.003 * n * n; }).growth == "n^2");
    CHECK(curve([](double n) { return 50 + 2 * n * std::log2(n); }).growth == "n log n");
    CHECK(curve([](double n) { return n == 64 ? 97 : n == 4096 ? 103 : 100; }).growth == "1");
    CHECK_FALSE(fitted([](double n) { return n == 4096 ? 3 * n : n; }).has_value());
    CHECK_FALSE(fitted([](double n) { return 1e6 / n; }).has_value());
    CHECK_FALSE(runsheet::detail::fit_growth("n", {{1024, 1}, {2048, 2}, {4096, 8}}).has_value());
}

TEST_CASE_FIXTURE(workplace, "variants run back to back, and get a speedup with an interval") {
    auto const done = quick("variants", {"--processes", "8"});
    CHECK(read(folder / "started").substr(0, 8) == "11221122");
    CHECK(lines_of(done.out).at(1) == containing("variants/sort/impl=std/n=1"));
    CHECK(lines_of(done.out).at(1) == containing(" baseline "));
    CHECK(row_in(done.out, "variants/sort/impl=own/n=2") == containing("1.500× (1.500 to 1.500)"));
    CHECK(row("own/n=1")["rounds"][3]["turn"].text == row("std/n=1")["rounds"][3]["turn"].text);
    CHECK(row("own/n=1")["rounds"][3]["turn"].text != row("own/n=2")["rounds"][3]["turn"].text);
    CHECK(quick("variants").out == containing("1.500× (0.")); // One round could be anything.
    CHECK(quick("variants", {"-k", "own"}).out == containing("no speedup"));
}

TEST_CASE_FIXTURE(workplace, "a partition has a baseline with all its variants") {
    CHECK(lines_of(quick("variants", {"--list", "--total-partitions", "2"}).out) ==
          strings{"variants/sort/impl=own/n=1", "variants/sort/impl=std/n=1"});
}

TEST_CASE_FIXTURE(workplace, "a check runs after the first call and each sample") {
    CHECK(quick("checks", {"-k", "right"}).status == 0);
    CHECK(read(folder / "checked") == "1 3 5 7 ");
}

TEST_CASE_FIXTURE(workplace, "a wrong answer keeps no time, from any round, and has no speedup") {
    CHECK(quick("checks", {"-x", "right|caught", "--processes", "2"}).status == 1);
    CHECK(column("error") ==
          strings{"the check passed after the first call, and failed after a later one",
                  "check 2 failed after the first call: 3 is not 4"});
    CHECK(column("metrics") == strings{"{}", "{}"});
    auto const done = quick("variants", {"--axis", "impl=std,wrong", "--axis", "n=1"});
    CHECK(row_in(done.out, "variants/sort/impl=wrong/n=1") ==
          "variants/sort/impl=wrong/n=1  error");
}

TEST_CASE_FIXTURE(workplace, "a clock that only some threads add to gives no time") {
    quick("threads", {"-k", "one_timed"});
    CHECK(row("one_timed/threads=2")["error"].text == containing("thread 1"));
}

TEST_CASE_FIXTURE(workplace, "a steady clock ends a lone round, however wall time varies") {
    run(command("clocks", {"-k", "steady", "--processes", "1"}), folder.path());
    // An eighth of the budget holds 48 samples, and all of it 380.
    CHECK(row("steady")["metrics"]["device_time_s"].items.size() <= 50);
}

TEST_CASE_FIXTURE(workplace, "there is no fit while a size has failed") {
    CHECK(quick("clocks", {"-k", "growing", "--axis", "n=2,4,8,5000000000"}).out ==
          containing("no fit"));
}

TEST_CASE_FIXTURE(workplace, "a limit on a gauge holds on every thread") {
    quick("threads", {"-k", "gauge"});
    CHECK(row("gauge/threads=2")["error"].text ==
          "miss is 99 in an iteration, and must be at most 1");
}

TEST_CASE_FIXTURE(workplace, "a wrong answer is an error even if the benchmark catches it") {
    CHECK(quick("checks", {"-k", "caught"}).status == 1);
    CHECK(row("caught")["status"].text == "error");
    CHECK(row("caught")["metrics"].text == "{}");
    CHECK(row("caught")["context"]["labels"]["file"].text == "a.txt");
}

TEST_CASE_FIXTURE(workplace, "threads that never end cost no earlier sample") {
    quick("threads", {"-k", "late"});
    CHECK(row("late/threads=2")["error"].text == containing("did not finish"));
    CHECK(row("late/threads=2")["metrics"]["total_time_s"].items.size() == 1);
}

TEST_CASE_FIXTURE(workplace, "a result that crashed keeps its labels") {
    quick("edges", {"-k", "crash"});
    CHECK(row("crash")["status"].text == "crashed");
    CHECK(row("crash")["context"]["labels"]["file"].text == "a.txt");
}

TEST_CASE_FIXTURE(workplace, "a rate has no better direction if its counter has none") {
    quick("edges", {"-k", "evict"});
    CHECK(row("evict")["keys"]["evictions_per_s"]["traits"].text == R"(["no_better_direction"])");
}

TEST_CASE_FIXTURE(workplace, "a limit on a float holds in the longest samples") {
    run(command("edges", {"-k", "spill", "--repeat", "1", "--iterations-per-run", "10000000"}),
        folder.path());
    CHECK(row("spill")["error"].text == containing("must be exactly 0"));
}

TEST_CASE_FIXTURE(workplace, "a pooled percentile is within 1%, whichever sample came first") {
    quick("edges", {"-k", "close"});
    CHECK(std::abs(row("close")["pooled"]["size_p50"].number() / 1039 - 1) < 0.01);
}

TEST_CASE_FIXTURE(workplace, "after_flags may be called from within itself") {
    CHECK(quick("edges", {"-k", "nested", "--list"}).out == "edges/nested\n");
}

TEST_CASE_FIXTURE(workplace, "a limit has no margin") {
    quick("edges", {"-k", "barely"});
    CHECK(row("barely")["error"].text == "miss is 1.000001, and must be at most 1");
}

TEST_CASE_FIXTURE(workplace, "a pooled percentile is of all rounds") {
    quick("edges", {"-k", "shrinks", "--processes", "3"});
    CHECK(row("shrinks")["pooled"]["size_p50"].text == "100");
}
