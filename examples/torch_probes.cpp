// A program that embeds Python and measures one compile: torch_probes PATH_OF_PYTHON
#include <runsheet/runsheet.hpp>
#include <runsheet/torch.hpp>

#include <iostream>
#include <pybind11/embed.h>

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    PyConfig_SetBytesString(&config, &config.program_name, argv[1]);
    pybind11::scoped_interpreter const python{&config};
    pybind11::exec("import torch; f = torch.compile(lambda x: x.sin() + 1, backend='eager')");

    runsheet::event_log const log{"output"};
    auto const result = runsheet::timed_run([] { pybind11::exec("f(torch.ones(4))"); },
                                            runsheet::dynamo_probe{}, runsheet::compile_probe{});
    std::cout << runsheet::to_json(result) << '\n';
}
