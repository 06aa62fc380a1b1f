// What the PyTorch probes add to a compile, with fusion logging off: compile_probes [PAIRS]
// Compiles with and without them alternate in one process. Kernels are cached and graphs are not,
// so each is about as short as a real Inductor compile gets, and the probes' share as large.
#include <runsheet/runsheet.hpp>
#include <runsheet/torch.hpp>

#include <runsheet/measure/sampling.hpp>

#include <cstdio>
#include <pybind11/embed.h>

namespace py = pybind11;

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
    py::exec(
        "import gc, models, torch; torch.set_grad_enabled(False); model, inputs = models.towers()");

    runsheet::event_log const log{"output"};
    auto const compile = [] { py::exec("torch.compile(model)(*inputs)"); };
    auto const seconds = [&](bool probed) {
        py::exec("torch.compiler.reset(); gc.collect()");
        // The outer clock also takes in installing and removing the hooks.
        return runsheet::timed_run([&] {
                   if (!probed) return compile();
                   auto const result = runsheet::timed_run(compile, runsheet::dynamo_probe{},
                                                           runsheet::compile_probe{});
                   if (result.fused_subsets != 3)
                       throw std::runtime_error{"the model did not compile and fuse"};
               })
            .per_iter_time.count();
    };

    seconds(true);
    std::vector<double> bare;
    std::vector<double> ratios;
    for (int i = 0; i < pairs; ++i) {
        bool const probed_first = i % 2 == 0;
        double const first = seconds(probed_first);
        double const second = seconds(!probed_first);
        bare.push_back(probed_first ? second : first);
        ratios.push_back(probed_first ? first / second : second / first);
    }
    using runsheet::detail::median;
    std::printf(
        "%d pairs; a bare compile takes %.0f ms; probed / bare = %.4f ± %.4f (median, 95%%)\n",
        pairs, median(bare).value() * 1e3, median(ratios).value(),
        runsheet::detail::median_noise(ratios).value());
} catch (std::exception const& error) {
    std::fprintf(stderr, "compile_probes: %s\n", error.what());
    return 1;
}
