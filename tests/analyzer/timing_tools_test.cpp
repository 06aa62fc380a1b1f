// The files of pytest-benchmark and hyperfine, and those of tools that are refused.
#include "analyst.hpp"

using namespace test;

namespace {

constexpr char const* pytest_sample = FILES "/pytest_benchmark.json";
constexpr char const* hyperfine_sample = FILES "/hyperfine.json";

std::string hyperfine_file(std::string const& times, std::string const& exit_codes = "0,0,0") {
    return R"({"results":[{"command":"make","user":0.5,"system":0.25,"times":[)" + times +
           R"(],"exit_codes":[)" + exit_codes + "]}]}";
}

std::string pytest_file(std::string const& stats, std::string const& options = {}) {
    return R"({"machine_info":{},"benchmarks":[{"fullname":"a.py::test_b","options":{)" + options +
           R"(},"stats":{"iterations":2,)" + stats + "}}]}";
}

} // namespace

TEST_CASE_FIXTURE(analyst, "pytest-benchmark's rounds are samples, and its parameters axes") {
    auto const said = ask({"sheet", pytest_sample});
    auto const tests = json::parse(read(pytest_sample))["benchmarks"];
    REQUIRE(said.rows.size() == 3);
    for (std::size_t i = 0; i < said.rows.size(); ++i) {
        CHECK(said.rows[i]["id"].text == tests[i]["fullname"].text);
        CHECK(said.rows[i]["time_s"].number() == near(tests[i]["stats"]["mean"].number()));
        CHECK(said.rows[i]["std_per_iter_time_s"].number() ==
              near(tests[i]["stats"]["stddev"].number()));
    }
    auto const& first = said.rows[0];
    CHECK(first["benchmark"].text == "test_sorts.py::test_order");
    CHECK(first["n"].text == "1000");
    CHECK(first["how"].text == "sorted");
    CHECK(first["iterations"].text == "4");
    CHECK(first["timestamp"].number() == 1772597167.25);
    CHECK(first["cpu"].text == "Model A");
    CHECK(first["context_commit"].text == std::string(40, 'a'));
    CHECK(first["mean_items"].number() == 1000);
    CHECK(first["label_note"].text == "hi");

    auto const gains = ask({"speedup", "--axis", "how", "--baseline", "list", pytest_sample});
    CHECK(gains.rows.at(0)["speedup"].number() ==
          near(said.rows[1]["time_s"].number() / first["time_s"].number()));
}

TEST_CASE_FIXTURE(analyst, "a saved run of pytest-benchmark has only its summary") {
    auto const said =
        ask({"sheet", save("in", {pytest_file(R"("rounds":1,"mean":3,"stddev":0)")})});
    CHECK(said.rows.at(0)["time_s"].number() == 3);
    CHECK(said.rows[0]["std_per_iter_time_s"].is_null());
}

TEST_CASE_FIXTURE(gate, "pytest-benchmark's times are compared only if they were taken alike") {
    auto const usual = pytest_file(R"("data":[1,1,1])", R"("timer":"perf_counter")");
    auto const slow = [](std::string const& options) {
        return pytest_file(R"("data":[9,9,9])", options);
    };
    CHECK(compare({usual}, {slow(R"("timer":"time")")}).rows.at(0)["verdict"].text == "regression");
    for (auto const* const options : {R"("timer":"ticks")", R"("disable_gc":true)"})
        CHECK(compare({usual}, {slow(options)}).column("verdict") == strings{"not_comparable"});
    auto const by_cpu = ask({"sheet", save("in", {slow(R"("timer":"process_time")")})}).rows.at(0);
    CHECK(by_cpu["mean_per_iter_cpu_time_s"].number() == 9);
    CHECK(!by_cpu.has("mean_per_iter_time_s"));
}

TEST_CASE_FIXTURE(analyst, "a document's items may each begin a line, with no indent") {
    std::string const a = R"({"command":"a","times":[1]})", b = R"({"command":"b","times":[2]})";
    for (strings const& parts : {strings{"{\"results\":[\n", a, ",\n", b, "\n]}\n"},
                                 strings{"{\"v\":1,\"results\":[\n", a, ",\n", b, "]}\n"},
                                 strings{"{\"results\":[", a, ",\n", b, "]}\n"}}) {
        auto const said = ask({"sheet", save("in", parts)});
        CHECK(said.column("id") == strings{"a", "b"});
        CHECK(said.err.empty());
    }
    // A line that was torn where an item was due takes no whole line with it.
    std::string const opening = R"({"results":[)";
    auto const torn =
        ask({"sheet", save("in", {opening, "\n", opening, a, "]}\n", opening, b, "]}\n"})});
    CHECK(torn.column("id") == strings{"a", "b"});
    CHECK(torn.err == containing("in:1: skipped"));
}

