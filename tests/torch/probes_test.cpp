// C++ embeds Python here; program_test.cpp has Python load C++.
#include <runsheet/torch.hpp>

#include "support/support.hpp"

#include <pybind11/embed.h>

using namespace test;
namespace py = pybind11;

namespace {

auto probed(std::function<void()> const& body,
            runsheet::log_fusions verbose = runsheet::log_fusions::no) {
    return runsheet::timed_run(body, runsheet::dynamo_probe{}, runsheet::compile_probe{verbose});
}

/// One interpreter and one cache serve all cases, since PyTorch cannot be imported twice.
py::module_ cases() {
    static scratch const cache;
    if (Py_IsInitialized() == 0) {
        setenv("TORCHINDUCTOR_CACHE_DIR", cache.path().c_str(), 1);
        setenv("TORCHINDUCTOR_COMPILE_THREADS", "1", 1);
        PyConfig config;
        PyConfig_InitPythonConfig(&config);
        config.write_bytecode = 0;
        PyConfig_SetBytesString(&config, &config.program_name, PYTHON);
        py::initialize_interpreter(&config);
        py::module_::import("sys").attr("path").attr("insert")(0, TORCH_TESTS);
    }
    return py::module_::import("cases");
}

/// The expected files give only the first line of a reason.
std::string by_first_line(runsheet::tally const& reasons) {
    runsheet::tally shortened;
    for (auto const& [reason, count] : reasons)
        shortened.add(reason.substr(0, reason.find('\n')), count);
    return runsheet::detail::json_of(shortened);
}

struct logged {
    scratch folder;
    runsheet::event_log log{folder.path()};
    [[nodiscard]] std::vector<json> table(std::string const& name) const {
        return read_rows(folder / (name + ".jsonl"));
    }
};

} // namespace

// This case is first, and the next is the first to import Dynamo.
TEST_CASE("with no interpreter, every key is null with the reason") {
    auto const result = probed([] {});
    CHECK_FALSE(result.dynamo);
    CHECK_FALSE(result.torch_compiles);
    CHECK(result.info.missing.at("dynamo_graph_breaks") == containing("no Python interpreter"));
    CHECK(result.info.missing.at("remote_fx_graph_cache_hits") ==
          containing("no Python interpreter"));
}

TEST_CASE_FIXTURE(logged, "the probes import nothing, and hook what the body imports") {
    auto const module = cases();
    auto const idle = probed([] {});
    CHECK(idle.torch_compiles == 0);
    CHECK(idle.dynamo.value().unique_graphs == 0);
    CHECK_FALSE(py::module_::import("sys").attr("modules").contains("torch._dynamo"));
    CHECK(probed([&] { module.attr("compile_many")(1); }).torch_compiles == 1);
}

TEST_CASE("every Dynamo case gives its expected counters") {
    auto const expected = json::parse(read(TORCH_TESTS "/expected/dynamo.json"))["cases"];
    REQUIRE(expected.keys.size() == 10);
    for (auto const& name : expected.keys) {
        CAPTURE(name);
        py::object const work = cases().attr("dynamo_case")(name);
        auto const result = probed([&] { work(); });
        auto const row = json::parse(runsheet::to_json(result));
        for (auto const& key : expected[name].keys) {
            if (!key.ends_with("_reasons"))
                CHECK_MESSAGE(row["dynamo_" + key].text == expected[name][key].text, key);
        }
        CHECK(by_first_line(result.dynamo.value().graph_break_reasons) ==
              expected[name]["graph_break_reasons"].text);
        CHECK(by_first_line(result.dynamo.value().unimplemented_reasons) ==
              expected[name]["unimplemented_reasons"].text);
        CHECK(result.dynamo.value().unimplemented_breaks == (name == "break_inside_loop" ? 2
                                                             : name == "data_dependent_branch"
                                                                 ? 1
                                                                 : 0));
        CHECK(result.info.warnings.empty() == (name != "break_inside_loop"));
    }
}

TEST_CASE("counters that are cleared during a run are null, not negative") {
    cases().attr("compile_many")(1);
    auto const result =
        probed([] { py::exec("import torch; torch._dynamo.utils.counters.clear()"); });
    CHECK(result.info.missing.at("dynamo_unique_graphs") == containing("cleared"));

    auto const from_nothing = probed([] {
        cases().attr("compile_many")(1);
        py::exec("torch._dynamo.utils.counters.clear()");
        cases().attr("compile_many")(2);
    });
    CHECK(from_nothing.torch_compiles == 3);
    CHECK_FALSE(from_nothing.dynamo);
}

