#pragma once
// A pretend GPU machine behind the stand-in driver and CUPTI. It replays recorded bytes through
// whatever callbacks a client registered, and tests reach in to inject faults. Never installed.
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace stand_in {

struct record {
    std::vector<std::uint8_t> raw;
    std::string name{};
    int buffer = 0; ///< Records with one number were delivered together.

    [[nodiscard]] std::uint32_t kind() const;
};

struct recording {
    std::vector<record> records;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint32_t version = 130001;
};

recording load_recording(std::string const& path);

/// Made-up records, with times in nanoseconds from the recording's start of `made_up_start`.
inline constexpr std::uint64_t made_up_start = 1'798'000'000'000'000'000;
record kernel(std::int64_t start, std::int64_t end, std::uint32_t device = 0);
record untimed_kernel();
/// The call on `thread` at `time`, and a kernel of `lasting` that it launches for later.
std::vector<record> launch(std::uint32_t thread, std::int64_t time, std::int64_t lasting,
                           std::string const& name = "kernel");
/// With no name it ends the range.
record marker(std::uint32_t thread, std::int64_t time, std::uint32_t id,
              std::string const& name = {});
/// `place` 3 is the device, and 2 is pinned host memory.
record memory(bool allocates, std::uint64_t address, std::uint64_t bytes, std::int64_t time,
              std::uint32_t place = 3);
record copy(std::uint8_t direction, std::uint64_t bytes, std::int64_t start, std::int64_t end);
record peer_copy(std::uint64_t bytes, std::int64_t start, std::int64_t end);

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
    std::chrono::steady_clock::time_point busy_until{};
};

struct machine {
    // Faults.
    std::map<std::string, int> errors; ///< What a function of this name returns.
    std::size_t dropped = 0;
    bool other_subscriber = false;
    bool foreign_kinds = false; ///< Delivers every kind, as if another client had enabled it.
    unsigned long long clock_reasons = 1; ///< NVML's; 1 is being idle.

    // The driver.
    bool initialised = false;
    int driver_version = 13000;
    std::array<device, 2> devices{};
    int visible_devices = 2;

    // CUPTI.
    std::uint32_t version = 130001;
    std::uint64_t (*clock)() = real_time;
    void (*request)(std::uint8_t**, std::size_t*, std::size_t*) = nullptr;
    void (*complete)(void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) = nullptr;
    std::set<std::uint32_t> enabled;
    bool zeroed_promised = false;
    bool subscribed = false;
    std::vector<buffer> held;
    std::map<std::uint32_t, std::size_t> record_sizes;

    // The range profiler, whose every metric is `counted` times the length of its name.
    int profilers = 0;
    int passes_left = 0;
    bool counting = false;
    double counted = 0; ///< Kernels in the last pass, or 0 if they were being traced.

    // What the client did.
    std::recursive_mutex mutex; ///< For a client's own threads; tests read the rest when idle.
    std::size_t allocated = 0;
    std::vector<std::string> calls;
    std::vector<std::string> violations;
    std::set<std::uint8_t*> buffers_seen;

    /// Notes a call, and gives the error injected for it or 0.
    int enter(char const* function);
    void flush(bool forced);
};

machine& the_machine();

/// Loads the stand-in libraries from `folder`, as a program that uses CUDA would have.
void load_libraries(std::string const& folder, std::uint32_t version);

/// Launches a recording's work now. The device is then busy for as long as it was, and GPU times
/// move, all by one amount, to the clock that is registered.
void play(recording const& work, std::size_t on_device = 0);
void play(std::vector<record> const& made_up, std::chrono::nanoseconds lasting,
          std::size_t on_device = 0);

} // namespace stand_in