TEST_CASE_FIXTURE(analyst, "hyperfine's parameters make variants of one command") {
    auto const said = ask({"sheet", hyperfine_sample});
    CHECK(said.column("id") ==
          strings{"sleep 0.01", "test 1 = 1", "true/n=1", "sleep 0.02", "test 2 = 1", "true/n=2"});
    CHECK(said.column("status") == strings{"ok", "ok", "ok", "ok", "error", "ok"});
    CHECK(said["test 1 = 1"]["benchmark"].text == "test {n} = 1");
    CHECK(said["test 2 = 1"]["time_s"].is_null());
    auto const commands = json::parse(read(hyperfine_sample))["results"];
    CHECK(said.rows[0]["time_s"].number() == near(commands[0]["mean"].number()));
    auto const gains = ask({"speedup", "--axis", "n", "--baseline", "2", hyperfine_sample});
    CHECK(gains.with("benchmark", "sleep 0.0{n}")["speedup"].number() ==
          near(commands[3]["mean"].number() / commands[0]["mean"].number()));
}

TEST_CASE_FIXTURE(analyst,
                  "a parameter tells equal commands apart, even if they have its value by chance") {
    auto const with = [](std::string const& level) {
        return R"({"command":"sleep 0.12","times":[1],"parameters":{"level":")" + level + R"("}})";
    };
    CHECK(ask({"sheet", save("in", {R"({"results":[)", with("1"), ",", with("2"), "]}"})})
              .column("id") == strings{"sleep 0.12/level=1", "sleep 0.12/level=2"});
}

TEST_CASE_FIXTURE(gate, "a file of hyperfine's is one draw, however close its runs are") {
    CHECK(compare({hyperfine_file("1,1.001,1.002")}, {hyperfine_file("1.1,1.101,1.102")})
              .rows.at(0)["verdict"]
              .text == "unsure");
    for (int run = 0; run < 8; ++run) {
        auto const digit = std::to_string(run);
        save("before/" + digit, {hyperfine_file("1,1,1.0" + digit)});
        save("after/" + digit, {hyperfine_file("1.1,1.1,1.1" + digit)});
    }
    CHECK(ask({"compare", "before", "after"}).status == 1);
}

TEST_CASE_FIXTURE(gate, "a command that failed or was too short for hyperfine has no time") {
    auto const good = hyperfine_file("1,1,1");
    CHECK(ask({"sheet", save("in", {good})}).rows.at(0)["mean_per_iter_cpu_time_s"].number() ==
          0.75);
    for (auto const* const codes : {"0,1,0", "0,null,0"}) {
        auto const said = compare({good}, {hyperfine_file("1,0.1,1", codes)});
        CHECK(said.column("verdict") == strings{"newly_failing"});
        CHECK(said.status == 1);
    }
    auto const clamped = ask({"sheet", save("in", {hyperfine_file("0.001,0,0.001")})}).rows.at(0);
    CHECK(clamped["time_s"].is_null());
    CHECK(clamped["missing"].has("per_iter_time_s"));
}

TEST_CASE_FIXTURE(gate, "commands with one name are never compared") {
    std::string const twice =
        R"({"results":[{"command":"a","times":[1]},{"command":"a","times":[9]},{"times":7}]})";
    CHECK(compare({twice}, {twice}).column("verdict") ==
          strings{"not_comparable", "not_comparable"});
}

TEST_CASE_FIXTURE(analyst, "a refusal names the tool whose file it is") {
    for (auto const& [tool, text] :
         {std::pair{"Catch2", "{\n\"metadata\": {\n\"catch2-version\": \"3.16.0\"\n}\n}"},
          {"Catch2", "<?xml version=\"1.0\"?>\n<Catch2TestRun catch2-version=\"3.16.0\">"},
          {"Catch2", "<?xml version=\"1.0\"?>\n<Catch name=\"sums\">"},
          {"Catch2", "benchmark name    samples    iterations    est run time"},
          {"nanobench", R"x({"results":[{"name":"a","median(elapsed)":1,"measurements":[]}]})x"},
          {"nanobench", R"("title";"name";"unit";"batch";"elapsed")"},
          {"nanobench", "| ns/op | op/s |    err% | total | benchmark"},
          {"hyperfine", "command,mean,stddev,median,user,system,min,max"},
          {"hyperfine", R"({"results":[{"command":"a","measurements":[]}]})"}}) {
        auto const said = refusal({"sheet", save("in", {text})});
        CHECK(said == containing(tool));
        CHECK(said != containing("TORCH_TRACE"));
    }
}
