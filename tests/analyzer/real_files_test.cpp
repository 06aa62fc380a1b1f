// Other projects' result files, which are not ours to ship. REAL_FILES is the folder that has them.
#include "analyst.hpp"

#include <cmath>
#include <regex>

using namespace test;

namespace {

/// Each decimal fraction in `text`, to two places.
numbers fractions(std::string const& text) {
    std::regex const fraction{R"([ ,](\d+\.\d+)(?=[ ,\n]))"};
    numbers found;
    for (std::sregex_iterator at{text.begin(), text.end(), fraction}; at != std::sregex_iterator{};
         ++at)
        found.push_back(std::round(std::stod((*at)[1]) * 100));
    return found;
}

} // namespace

TEST_CASE_FIXTURE(analyst, "--compat xla gives all 14 of aggregate.py's expected outputs") {
    int count = 0;
    for (auto const& each : std::filesystem::directory_iterator{REAL_FILES "/xla"}) {
        if (each.path().extension() != ".test") continue;
        std::string const name =
            each.path().filename().string().substr(std::string{"v100.inference."}.size());
        CAPTURE(name);
        std::string const records = REAL_FILES "/xla/v100.jsonl";
        strings command{
            "speedup", records,    "--compat", "xla",      "--accelerator",
            "v100",    "--format", "csv",      "--report", name.substr(0, name.find('.'))};
        std::string expected = read(each.path());
        if (expected.starts_with("# ARGS:")) {
            std::istringstream words{expected.substr(7, expected.find('\n') - 7)};
            for (std::string word; words >> word;) {
                if (word == "--baseline=latest") command.emplace_back("--baseline-run=latest");
                if (word == "--filter-by-tier=1") command.emplace_back("--filter=BERT_pytorch");
                if (!word.starts_with("--")) command.push_back("--backends=" + word);
            }
            expected.erase(0, expected.find('\n') + 1);
        }
        auto const printed = runsheet(command).out;
        if (name.ends_with("tab.test")) {
            REQUIRE(!fractions(expected).empty());
            CHECK(fractions(printed) == fractions(expected));
        } else {
            CHECK(printed == expected);
        }
        ++count;
    }
    CHECK(count == 14);
}

TEST_CASE_FIXTURE(analyst, "--compat xla gives result_analyzer.py's numbers") {
    auto const row =
        ask({"sheet", "--compat", "xla", REAL_FILES "/xla/output-example.json"}).rows.at(0);
    CHECK(row["min_total_time"].number() == 0.07257041148841381);
    CHECK(row["median_total_time"].number() == 0.0747636342421174);
    CHECK(row["mean_total_time"].number() == near(0.07543050063153107));
    CHECK(row["std_total_time"].number() == near(0.002873637579796177));
    CHECK(row["dynamo_compile_time"].number() == 120.38586154673249);
    CHECK(row["max_single_value"].number() == 1);
    CHECK(!row.has("mean_single_value"));
}

TEST_CASE_FIXTURE(analyst, "two nvbench runs of one commit pass the gate") {
    std::string const files = REAL_FILES "/nvbench/";
    auto const said = ask({"compare", files + "test_ref.json", files + "test_cmp.json", "--strict",
                           "--assume-noise", "2"});
    CHECK(said.status == 0);
    CHECK(said.err == containing("176 unchanged, 38 skipped"));
}

TEST_CASE_FIXTURE(analyst, "every case of Google Benchmark's files is read") {
    auto const counts = [&](std::string const& file) {
        auto const said =
            ask({"sql", "select count(*) || ' ' || sum(status = 'error') from results",
                 REAL_FILES "/google-benchmark/" + file});
        CHECK(said.err.empty());
        return said.rows.at(0)[0].text;
    };
    CHECK(counts("result.json") == "3865 1");
    CHECK(counts("ex1.json") == "313 0");
    CHECK(counts("generated.json") == "11 1");
    CHECK(refusal({"sheet", REAL_FILES "/google-benchmark/generated.csv"}) ==
          containing("--benchmark_out"));
}

TEST_CASE_FIXTURE(analyst, "torch.profiler's traces from real GPUs give the expected totals") {
    auto const expected = json::parse(read(REAL_FILES "/torch-profiler/expected.json"));
    REQUIRE(expected.keys.size() == 6);
    for (auto const& name : expected.keys) {
        CAPTURE(name);
        auto const said =
            ask({"sql", "select * from samples", REAL_FILES "/torch-profiler/" + name});
        CHECK(said.err.empty());
        REQUIRE(said.rows.size() == std::max<std::size_t>(expected[name].keys.size() - 1, 1));
        for (auto const& sample : said.rows) {
            auto const& step = sample["profiler_step"];
            auto const& totals = expected[name][step.is_null() ? "whole" : step.text];
            for (auto const& key : totals.keys)
                CHECK_MESSAGE(std::abs(sample[key].number() - totals[key].number()) < 0.5e-9, key);
            CHECK(sample["step_is_partial"].number() == (step.text == "ProfilerStep#2" ? 1 : 0));
        }
    }
}
