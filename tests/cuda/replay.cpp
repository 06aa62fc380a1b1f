// Prints a recording's CudaProfile as JSON, or with a flag its rows as JSON lines, through the
// runtime's own loader, callbacks and decoder.
#include <runsheet/cuda.hpp>

#include "stand_in/machine.hpp"

#include <runsheet/format/json.hpp>

#include <cstdio>

namespace {

template <class Probe>
int replay(stand_in::recording const& recording) {
    Probe probe;
    auto const result = runsheet::timed_run([&] { stand_in::play(recording); }, probe);
    if constexpr (requires { probe.rows(); }) {
        for (auto const& row : probe.rows()) std::puts(runsheet::to_json(row).c_str());
        return std::ranges::any_of(probe.rows(), [](auto const& row) { return row.incomplete; })
                   ? 1
                   : 0;
    } else {
        std::puts(
            runsheet::to_json(result.template as<runsheet::detail::result_of<Probe>>()).c_str());
        for (auto const& [key, reason] : result.info.missing)
            std::fprintf(stderr, "%s: %s\n", key.c_str(), reason.c_str());
        return result.info.missing.empty() ? 0 : 1;
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::map<std::string, int (*)(stand_in::recording const&)> const ways{
        {"", replay<runsheet::cuda_probe>},
        {"--profile-kernels", replay<runsheet::kernel_probe>},
        {"--profile-ranges", replay<runsheet::range_probe>},
        {"--profile-gpu-memory", replay<runsheet::gpu_memory_probe>}};
    auto const way = ways.find(argc == 3 ? argv[1] : "");
    if (argc < 2 || argc > 3 || way == ways.end())
        throw std::invalid_argument{"usage: replay [--profile-kernels | --profile-ranges | "
                                    "--profile-gpu-memory] RECORDING"};
    auto const recording = stand_in::load_recording(argv[argc - 1]);
    stand_in::load_libraries(STAND_IN_FOLDER, recording.version);
    stand_in::the_machine().foreign_kinds = argc == 2;
    return way->second(recording);
} catch (std::exception const& error) {
    std::fprintf(stderr, "replay: %s\n", error.what());
    return 2;
}
