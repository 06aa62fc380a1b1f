#include "machine.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace stand_in {
namespace {

char const* lasting_copy(std::string const& text) {
    static auto* const all = new std::set<std::string>;
    return all->insert(text).first->c_str();
}

void hand_back(machine& m, buffer const& full, steady::time_point when = {}) {
    m.worker = std::thread{[=, earlier = std::move(m.worker), complete = m.complete]() mutable {
        if (earlier.joinable()) earlier.join();
        std::this_thread::sleep_until(when);
        complete(nullptr, 0, full.memory, full.size, full.used);
    }};
}

buffer request_buffer(machine& m, int number) {
    buffer fresh{.number = number};
    std::size_t most_records = 0;
    m.request(&fresh.memory, &fresh.size, &most_records);
    if (fresh.memory == nullptr) throw std::logic_error{"the client gave a null buffer"};
    if (reinterpret_cast<std::uintptr_t>(fresh.memory) % 8 != 0) m.violate("misaligned buffer");
    if (!m.zeroed_promised) {
        std::memset(fresh.memory, 0, fresh.size);
    } else if (fresh.memory[0] != 0 ||
               std::memcmp(fresh.memory, fresh.memory + 1, fresh.size - 1) != 0) {
        m.violate("a buffer promised to be zero was not");
    }
    m.buffers_seen.insert(fresh.memory);
    return fresh;
}

buffer& buffer_with_room(machine& m, int number, std::size_t size) {
    auto const found = std::ranges::find(m.held, number, &buffer::number);
    if (found != m.held.end()) {
        if (found->size - found->used >= size) return *found;
        hand_back(m, *found, m.devices[0].busy_until); // Once its records are finished.
        m.held.erase(found);
    }
    return m.held.emplace_back(request_buffer(m, number));
}

/// NVTX reads its variable once, and loading CUPTI through it attaches CUPTI.
void call_nvtx(machine& m) {
    if (m.nvtx_reports) return;
    m.nvtx_reports = std::getenv("NVTX_INJECTION64_PATH") != nullptr;
    m.attached = m.attached || *m.nvtx_reports;
}

} // namespace

std::uint64_t real_time() {
    return static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
}

std::uint64_t foreign_time() {
    return static_cast<std::uint64_t>(steady::now().time_since_epoch().count()) * 21 / 10;
}

machine::machine() {
    int cupti_version = static_cast<int>(version);
    std::map<std::string, int*> const settings{{"cupti_version", &cupti_version},
                                               {"driver_version", &driver_version},
                                               {"reported_percent", &reported_percent},
                                               {"lost_kernel", &lost_kernel},
                                               {"body_keeps_its_graph", &body_keeps_its_graph},
                                               {"chip", &chip},
                                               {"sound_graph_kernels", &sound_graph_kernels}};
    char const* const given = std::getenv("STAND_IN");
    std::istringstream words{given != nullptr ? given : ""};
    for (std::string name; std::getline(words >> std::ws, name, '=');)
        words >> (settings.contains(name) ? *settings.at(name) : errors[name]);
    version = static_cast<std::uint32_t>(cupti_version);
}

int machine::enter(char const* function) {
    std::lock_guard const lock{mutex};
    std::string const& name = calls.emplace_back(function);
    bool const of_cupti = name.starts_with("cupti");
    if (of_cupti && !initialised) violate(name + " before cuInit");
    if (injecting && !of_cupti) violate(name + " while the driver was starting");
    // CUPTI 13.2 recurses without end where it cannot reach the driver.
    if (of_cupti && version >= 130200 && driver_version < 13000) std::raise(SIGSEGV);
    if (used_newer_calls && name == "cuptiActivityRegisterCallbacks") return 14;
    auto const injected = errors.find(name);
    int const error = injected == errors.end() ? 0 : injected->second;
    if (error == crashes) std::raise(SIGSEGV);
    return error;
}

void machine::violate(std::string const& rule) {
    violations.push_back(rule);
    if (std::getenv("STAND_IN") == nullptr) return;
    std::fprintf(stderr, "the stand-in was misused: %s\n", rule.c_str());
    std::abort();
}

void machine::register_clock(std::uint64_t (*function)(), double rate) {
    clock = function;
    clock_rate = rate;
    // From CUPTI 12.6 until 13.1, the k-th registration spoils k kernels. The first spoils none.
    if (++clocks_registered > 1 && version >= 24 && version < 130100)
        kernels_to_spoil = clocks_registered;
}

