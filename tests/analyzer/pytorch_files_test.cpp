// The files of PyTorch's `benchmarks/dynamo`, and the records of its benchmark database.
#include "analyst.hpp"

#include <map>

using namespace test;

namespace {

constexpr char const* speeds =
    "dev,name,batch_size,speedup,abs_latency,compilation_latency,dynamo_peak_mem,graph_breaks\n";
constexpr char const* checks = "dev,name,batch_size,accuracy,graph_breaks,compilation_latency\n";
constexpr char const* ant = "cuda,ant,16,1.6,12.5,30.25,2,6\n";
constexpr char const* settings =
    "/accelerator=cuda/dynamo=inductor_with_cudagraphs/test=train/dtype=amp";

std::string id_of(std::string const& model, std::string const& rest = {}) {
    return "torchbench/" + model + settings + rest;
}

std::string record(std::string const& name, std::string const& value,
                   std::string const& flags = {}) {
    return R"({"benchmark":{"name":"TorchInductor","extra_info":{"device":"cuda","batch_size":16)" +
           flags + R"(}},"model":{"name":"ant"},"metric":{"name":")" + name +
           R"(","benchmark_values":[)" + value + "]}}\n";
}

} // namespace

TEST_CASE_FIXTURE(analyst, "a CSV's figures get our keys and units, and its name gives the axes") {
    auto const said = ask({"sheet", FILES "/dynamo"});
    auto const& timed = said[id_of("ant", "/batch_size=16")];
    CHECK(timed["gpu"].text == "h100");
    CHECK(timed["time_s"].number() == 0.0125);
    CHECK(timed["mean_speedup"].number() == 1.6);
    CHECK(timed["mean_torch_cold_compile_time_s"].number() == 30.25);
    CHECK(timed["max_tensor_peak_bytes"].text == "2000000000");
    CHECK(timed["first_dynamo_graph_breaks"].text == "6");
    auto const& checked = said[id_of("ant", "/check=accuracy/batch_size=4")];
    CHECK(checked["time_s"].is_null());
    CHECK(checked["mean_compilation_latency_s"].number() == 21.5);
    CHECK(said.column("status") ==
          strings{"ok", "error", "error", "skipped", "timeout", "ok", "error", "ok"});
    CHECK(said[id_of("bee")]["time_s"].is_null());
}

TEST_CASE_FIXTURE(analyst, "only PyTorch's own words in a file's name count") {
    for (auto const& [name, id] :
         {std::pair{"old.csv", "ant/accelerator=cuda"},
          {"speedup_aot_eager.csv", "ant/accelerator=cuda/dynamo=aot_eager"},
          {"new_inductor.csv", "ant/accelerator=cuda/dynamo=inductor"},
          {"inference_timm_models.csv", "timm_models/ant/accelerator=cuda/test=eval"},
          {"mine-huggingface-amp_bf16-training-cuda-performance.csv",
           "huggingface/ant/accelerator=cuda/dynamo=mine/test=train/dtype=amp_bf16"}})
        CHECK(ask({"sheet", save(name, {speeds, ant})}).column("id") ==
              strings{id + std::string{"/batch_size=16"}});
    save("both/speedup_eager.csv", {speeds, "cuda,ant,16,1,25,1,2,6\n"});
    save("both/speedup_inductor.csv", {speeds, ant});
    CHECK(ask({"speedup", "--baseline", "eager", "both"}).rows.at(0)["speedup"].number() ==
          near(2));
}

TEST_CASE_FIXTURE(analyst, "what the script did not measure, or not in GB, is not given as bytes") {
    auto const said = ask({"sheet", save("in", {speeds, "xpu,ant,16,1.6,12.5,-0.1,0,6\n",
                                                "cpu,ant,16,1.6,12.5,30,250.5,6\n"})});
    for (std::string const key : {"tensor_peak_bytes", "compilation_latency_s"}) {
        CHECK(said.rows.at(0)["mean_" + key].is_null());
        CHECK(said.rows[0]["missing"].has(key));
    }
    CHECK(said.rows.at(1)["mean_dynamo_peak_mem"].number() == 250.5);
}

TEST_CASE_FIXTURE(gate, "a CSV's time, compile time, memory and counts are judged unasked") {
    for (auto const& [key, row] :
         {std::pair{"per_iter_time_s", "cuda,ant,16,1.6,50,30.25,2,6"},
          {"compilation_latency_s", "cuda,ant,16,1.6,12.5,120,2,6"},
          {"tensor_peak_bytes", "cuda,ant,16,1.6,12.5,30.25,3,6"},
          {"first_dynamo_graph_breaks", "cuda,ant,16,1.6,12.5,30.25,2,7"}}) {
        auto const said = compare({speeds, ant}, {speeds, row});
        CHECK(said.with("verdict", "regression")["key"].text == key);
        CHECK(said.status == 1);
    }
    CHECK(compare({speeds, ant}, {speeds, "cuda,ant,16,0.8,12.5,30.25,2,6"}, {"--key", "speedup"})
              .rows.at(0)["verdict"]
              .text == "regression");
    CHECK(compare({speeds, ant}, {speeds, "cuda,ant,4,1.6,3,30.25,2,6"}).column("verdict") ==
          strings{"not_comparable"});
}

