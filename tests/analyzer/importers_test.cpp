#include "analyst.hpp"

using namespace test;

TEST_CASE_FIXTURE(analyst,
                  "XLA's first repeat is the first call, and its CPU time is the operators'") {
    auto const said = ask({"sheet", FILES "/xla.jsonl"});
    auto const& ant = said["zoo/ant/accelerator=cuda/dynamo=inductor/test=eval/batch_size=4"];
    CHECK(ant["batch_size"].text == "4");
    CHECK(ant["gpu"].text == "One of Model A");
    CHECK(ant["first_total_time_s"].number() == 20);
    CHECK(ant["max_total_time_s"].number() == 0.8);
    CHECK(ant["median_per_iter_time_s"].number() == near(0.275));
    CHECK(ant["compile_time_s"].number() == near(20 - 2 * 0.275));
    CHECK(ant["median_per_iter_cuda_time_s"].number() == 0.05);
    CHECK(ant["median_total_op_cpu_time_s"].number() == 0.2);
    CHECK(!ant.has("median_total_cpu_time_s"));
    CHECK(ant["first_dynamo_graph_breaks"].text == "3");
    CHECK(said.column("status") == strings{"ok", "ok", "error", "ok", "skipped"});
    CHECK(said.rows[2]["error"].text == "out of memory");
    CHECK(said.rows[3]["median_total_time_s"].is_null());
}

TEST_CASE_FIXTURE(analyst,
                  "Google Benchmark's repetitions are samples, and its aggregates are not") {
    auto const said = ask({"sheet", FILES "/google.json"});
    CHECK(said.column("status") == strings{"ok", "ok", "error", "skipped"});
    auto const& copy = said.rows[0];
    CHECK(copy["benchmark"].text == "Copy/fast");
    CHECK(copy["arg0"].text == "64");
    CHECK(copy["depth"].text == "2");
    CHECK(!copy.has("repeats"));
    CHECK(copy["timestamp"].number() == 1704161045);
    CHECK(copy["samples"].text == "2");
    CHECK(copy["min_per_iter_time_s"].number() == 2e-6);
    CHECK(copy["median_total_time_s"].number() == near(3e-5));
    CHECK(copy["median_per_iter_cpu_time_s"].number() == near(1.5e-6));
    CHECK(copy["median_bytes_per_second"].number() == 200);
    CHECK(copy["mean_hit, ratio"].number() == 0.5);
    CHECK(said["Sort"]["median_per_iter_time_s"].number() == 8e-6);
    CHECK(said["Sort"]["std_per_iter_time_s"].number() == 1e-6);
    CHECK(said["Sort"]["min_per_iter_time_s"].is_null());
    CHECK(said["Broken"]["error"].text == "no device");
    CHECK(said["Broken"]["median_per_iter_time_s"].is_null());
}

TEST_CASE_FIXTURE(analyst,
                  "in files of 2018 only names tell repetitions, aggregates and duplicates apart") {
    strings parts{R"({"context": {"date": "2018-06-01 15:55:20"}, "benchmarks": [)"};
    for (auto const& [name, time] : {std::pair{"a", 1},
                                     {"a", 3},
                                     {"a_mean", 2},
                                     {"a_stddev", 1},
                                     {"find_mean", 5},
                                     {"fill", 1},
                                     {"fill", 1000}}) {
        parts.push_back(std::string{R"({"name": ")"} + name +
                        R"(", "iterations": 1, "time_unit": "ms", "real_time": )" +
                        std::to_string(time) + "},\n");
    }
    parts.emplace_back("]}");
    auto const said = ask({"sheet", save("old", parts)});
    CHECK(said.column("id") == strings{"a", "find_mean", "fill"});
    CHECK(said["a"]["max_per_iter_time_s"].number() == 0.003);
    CHECK(said["fill"]["median_per_iter_time_s"].is_null());
    CHECK(said.err == containing("named fill"));
}