void machine::deliver(record made, std::uint64_t origin, std::uint64_t now) {
    auto const kind = made.kind();
    if (kind == 12) call_nvtx(*this);
    bool const wanted = enabled.contains(kind) && (kind != 12 || *nvtx_reports);
    bool const stray = kind == 0 || (foreign_kinds && !made.is_gpu_work());
    if (enabled.empty() || request == nullptr || (!wanted && !stray)) return;
    if (kind == 10 && lost_kernel > 0) {
        if (--lost_kernel == 0) return;
    }

    if (kind == 10 && kernels_to_spoil > 0) {
        --kernels_to_spoil;
        now += 100'000'000'000'000;
    }
    for (std::size_t const at : made.times()) {
        auto const time = made.get<std::uint64_t>(at);
        auto const since = static_cast<double>(static_cast<std::int64_t>(time - origin));
        if (time != 0)
            made.set(at, now + static_cast<std::uint64_t>(std::llround(since * clock_rate)));
    }
    if (kind == 10) made.set(name_at, lasting_copy(made.name));
    if (kind == 12) {
        made.set(40, made.name.empty() ? nullptr : lasting_copy(made.name));
        made.set(48, made.domain.empty() ? nullptr : lasting_copy(made.domain));
    }
    if (kind != 0) record_sizes.at(kind) = made.raw.size();
    buffer& into = buffer_with_room(*this, made.buffer, made.raw.size());
    std::ranges::copy(made.raw, into.memory + into.used);
    into.used += made.raw.size();
}

void machine::flush(bool forced) {
    std::lock_guard const lock{mutex};
    bool const running = std::ranges::any_of(
        devices, [](device const& each) { return each.busy_until > steady::now(); });
    std::erase_if(held, [&](buffer const& each) {
        if (!forced && (running || each.unfinished)) return false;
        hand_back(*this, each);
        return true;
    });
    if (worker.joinable()) worker.join();
}

machine& the_machine() {
    static auto* const only = new machine;
    return *only;
}

std::vector<void*>& contexts() {
    thread_local std::vector<void*> of_this_thread;
    return of_this_thread;
}

void load_libraries(std::string const& folder, std::uint32_t version) {
    the_machine().version = version;
    for (char const* const name : {"/libcuda.so.1", "/libnvidia-ml.so.1",
                                   version < 130000 ? "/libcupti.so.12" : "/libcupti.so.13"}) {
        if (dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
            throw std::runtime_error{dlerror()};
    }
}

void play(recording const& work, std::size_t on_device) {
    machine& m = the_machine();
    std::lock_guard const lock{m.mutex};
    m.initialised = m.devices.at(on_device).active = true;
    std::this_thread::sleep_until(m.devices[on_device].busy_until);
    std::uint64_t const now = m.clock();
    auto const began = steady::now();
    m.devices[on_device].busy_until = began + std::chrono::nanoseconds{work.end - work.start};
    if (m.counting && m.enabled.empty())
        m.counted += static_cast<double>(std::ranges::count(work.records, 10U, &record::kind));

    std::uint64_t last_mark = work.start;
    for (auto const& each : work.records) {
        m.deliver(each, work.start, now);
        if (each.kind() == 12 && m.enabled.contains(12))
            last_mark = std::max(last_mark, each.get<std::uint64_t>(8));
    }
    // The thread is busy until its last range closes, or the next play's ranges would nest in it.
    std::this_thread::sleep_until(began + std::chrono::nanoseconds{last_mark - work.start});
}

void play(std::vector<record> const& made_up, std::chrono::nanoseconds lasting,
          std::size_t on_device) {
    play({made_up, made_up_start, made_up_start + static_cast<std::uint64_t>(lasting.count())},
         on_device);
}

void start_torch_profiler(torch_traces what) {
    machine& m = the_machine();
    std::lock_guard const lock{m.mutex};
    m.attached = true;
    m.register_clock(foreign_time, 2.1);
    if (what == torch_traces::cpu_alone ||
        (what == torch_traces::gpu_unless_refused && m.subscribed))
        return;
    m.other_subscriber = m.other_subscriber || !m.subscribed;
    m.request = [](std::uint8_t** memory, std::size_t* size, std::size_t* /*records*/) {
        alignas(8) static std::array<std::uint8_t, 65536> used_before;
        used_before.fill(0xFF);
        *memory = used_before.data();
        *size = used_before.size();
    };
    m.complete = [](void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {};
    m.enabled.insert({1, 2, 10});
}

void stop_torch_profiler() {
    machine& m = the_machine();
    std::lock_guard const lock{m.mutex};
    for (std::uint32_t const kind : {1U, 2U, 10U}) m.enabled.erase(kind);
    m.flush(true);
}

} // namespace stand_in