TEST_CASE_FIXTURE(gate, "a model that failed pairs with itself, though it has no batch size") {
    for (auto const* const row :
         {"cuda,ant,0,0.000000,0.000000,0,0,0", "cuda,ant,0,0.0000", "cuda,ant,0,infra_error"}) {
        CHECK(compare({speeds, ant}, {speeds, row}).column("verdict") == strings{"newly_failing"});
        CHECK(compare({speeds, row}, {speeds, ant}).column("verdict") == strings{"fixed"});
    }
    auto const tagged =
        ask({"sheet", save("in", {"dev,name,batch_size,tag,accuracy\n",
                                  "cuda,ant,4,mine,pass\ncuda,bee,0,timeout,0\n"})});
    CHECK(tagged.column("status") == strings{"ok", "timeout"});
    CHECK(tagged.rows[0]["tag"].text == "mine");
}

TEST_CASE_FIXTURE(gate, "a check of accuracy is judged by its status and its counts") {
    strings const before{checks, "cuda,ant,4,pass,6,20\n"};
    CHECK(compare(before, {checks, "cuda,ant,4,pass,6,90\n"}, {"--strict"}).status == 0);
    CHECK(compare(before, {checks, "cuda,ant,4,pass,7,20\n"}).status == 1);
    CHECK(compare(before, {checks, "cuda,ant,4,fail_accuracy,6,20\n"}).status == 1);
    CHECK(compare(before, {checks, "cuda,ant,4,pass_due_to_skip,0,0\n"}).column("verdict") ==
          strings{"missing"});
    // A run that is equal to an earlier one is still a run.
    save("runs/1", before), save("runs/2", {checks, "cuda,ant,4,OOM,0,0\n"}),
        save("runs/3", before);
    CHECK(ask({"compare", "runs"}).column("verdict") == strings{"fixed"});
}

TEST_CASE_FIXTURE(analyst, "a model that comes again is of a later run, unless its row is a copy") {
    save("in", {speeds, ant, speeds, ant, "cuda,ant,16,1.6,12.6,30.25,2,7\n"});
    CHECK(ask({"sheet", "in"}).rows.size() == 2);
    CHECK(ask({"compare", "in"}).with("verdict", "regression")["new"].number() == 7);
    CHECK(ask({"history", "in"}).column("key") == strings{"first_dynamo_graph_breaks"});
}

TEST_CASE_FIXTURE(analyst, "a CSV and the JSON beside it are one draw") {
    save("out/run.csv", {speeds, ant});
    save("out/run.json", {record("abs_latency", "12.5000004")});
    CHECK(ask({"sheet", "out"}).rows.size() == 1);
    CHECK(ask({"sheet", "out/run.json", "out/run.csv"}).rows.size() == 1);
}

TEST_CASE_FIXTURE(analyst, "a CSV may have been through a spreadsheet") {
    auto const plain = runsheet({"sheet", "--format", "csv", save("in", {speeds, ant})}).out;
    std::string const both = std::string{speeds} + ant;
    for (auto const& text :
         {"\xEF\xBB\xBF" + replaced(both, "\n", ",,\r\n,,,\r\n"),
          "Results\n" + replaced(replaced(both, ",", ";"), ".", ","), replaced(both, ",", "\t"),
          replaced(replaced(both, "ant", "\"ant\""), "dev,name", "Dev, Name")})
        CHECK(runsheet({"sheet", "--format", "csv", save("in", {text})}).out == plain);
    // A thousand, or one?
    CHECK(refusal({"sheet", save("in", {replaced(speeds, ",", "\t"),
                                        "cuda\tant\t16\t1.6\t1,250\t3\t2\t6"})}) ==
          containing("in:2"));
    CHECK(ask({"sheet", save("in", {speeds, ant, "cuda,bee,16,1.6,12"})}).rows.size() == 1);
    auto const odd =
        ask({"sheet", save("in", {speeds, R"(cuda,bee,16,1.6,"1,250",3,2,n/a)"})}).rows.at(0);
    CHECK(odd["mean_speedup"].number() == 1.6);
    CHECK(odd["time_s"].is_null());
    CHECK(odd["missing"].has("per_iter_time_s"));
    CHECK(odd["missing"].has("dynamo_graph_breaks"));
}