TEST_CASE_FIXTURE(analyst, "two benchmarks of one name are reported, and never compared") {
    save("in", {replaced(replaced(read(FILES "/google.json"), "\"Sort", "\"Later"),
                         "\"skipped\": true,", "")});
    auto const said = ask({"compare", "in", "in"});
    CHECK(said.err == containing("named Later"));
    CHECK(said["Later"]["verdict"].text == "not_comparable");
    CHECK(said["Later #2"]["verdict"].text == "not_comparable");
}

TEST_CASE_FIXTURE(analyst, "nvbench gives a mean and a deviation, and no made-up median") {
    auto const said = ask({"sheet", FILES "/nvbench.json"});
    auto const& row = said["scan/N=64/device=Model A"];
    CHECK(row["N"].text == "64");
    CHECK(!row["N"].is_string);
    CHECK(row["samples"].text == "50");
    CHECK(row["mean_per_iter_time_s"].number() == 0.002);
    CHECK(row["mean_per_iter_cuda_time_s"].number() == 0.001);
    CHECK(row["std_per_iter_cuda_time_s"].number() == near(2e-5));
    CHECK(row["median_per_iter_cuda_time_s"].is_null());
    CHECK(row["missing"]["per_iter_cuda_time_s"].text == containing("no samples"));
    CHECK(row["median_cold_bw_item_rate"].number() == 64000);
    CHECK(said.rows[1]["status"].text == "skipped");
    CHECK(said.rows[1]["error"].text == "too large");
}

TEST_CASE_FIXTURE(analyst, "a TORCH_TRACE log fills compiles, even with a torn line") {
    std::string const log = read(FILES "/torch_trace.log");
    auto const said = ask({"sql", "select * from compiles",
                           save("log", {log, log.substr(log.rfind("\nV") + 1, 200)})});
    CHECK(said.column("compile_id") == strings{"0/0", "0/0", "1/0"});
    CHECK(said.column("is_forward") == strings{"1", "0", "1"});
    CHECK(said.column("co_filename") == strings{"model.py", "null", "fusion_cases.py"});
    CHECK(said.column("remote_fx_graph_cache_hits") == strings{"1", "1", "0"});
    CHECK(said.column("remote_fx_graph_cache_get_time_s") ==
          strings{"0.004056", "0.002214", "0.001398"});
    CHECK(said.column("remote_fx_graph_cache_put_time_s") == strings{"null", "null", "0.001351"});
    CHECK(said.rows[0]["time"].number() == 1798184541.610527);
    CHECK(said.rows[0]["compile_time_s"].number() == 1.09928);
    CHECK(lines_of(said.err).size() == 1);
    CHECK(said.err == containing("log:" + std::to_string(lines_of(log).size() + 1) + ": skipped"));
}

TEST_CASE_FIXTURE(analyst, "a graph break with a byte that is not UTF-8 is named with its line") {
    std::string const report =
        R"(V1225 07:42:22.712000 9654 a.py:1] {"artifact": {"name": "dynamo_graph_break_reason"}, "has_payload": "0"})"
        "\n\tGraph break in user code at m.py:3\n\tGraph Break Reason: cafe\n";
    auto const said = ask({"sql", "select * from graph_breaks",
                           save("log", {report, replaced(report, "cafe", "caf\xE9")})});
    CHECK(said.rows.size() == 1);
    CHECK(said.err == containing("log:6:"));
}

TEST_CASE_FIXTURE(analyst, "an older TORCH_TRACE log has its compile id in two parts") {
    save("log", {R"(V0101 10:00:02.000000 42 torch/_dynamo/utils.py:1] {"compilation_metrics": )"
                 R"({"co_name": "step", "start_time": 1735725601.0}, "frame_id": 2, )"
                 R"("frame_compile_id": 1, "attempt": 0})"
                 "\n"});
    auto const said = ask({"sql", "select compile_id from compiles", "log"});
    CHECK(said.column("compile_id") == strings{"2/1"});
    CHECK(said.err.empty());
}

