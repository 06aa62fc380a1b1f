// record FOLDER: writes every activity record of each workload, in the format of
// ../cuda/recordings. It shares only the loader with the runtime, and makes the fewest calls.
#include <runsheet/cuda/driver/loader.hpp>
#include <runsheet/format/sha256.hpp>

#include "workloads.hpp"

#include <runsheet/cuda/fold/records.hpp>
#include <runsheet/results/cell.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>

using namespace runsheet::detail;

namespace {

cupti_library const* library = nullptr;
std::mutex mutex;
std::string lines;

void add(by_name<cell>& line, char const* key, auto const& value) {
    line.emplace_back(key, cell_of(plain(value)));
}

std::string line_for(int buffer, std::uint8_t const* begin, std::uint8_t const* end) {
    activity_record const record{begin, {}};
    by_name<cell> line;
    add(line, "buffer", buffer), add(line, "kind", record.kind()), add(line, "struct", "record");
    if (record.is_kernel()) add(line, "name", record.text_at(cupti::kernel_name_at));
    if (record.work()) add(line, "start", record.time().start), add(line, "end", record.time().end);
    if (auto const mark = range_mark::of(record); mark && mark->starts) {
        add(line, "name", record.text_at(cupti::marker_name_at));
        add(line, "domain", record.text_at(cupti::marker_domain_at));
    }
    add(line, "raw",
        to_hex({reinterpret_cast<char const*>(begin), static_cast<std::size_t>(end - begin)}));
    return json_of(line) + '\n';
}

void request(std::uint8_t** buffer, std::size_t* size, std::size_t* records) {
    *size = std::size_t{1} << 20U;
    *buffer = static_cast<std::uint8_t*>(std::calloc(1, *size));
    *records = 0;
}

void complete(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
              std::size_t /*size*/, std::size_t valid) {
    static int number = 0;
    std::lock_guard const lock{mutex};
    std::vector<std::uint8_t const*> bounds;
    for (void* each = nullptr; library->api.next_record(buffer, valid, &each) == cupti::success;)
        bounds.push_back(static_cast<std::uint8_t const*>(each));
    bounds.push_back(buffer + valid);
    for (std::size_t i = 1; i < bounds.size(); ++i)
        lines += line_for(number, bounds[i - 1], bounds[i]);
    ++number;
    std::free(buffer);
}

std::string recording_of(std::function<void()> const& work) {
    by_name<cell> window;
    add(window, "struct", "window");
    for (char const* const edge : {"start", "end"}) {
        std::uint64_t now = 0;
        library->require(library->api.timestamp(&now), "cuptiGetTimestamp");
        add(window, edge, now);
        if (edge[0] == 's') work(), gpu::synchronize();
    }
    library->require(library->api.flush(cupti::flush_forced), "cuptiActivityFlushAll");
    std::lock_guard const lock{mutex};
    add(window, "cupti_version", library->version);
    return std::exchange(lines, {}) + json_of(window) + '\n';
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument{"usage: record FOLDER"};
    library = new cupti_library{load_cupti()};
    setenv("NVTX_INJECTION64_PATH", library->path.c_str(), 1);
    library->require(library->api.set_callbacks(request, complete),
                     "cuptiActivityRegisterCallbacks");
    for (auto const kind :
         {cupti::kernel_kind, cupti::copy_kind, cupti::memset_kind, cupti::peer_copy_kind,
          cupti::memory_kind, cupti::runtime_kind, cupti::driver_kind, cupti::marker_kind})
        library->require(library->api.enable(kind), "cuptiActivityEnable");

    std::filesystem::create_directories(argv[1]);
    for (auto const& [name, work] : gpu::workloads()) {
        recording_of(
            work); // Loads the kernels, which would otherwise serialise the first launches.
        std::string const path = argv[1] + ('/' + name + ".jsonl");
        if (!(std::ofstream{path} << recording_of(work) << std::flush))
            throw std::runtime_error{"cannot write " + path};
    }
    std::printf("%zu workloads, under CUPTI %u\n", gpu::workloads().size(), library->version);
} catch (std::exception const& error) {
    std::printf("%s\n", error.what());
    return 1;
}