TEST_CASE_FIXTURE(logged, "no compile is lost past PyTorch's 64, and nested hooks log each once") {
    runsheet::compile_hooks const outer;
    auto const result = probed([] { cases().attr("compile_many")(70); });
    CHECK(result.torch_compiles == 70);
    CHECK(result.torch_compile_time.value() <= result.total_time);
    auto const rows = table("compiles");
    REQUIRE(rows.size() == 70);
    CHECK(rows[0]["co_name"].text == "<lambda>");
    CHECK(rows[0]["dynamo_time_s"].number() > 0);
    CHECK(rows[0]["inductor_time_s"].is_null());
    CHECK(rows[0]["missing"].is_null());
    CHECK(rows[69]["time"].number() ==
          doctest::Approx(static_cast<double>(std::time(nullptr))).epsilon(1e-7));
}

TEST_CASE("every fusion case gives its expected rows, and the model's results do not change") {
    auto const expected = json::parse(read(TORCH_TESTS "/expected/fusion.json"))["cases"];
    REQUIRE(expected.keys.size() == 6);
    for (auto const& name : expected.keys) {
        CAPTURE(name);
        logged const events;
        bool const verbose = name != "six_towers_lhs_first";
        auto const result =
            probed([&] { CHECK(cases().attr("compile_towers")(name).cast<bool>()); },
                   verbose ? runsheet::log_fusions::yes : runsheet::log_fusions::no);
        auto const rows = events.table("fusions");
        REQUIRE(rows.size() == expected[name].items.size());
        std::uint64_t subsets = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            auto const& wanted = expected[name][i];
            bool const fused = !wanted["keys"].items.empty();
            subsets += fused ? 1 : 0;
            CHECK(rows[i]["pass"].text == wanted["name"].text);
            CHECK(rows[i]["stage"].text ==
                  (name == "six_towers_post_grad" ? "post_grad" : "pre_grad"));
            CHECK(rows[i]["key"].text == (fused ? wanted["keys"][0].text : "null"));
            CHECK(rows[i]["subset_size"].text == (fused ? wanted["subset_sizes"][0].text : "0"));
            for (auto const* key : {"compile_id", "nodes_before", "nodes_after"})
                CHECK(rows[i][key].text == wanted[key].text);
            if (verbose)
                CHECK(read(events.folder / rows[i]["graph"].text) == containing("f32[4, 8]"));
        }
        if (!verbose) CHECK_FALSE(std::filesystem::exists(events.folder / "artifacts"));

        bool const warm = name == "six_towers_warm_cache";
        CHECK(result.fused_subsets == (warm ? std::nullopt : std::optional{subsets}));
        CHECK(events.table("compiles").at(0)["passes_hidden_by_cache"].text ==
              (warm ? "true" : "false"));
        CHECK(std::count(result.info.warnings.begin(), result.info.warnings.end(),
                         containing("a warm cache hid")) == (warm ? 1 : 0));
        CHECK(events.log.lost() == 0);
    }
}

TEST_CASE("hooks are removed afterwards, also when the body throws") {
    py::object const before = cases().attr("hook_points")();
    CHECK_THROWS(probed([&] {
        CHECK_FALSE(cases().attr("hook_points")().equal(before));
        throw std::runtime_error{"no"};
    }));
    CHECK(cases().attr("hook_points")().equal(before));
}

TEST_CASE_FIXTURE(
    logged, "where PyTorch lacks a name, its keys are null with the reason and the rest works") {
    cases().attr("hook_points")();
    auto const module = py::module_::import("torch._inductor.remote_cache");
    py::object const kept = module.attr("RemoteFxGraphCache");
    py::delattr(module, "RemoteFxGraphCache");
    auto const result = probed([] { cases().attr("compile_many")(1); });
    module.attr("RemoteFxGraphCache") = kept;

    CHECK(result.torch_compiles == 1);
    CHECK_FALSE(result.remote_fx_graph_cache);
    CHECK(result.info.missing.at("remote_fx_graph_cache_hits") ==
          containing("has no RemoteFxGraphCache"));
    CHECK(table("compiles").at(0)["remote_fx_graph_cache_hits"].is_null());
    CHECK(table("compiles").at(0)["missing"].text == containing("has no RemoteFxGraphCache"));
}

TEST_CASE("each other missing name costs only its own keys") {
    cases().attr("hook_points")();
    for (auto const& [module_name, name, key] : std::vector<std::array<char const*, 3>>{
             {"torch._dynamo.utils", "counters", "dynamo_graph_breaks"},
             {"torch._dynamo.utils", "add_compilation_metrics_to_chromium", "torch_compiles"},
             {"torch._inductor.fx_passes.group_batch_fusion", "apply_group_batch_fusion",
              "fused_subsets"}}) {
        auto const module = py::module_::import(module_name);
        py::object const kept = module.attr(name);
        py::delattr(module, name);
        auto const result = probed([] {});
        module.attr(name) = kept;
        CHECK(result.info.missing.at(key) == containing(name));
        CHECK(result.remote_fx_graph_cache.has_value());
    }
}