TEST_CASE_FIXTURE(analyst, "an export to Google Benchmark's JSON reads back as it was") {
    line fast{.name = "a/n=2", .times = {1e-6, 2e-6, 6e-6}, .iterations = 10};
    save("in", {line{.name = "a/n=2", .times = {9}, .run = "earlier", .began = 1},
                fast.with("bytes_per_s", "5,5,5", "null", "real", "gauge")
                    .with("name", "1,1,1", "null", "real", "gauge"),
                line{.name = "b", .status = "crashed"}});
    auto const rows =
        json::parse(runsheet({"export", "--to", "google-benchmark", "in"}).out)["benchmarks"];
    REQUIRE(rows.items.size() == 2);
    CHECK(rows[0]["name"].text == "s/a/n=2");
    CHECK(rows[0]["real_time"].number() ==
          near(ask({"sheet", "in", "--latest"})["s/a/n=2"]["time_s"].number() * 1e9));
    CHECK(rows[0]["time_unit"].text == "ns");
    CHECK(rows[0]["iterations"].text == "10");
    CHECK(rows[0]["bytes_per_second"].number() == 5);
    CHECK(rows[0]["counter_name"].number() == 1);
    CHECK(rows[1]["error_message"].text == "it broke");
    for (auto const& [key, value] : {std::pair{"iterations", "0"}, {"time_unit", "ns"}})
        CHECK(rows[1][key].text == value);
    CHECK(rows[1]["real_time"].number() + rows[1]["cpu_time"].number() == 0);

    CHECK(runsheet({"export", "--to", "google-benchmark", "in", "--repetitions", "-o", "out.json"})
              .status == 0);
    auto const back = ask({"sheet", "out.json"});
    CHECK(back["s/a/n=2"]["n"].text == "2");
    CHECK(back["s/b"]["mean_per_iter_time_s"].is_null());
    CHECK(back["s/a/n=2"]["mean_per_iter_time_s"].number() == near(3e-6));
    CHECK(refusal({"export", "--to", "google-benchmark", "in", "-o", "./in"}) ==
          containing("would replace"));
}

#ifdef GOOGLE_EXAMPLE
TEST_CASE_FIXTURE(analyst, "a skipped experiment is exported with the keys that compare.py reads") {
    save("in", {line{.name = "b", .status = "skipped"}});
    auto const rows =
        json::parse(runsheet({"export", "--to", "google-benchmark", "in"}).out)["benchmarks"];
    REQUIRE(rows.items.size() == 1);
    for (auto const& [key, value] : {std::pair{"skipped", "true"},
                                     {"iterations", "0"},
                                     {"real_time", "0"},
                                     {"cpu_time", "0"},
                                     {"time_unit", "ns"}})
        CHECK(rows[0][key].text == value);
}

TEST_CASE_FIXTURE(analyst, "the installed Google Benchmark's own output is read") {
    auto const made = run({GOOGLE_EXAMPLE, "--benchmark_format=json", "--benchmark_repetitions=3",
                           "--benchmark_min_time=0.001"});
    auto const said = ask({"sheet", save("in", {made.err, made.out})});
    REQUIRE(said.column("id") == strings{"fill"});
    auto const median = json::parse(made.out)["benchmarks"][4];
    REQUIRE(median["aggregate_name"].text == "median");
    CHECK(said.rows[0]["median_per_iter_time_s"].number() ==
          near(median["real_time"].number() / 1e9));
}
#endif

TEST_CASE_FIXTURE(analyst, "another tool's GPU time is compared unasked") {
    for (char const* const file : {FILES "/xla.jsonl", FILES "/nvbench.json"})
        CHECK(ask({"compare", file, file}).out == containing(R"("key":"per_iter_cuda_time_s")"));
}
