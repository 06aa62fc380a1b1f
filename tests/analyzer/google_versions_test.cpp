// Google Benchmark's files, as its versions and its flags make them differ.
#include "analyst.hpp"

using namespace test;

namespace {

/// `more` starts with a comma.
std::string row(std::string const& name, double milliseconds, std::string const& more = {}) {
    return R"({"name":")" + name + R"(","iterations":12,"real_time":)" +
           std::to_string(milliseconds) + R"(,"cpu_time":1,"time_unit":"ms")" + more + '}';
}

std::string file(strings const& rows, std::string const& version = {}) {
    std::string text = R"({"context":{"num_cpus":4)";
    if (!version.empty()) text += R"(,"library_version":")" + version + '"';
    text += "},\n\"benchmarks\": [\n";
    for (auto const& one : rows) text += one + (&one == &rows.back() ? "\n" : ",\n");
    return text + "]}\n";
}

std::string repetition(int index) {
    return R"(,"run_type":"iteration","repetitions":3,"repetition_index":)" + std::to_string(index);
}

} // namespace

TEST_CASE_FIXTURE(gate, "a case pairs up however it was asked for") {
    for (char const* const name :
         {"Copy/8/repeats:3", "Copy/8/min_time:0.100", "Copy/8/iterations:12", "Copy/8/threads:1",
          "Copy/8/min_warmup_time:0.500/real_time", "Copy/8/process_time/real_time"}) {
        CAPTURE(name);
        auto const said = compare({file({row("Copy/8", 1)})}, {file({row(name, 2)})});
        CHECK(said.column("verdict") == strings{"regression", "null"});
    }
    CHECK(compare({file({row("Copy/8", 1)})}, {file({row("Copy/8/manual_time", 2)})}).status == 2);
}

TEST_CASE_FIXTURE(
    gate, "a time that was once divided by the threads is not compared with one that is not") {
    auto const threads = [](double time, char const* version) {
        return file({row("Nap/real_time/threads:4", time)}, version);
    };
    auto const said = compare({threads(5, "")}, {threads(20, "v1.9.5")});
    CHECK(said.rows.at(0)["verdict"].text == "not_comparable");
    CHECK(said.rows.at(0)["note"].text == containing("divided by the threads"));
    CHECK(compare({threads(5, "")}, {threads(20, "v1.8.4")}).status == 1);
    auto const later = compare({threads(20, "v1.9.1")}, {threads(20, "v1.9.5")});
    CHECK(later.rows.at(0)["ratio"].number() == 1);
    CHECK(later.err == containing("tool differ: v1.9.1 against v1.9.5"));
}

TEST_CASE_FIXTURE(gate, "a rate that halves is a regression, and an unknown direction is said") {
    auto const counting = [](std::string const& value) {
        return file({row("Copy", 1, R"(,"GB/s":)" + value + R"(,"score":)" + value)});
    };
    auto const halved = [&](strings const& flags) {
        return compare({counting("20")}, {counting("10")}, flags).rows.at(0);
    };
    CHECK(halved({"--key", "GB/s"})["verdict"].text == "regression");
    CHECK(halved({"--key", "score"})["verdict"].text == "changed");
    CHECK(halved({"--key", "score"})["note"].text == containing("--higher-is-better"));
    CHECK(halved({"--key", "score", "--higher-is-better", "score"})["verdict"].text ==
          "regression");
    CHECK(compare({counting("10")}, {counting("20")}, {"--key", "score"}).status == 1);
    CHECK(compare({counting("20")}, {counting("10")}, {"--key", "score", "--strict"}).status == 1);
}

TEST_CASE_FIXTURE(analyst, "a failed repetition leaves the statistics of the others") {
    std::string const failed = R"(,"error_occurred":true,"error_message":"not ready")";
    save("in", {file({row("Load", 0, repetition(0) + failed), row("Load", 10, repetition(1)),
                      row("Load", 12, repetition(2))})});
    auto const load = ask({"sheet", "in"})["Load"];
    CHECK(load["mean_per_iter_time_s"].number() == near(0.011));
    CHECK(load["samples"].text == "2");
    CHECK(load["error"].text == containing("not ready"));
}

TEST_CASE_FIXTURE(gate, "a case pairs with its own name before any other") {
    auto const said = compare({file({row("Copy/real_time", 10)})},
                              {file({row("Copy", 10), row("Copy/real_time", 30)})});
    CHECK(said["Copy/real_time"]["verdict"].text == "regression");
    CHECK(said["Copy"]["verdict"].text == "new");
}

TEST_CASE_FIXTURE(analyst, "aggregates alone keep their count of repetitions") {
    auto const aggregate = [](std::string const& name) {
        return row("Sort/repeats:7_" + name, 2,
                   R"(,"run_name":"Sort/repeats:7","run_type":"aggregate","aggregate_name":")" +
                       name + '"');
    };
    save("in", {file({aggregate("mean"), aggregate("median"), aggregate("stddev")})});
    CHECK(ask({"sheet", "in"}).column("samples") == strings{"7"});
}

TEST_CASE_FIXTURE(analyst, "a counter named as one of the row's own fields is kept") {
    auto const said = ask({"sheet", save("in", {file({row("Fit", 1, R"(,"iterations":5.5)")})})});
    CHECK(said["Fit"]["iterations"].text == "12");
    CHECK(said["Fit"]["mean_counter_iterations"].number() == 5.5);
    // Before 1.5, a row had no field of this name.
    CHECK(ask({"sheet",
               save("old",
                    {file({row("Fit", 1, R"(,"threads":3)")})})})["Fit"]["mean_counter_threads"]
              .number() == 3);
}

TEST_CASE_FIXTURE(analyst, "what a benchmark prints before the first row costs no row") {
    save("in", {replaced(file({row("A", 1), row("B", 2)}), "[\n", "[\nloading the table\n")});
    auto const said = ask({"sheet", "in"});
    CHECK(said.column("id") == strings{"A", "B"});
    CHECK(said.err == containing("in:3"));
}

TEST_CASE_FIXTURE(analyst, "its CSV and its console output are refused with the remedy") {
    for (char const* const text :
         {"name,iterations,real_time,cpu_time,time_unit,bytes_per_second\n\"A\",1,2,2,ns,\n",
          "---------------\nBenchmark   Time   CPU   Iterations\n---------------\nA 2 ns 2 ns 9\n"})
        CHECK(refusal({"sheet", save("in", {text})}) == containing("--benchmark_out"));
}