TEST_CASE_FIXTURE(analyst, "the database's records are gathered by model") {
    auto const said = ask({"sheet", FILES "/pytorch_records.json"});
    CHECK(said.column("status") == strings{"ok", "error", "error", "ok", "ok"});
    auto const& timed = said[id_of("ant", "/batch_size=16")];
    CHECK(timed["run"].text == "workflow-77");
    CHECK(timed["gpu"].text == "Model B");
    CHECK(timed["context_commit"].text == std::string(40, 'b'));
    CHECK(timed["time_s"].number() == near(0.0125000004));
    CHECK(timed["mean_torch_cold_compile_time_s"].number() == 30.25);
    CHECK(said["serving/fox/accelerator=cuda/streams=8"]["mean_tokens_per_second"].number() == 800);

    // The database gives whole numbers and all of `extra_info` as strings.
    auto text = replaced(read(FILES "/pytorch_records.json"), "1767225600", R"("1767225600")");
    text = replaced(text, R"(["fail_accuracy"])", R"("[\"fail_accuracy\"]")");
    text = replaced(replaced(text, "true", R"("true")"), R"(size": 16)", R"(size": "16")");
    CHECK(ask({"sheet", save("in", {text})}).out == said.out);
}

TEST_CASE_FIXTURE(analyst, "a record's flags say what its figures mean") {
    std::string const flags =
        R"(,"iterations_per_run":5,"warm_start_latency":true,"freezing":true)";
    auto const row = ask({"sheet", save("in", {record("abs_latency", "10", flags),
                                               record("compilation_latency", "3", flags)})})
                         .rows.at(0);
    CHECK(row["time_s"].number() == 0.002);
    CHECK(row["mean_torch_warm_compile_time_s"].number() == 3);
    CHECK(row["freezing"].text == "true");
}

TEST_CASE_FIXTURE(analyst, "the export has the dashboard's names, units and speedup") {
    auto const model = [](std::string const& backend, double time, std::string const& peak) {
        return line{.name = "mlp/dynamo=" + backend + "/test=train/width=8",
                    .times = {time, time},
                    .axes = R"("dynamo":")" + backend + R"(","test":"train","width":8)"}
            .with("tensor_peak_bytes", peak + ',' + peak, "null", "integer", "peak")
            .with("dynamo_graph_breaks", "0,0", "3");
    };
    save("in", {replaced(model("None", 0.004, "3000000000"),
                         R"(peak_bytes":{"type":"integer","unit":null)",
                         R"(peak_bytes":{"type":"integer","unit":"bytes")"),
                replaced(model("inductor", 0.002, "2000000000"),
                         R"(peak_bytes":{"type":"integer","unit":null)",
                         R"(peak_bytes":{"type":"integer","unit":"bytes")")});
    std::map<std::string, double> figures;
    for (auto const& text : lines_of(runsheet({"export", "--to", "pytorch", "in"}).out)) {
        auto const one = json::parse(text);
        CHECK(one["model"]["name"].text == "mlp/width=8");
        CHECK(one["benchmark"]["mode"].text == "training");
        CHECK(one["timestamp"].text == "1000");
        if (one["model"]["backend"].text == "inductor")
            figures[one["metric"]["name"].text] = one["metric"]["benchmark_values"][0].number();
    }
    for (auto const& [name, value] : {std::pair{"abs_latency", 2.0},
                                      {"speedup", 2},
                                      {"compilation_latency", 99.998},
                                      {"dynamo_peak_mem", 2},
                                      {"eager_peak_mem", 3},
                                      {"compression_ratio", 1.5},
                                      {"graph_breaks", 3}})
        CHECK_MESSAGE(figures[name] == near(value), name);
    CHECK(refusal({"export", "--to", "pytorch", "in", "--repetitions"}) ==
          containing("--repetitions"));
}

TEST_CASE_FIXTURE(analyst, "exported records read back as the same experiments and figures") {
    save("own", {line{.name = "a", .times = {1, 2, 4}, .iterations = 5}
                     .with("calls", "10,10,10", "4")
                     .declaring("repeats_exactly"),
                 line{.name = "b", .status = "crashed"}});
    for (std::string const file :
         {"own", FILES "/dynamo", FILES "/pytorch_records.json", FILES "/hyperfine.json",
          FILES "/pytest_benchmark.json", FILES "/google.json", FILES "/nvbench.json",
          FILES "/xla.jsonl"}) {
        CAPTURE(file);
        REQUIRE(runsheet({"export", "--to", "pytorch", file, "-o", "out.json"}).status == 0);
        auto const before = ask({"sheet", "--latest", file}), after = ask({"sheet", "out.json"});
        CHECK(after.rows.size() == before.rows.size());
        for (auto const& row : before.rows) {
            auto const& again = after[row["id"].text];
            for (auto const* const column : {"status", "run", "suite", "benchmark", "error"})
                CHECK(again[column].text == row[column].text);
            if (row["status"].text == "ok" && !row["time_s"].is_null())
                CHECK(again["time_s"].number() == near(row["time_s"].number()));
        }
        for (auto const& row : ask({"compare", file, "out.json", "--latest"}).rows) {
            CHECK(row["verdict"].text != "newly_failing");
            CHECK(row["verdict"].text != "added");
            if (!row["ratio"].is_null()) CHECK(row["ratio"].number() == near(1));
        }
    }
}
