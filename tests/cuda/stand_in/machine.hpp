#pragma once
// A pretend GPU machine behind the stand-in driver, runtime, CUPTI and NVML. It has every fault
// that the real ones are known to have, and tests reach in to inject more. Never installed.
//
// A program that cannot reach in sets the variable STAND_IN to words such as `cuInit=100`, which is
// what that function then returns, or to one of the settings that `machine::machine` lists.
#include "records.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace stand_in {

using steady = std::chrono::steady_clock;

std::uint64_t real_time();
/// What torch.profiler leaves behind: TSC ticks, 2.1 to the nanosecond.
std::uint64_t foreign_time();

struct buffer {
    std::uint8_t* memory = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
    int number = 0;
    bool unfinished = false;
};

struct device {
    bool active = false;
    int retained = 0;
    steady::time_point busy_until{};
};

struct allocation {
    std::size_t size;
    unsigned long long id;              ///< Never used again, as an address is.
    std::vector<std::uint64_t> words{}; ///< As far as kernels have written it.
};

/// The second spells the DRAM counters in its own way, and the third has none.
inline constexpr std::array chips{"GH100", "GB202", "GB10B"};

/// As an error, this makes a function crash.
inline constexpr int crashes = -1;

struct machine {
    machine();

    // Faults.
    std::map<std::string, int> errors; ///< What a function of this name returns.
    std::size_t dropped = 0;
    bool other_subscriber = false;
    bool foreign_kinds = false; ///< Delivers every kind, as if another client had enabled it.
    unsigned long long clock_reasons = 1; ///< NVML's; 1 is being idle.
    int reported_percent = 100;           ///< Of each kernel's true length.
    int lost_kernel = 0;                  ///< The one of this number, from 1, leaves no trace.
    int sound_graph_kernels = 25'000'000; ///< Under CUPTI 13.0, later ones end before they start.
    /// Whether the records of a loop's body name the body's own graph, or the one that was
    /// launched.
    int body_keeps_its_graph = 1;
    int chip = 0;                  ///< A position in `chips`.
    bool used_newer_calls = false; ///< Another client has made CUPTI's `_v2` activity calls.

    // The driver.
    bool initialised = false;
    bool injecting = false;
    int driver_version = 13000;
    std::array<device, 2> devices{};
    int visible_devices = 2;
    std::map<std::uint64_t, allocation> allocations;
    bool persisting_lines = false; ///< In L2, which no write evicts.

    // CUPTI.
    std::uint32_t version = 130001;
    bool attached = false;
    std::uint64_t (*clock)() = real_time;
    double clock_rate = 1;
    int clocks_registered = 0;
    int kernels_to_spoil = 0;
    void (*request)(std::uint8_t**, std::size_t*, std::size_t*) = nullptr;
    void (*complete)(void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) = nullptr;
    std::set<std::uint32_t> enabled;
    bool zeroed_promised = false;
    bool subscribed = false;
    std::optional<bool> nvtx_reports; ///< Settled by the first NVTX call.
    std::vector<buffer> held;
    std::thread worker; ///< Completes full buffers, while launches go on.
    std::array<std::atomic<std::size_t>, 64> record_sizes{}; ///< By kind.

    // The range profiler.
    int profilers = 0;
    int passes_left = 0;
    bool counting = false;
    double counted = 0;         ///< Kernels replayed in the last pass, or 0 if they were traced.
    double threads_counted = 0; ///< Of those that were launched, likewise.

    // What the client did.
    std::recursive_mutex mutex; ///< For a client's own threads; tests read the rest when idle.
    std::vector<std::string> calls;
    std::vector<std::string> violations;
    std::set<std::uint8_t*> buffers_seen;

    /// Notes a call, and gives the error injected for it or 0.
    int enter(char const* function);
    /// Something that the real libraries may punish. Under STAND_IN it ends the program.
    void violate(std::string const& rule);
    void register_clock(std::uint64_t (*function)(), double rate);
    /// Hands a record to the client, if its kind is on. Its time `origin` is `now` on CUPTI's
    /// clock.
    void deliver(record made, std::uint64_t origin, std::uint64_t now);
    void flush(bool forced);
};

machine& the_machine();

/// The calling thread's contexts, the current one last. A context is the address of its device.
std::vector<void*>& contexts();

/// Loads the stand-in libraries from `folder`, as a program that uses CUDA would have.
void load_libraries(std::string const& folder, std::uint32_t version);

/// Launches a recording's work once the device is free, so that two plays never overlap. The device
/// is then busy for as long as it was, and GPU times move to the clock that is registered.
void play(recording const& work, std::size_t on_device = 0);
void play(std::vector<record> const& made_up, std::chrono::nanoseconds lasting,
          std::size_t on_device = 0);

/// Does to CUPTI what torch.profiler does as it starts, whoever else is using it, and as it stops.
/// An older one traces the CPU alone if another client has subscribed. Either sets the clock.
enum class torch_traces { gpu, cpu_alone, gpu_unless_refused };
void start_torch_profiler(torch_traces what = torch_traces::gpu);
void stop_torch_profiler();

} // namespace stand_in
