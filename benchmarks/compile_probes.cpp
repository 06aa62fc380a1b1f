// What the PyTorch probes add to a compile, with fusion logging off: compile_probes [PAIRS]
//
// Whole Inductor compiles vary by far more than the probes cost. So the cost is taken from pairs of
// short compiles, which stop after the fusion passes and still meet every hook, and is then divided
// by the time of a whole one. That has its kernels cached, which makes the share as large as it
// gets.
#include <runsheet/runsheet.hpp>
#include <runsheet/torch.hpp>

#include <runsheet/measure/sampling.hpp>

#include <cstdio>
#include <pybind11/embed.h>

namespace py = pybind11;
using runsheet::detail::median;

constexpr char const* set_up = R"(
import gc, models, torch
from torch._inductor.fx_passes.group_batch_fusion import group_batch_fusion_passes

torch.set_grad_enabled(False)
model, inputs = models.towers()

def only_fuse(graph, example_inputs):
    group_batch_fusion_passes(graph.graph)
    return lambda *arguments: [inputs[0]]
)";

double compile_seconds(std::string const& backend, bool probed) {
    py::exec("torch.compiler.reset(); gc.collect(0)");
    auto const compile = [&] {
        py::exec("torch.compile(model, backend=" + backend + ")(*inputs)");
    };
    // The outer clock also takes in installing and removing the hooks.
    auto const outer = runsheet::timed_run([&] {
        if (!probed) return compile();
        auto const result =
            runsheet::timed_run(compile, runsheet::dynamo_probe{}, runsheet::compile_probe{});
        if (result.fused_subsets != 3 || result.torch_compiles != 1)
            throw std::runtime_error{"the model did not compile and fuse"};
    });
    return outer.per_iter_time.count();
}

int main(int argc, char** argv) try {
    int const pairs = argc > 1 ? std::stoi(argv[1]) : 200;
    setenv("TORCHINDUCTOR_FX_GRAPH_CACHE", "0", 1);
    setenv("TORCHINDUCTOR_AUTOGRAD_CACHE", "0", 1);
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.write_bytecode = 0;
    PyConfig_SetBytesString(&config, &config.program_name, PYTHON);
    py::scoped_interpreter const python{&config};
    py::module_::import("sys").attr("path").attr("insert")(0, EXAMPLES);
    py::exec(set_up);
    runsheet::event_log const log{"output"};

    std::vector<double> whole(7);
    for (auto& each : whole) each = compile_seconds("'inductor'", false);
    double const bare = median(whole).value();

    std::vector<double> ratios;
    for (int i = 0; i < pairs; ++i) {
        bool const probed_first = i % 2 == 0;
        double const first = compile_seconds("only_fuse", probed_first);
        double const second = compile_seconds("only_fuse", !probed_first);
        ratios.push_back(1 + (probed_first ? first - second : second - first) / bare);
    }
    std::printf(
        "%d pairs; a bare compile takes %.0f ms; probed / bare = %.4f ± %.4f (median, 95%%)\n",
        pairs, bare * 1e3, median(ratios).value(), runsheet::detail::median_noise(ratios).value());
} catch (std::exception const& error) {
    std::fprintf(stderr, "compile_probes: %s\n", error.what());
    return 1;
}
