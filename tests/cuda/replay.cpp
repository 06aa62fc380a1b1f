// Prints a recording's CudaProfile as JSON, through the runtime's own loader, callbacks and
// decoder.
#include <runsheet/cuda.hpp>

#include "stand_in/machine.hpp"

#include <runsheet/format/json.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument{"usage: replay RECORDING"};
    auto const recording = stand_in::load_recording(argv[1]);
    stand_in::load_libraries(STAND_IN_FOLDER, recording.version);
    auto const result =
        runsheet::timed_run([&] { stand_in::play(recording); }, runsheet::cuda_probe{});
    std::puts(runsheet::to_json(result.as<runsheet::CudaProfile>()).c_str());
    for (auto const& [key, reason] : result.info.missing)
        std::fprintf(stderr, "%s: %s\n", key.c_str(), reason.c_str());
    return result.info.missing.empty() ? 0 : 1;
} catch (std::exception const& error) {
    std::fprintf(stderr, "replay: %s\n", error.what());
    return 2;
}
