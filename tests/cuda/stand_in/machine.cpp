#include "machine.hpp"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <simdjson.h>
#include <stdexcept>
#include <thread>

namespace stand_in {
namespace {

// Offsets are spelt out here, apart from the runtime's own, so that the two check each other.
constexpr std::size_t start_at = 16, end_at = 24, name_at = 104;

template <class T>
T get(std::vector<std::uint8_t> const& raw, std::size_t at) {
    T value{};
    std::memcpy(&value, &raw.at(at), sizeof value);
    return value;
}

template <class T>
void set(std::vector<std::uint8_t>& raw, std::size_t at, T value) {
    std::memcpy(&raw.at(at), static_cast<void const*>(&value), sizeof value);
}

bool is_gpu_work(std::uint32_t kind) { return kind == 1 || kind == 2 || kind == 10 || kind == 22; }

record made_up(std::uint32_t kind, std::size_t size, std::int64_t start, std::int64_t end) {
    record made{std::vector<std::uint8_t>(size)};
    set(made.raw, 0, kind);
    set(made.raw, start_at, made_up_start + static_cast<std::uint64_t>(start));
    set(made.raw, end_at, made_up_start + static_cast<std::uint64_t>(end));
    return made;
}

/// Where a record has times.
std::vector<std::size_t> times_in(std::uint32_t kind) {
    if (is_gpu_work(kind)) return {start_at, end_at};
    if (kind == 4 || kind == 5) return {8, 16};
    if (kind == 12) return {8};
    if (kind == 49) return {32};
    return {};
}

char const* lasting_copy(std::string const& text) {
    static auto* const all = new std::set<std::string>;
    return all->insert(text).first->c_str();
}

std::uint64_t at_time(std::int64_t time) {
    return made_up_start + static_cast<std::uint64_t>(time);
}

void hand_back(machine& m, buffer const& full) {
    std::thread{[&] { m.complete(nullptr, 0, full.memory, full.size, full.used); }}.join();
}

buffer request_buffer(machine& m, int number) {
    buffer fresh{.number = number};
    std::size_t most_records = 0;
    m.request(&fresh.memory, &fresh.size, &most_records);
    if (fresh.memory == nullptr) throw std::logic_error{"the client gave a null buffer"};
    if (reinterpret_cast<std::uintptr_t>(fresh.memory) % 8 != 0)
        m.violations.emplace_back("misaligned buffer");
    if (!m.zeroed_promised) {
        std::memset(fresh.memory, 0, fresh.size);
    } else if (fresh.memory[0] != 0 ||
               std::memcmp(fresh.memory, fresh.memory + 1, fresh.size - 1) != 0) {
        m.violations.emplace_back("a buffer promised to be zero was not");
    }
    m.buffers_seen.insert(fresh.memory);
    return fresh;
}

buffer& buffer_with_room(machine& m, int number, std::size_t size) {
    auto const found = std::ranges::find(m.held, number, &buffer::number);
    if (found != m.held.end()) {
        if (found->size - found->used >= size) return *found;
        hand_back(m, *found);
        m.held.erase(found);
    }
    return m.held.emplace_back(request_buffer(m, number));
}

} // namespace

std::uint32_t record::kind() const { return get<std::uint32_t>(raw, 0); }

recording load_recording(std::string const& path) {
    std::ifstream file{path};
    if (!file) throw std::runtime_error{"cannot read " + path};
    recording loaded;
    simdjson::dom::parser parser;
    std::size_t number = 0;
    for (std::string line; std::getline(file, line);) {
        if (number++ == 0 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
        if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
        try {
            simdjson::dom::object const row = parser.parse(line);
            if (std::string_view{row["struct"]} == "window") {
                loaded.start = row["start"];
                loaded.end = row["end"];
                loaded.version = static_cast<std::uint32_t>(std::uint64_t{row["cupti_version"]});
                continue;
            }
            record& added = loaded.records.emplace_back();
            added.buffer = static_cast<int>(std::int64_t{row["buffer"]});
            if (row["name"].is_string()) added.name = std::string_view{row["name"]};
            std::string const hex{std::string_view{row["raw"]}};
            for (std::size_t at = 0; at < hex.size(); at += 2) {
                added.raw.push_back(
                    static_cast<std::uint8_t>(std::stoul(hex.substr(at, 2), nullptr, 16)));
            }
            std::map<std::uint32_t, std::size_t> const least{{1, 88}, {2, 88}, {22, 88}, {10, 208},
                                                             {4, 40}, {5, 40}, {12, 56}, {49, 120}};
            if (added.raw.size() < 24 ||
                (least.contains(added.kind()) && added.raw.size() < least.at(added.kind()))) {
                throw std::runtime_error{"the record is cut short"};
            }
        } catch (std::exception const& error) {
            throw std::runtime_error{"cannot read " + path + ", line " + std::to_string(number) +
                                     ": " + error.what()};
        }
    }
    if (loaded.end == 0)
        throw std::runtime_error{"cannot read " + path + ": it has no window line"};
    return loaded;
}

record kernel(std::int64_t start, std::int64_t end, std::uint32_t device) {
    record made = made_up(10, 216, start, end);
    set(made.raw, 40, device);
    return made;
}

record untimed_kernel() {
    auto const zero = -static_cast<std::int64_t>(made_up_start);
    return kernel(zero, zero);
}

std::vector<record> launch(std::uint32_t thread, std::int64_t time, std::int64_t lasting,
                           std::string const& name) {
    static std::uint32_t correlation = 0;
    record work = kernel(time + 50'000, time + 50'000 + lasting);
    work.name = name;
    set(work.raw, 92, ++correlation);
    record call{std::vector<std::uint8_t>(40)};
    set(call.raw, 0, std::array<std::uint32_t, 2>{5, 211});
    set(call.raw, 8, std::array{at_time(time), at_time(time + 1)});
    set(call.raw, 28, std::array{thread, correlation});
    return {work, call};
}

record marker(std::uint32_t thread, std::int64_t time, std::uint32_t id, std::string const& name) {
    record made{std::vector<std::uint8_t>(56), name};
    set(made.raw, 0, std::array<std::uint32_t, 2>{12, name.empty() ? 4U : 2U});
    set(made.raw, 8, at_time(time));
    set(made.raw, 16, id);
    set(made.raw, 28, thread);
    return made;
}

record memory(bool allocates, std::uint64_t address, std::uint64_t bytes, std::int64_t time,
              std::uint32_t place) {
    record made{std::vector<std::uint8_t>(128)};
    set(made.raw, 0, std::array<std::uint32_t, 3>{49, allocates ? 1U : 2U, place});
    set(made.raw, 16, std::array{address, bytes, at_time(time)});
    return made;
}

record copy(std::uint8_t direction, std::uint64_t bytes, std::int64_t start, std::int64_t end) {
    record made = made_up(1, 96, start, end);
    set(made.raw, 4, direction);
    set(made.raw, 8, bytes);
    return made;
}

record peer_copy(std::uint64_t bytes, std::int64_t start, std::int64_t end) {
    record made = made_up(22, 96, start, end);
    set(made.raw, 8, bytes);
    return made;
}

std::uint64_t real_time() {
    return static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
}

std::uint64_t foreign_time() {
    return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()) *
           21 / 10;
}

int machine::enter(char const* function) {
    std::lock_guard const lock{mutex};
    calls.emplace_back(function);
    if (calls.back().starts_with("cupti") && !initialised)
        violations.push_back(calls.back() + " before cuInit");
    auto const injected = errors.find(function);
    return injected == errors.end() ? 0 : injected->second;
}

void machine::flush(bool forced) {
    std::lock_guard const lock{mutex};
    bool const running = std::ranges::any_of(devices, [](device const& each) {
        return each.busy_until > std::chrono::steady_clock::now();
    });
    std::erase_if(held, [&](buffer const& each) {
        if (!forced && (running || each.unfinished)) return false;
        hand_back(*this, each);
        return true;
    });
}

machine& the_machine() {
    static auto* const only = new machine;
    return *only;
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
    std::uint64_t const now = m.clock();
    m.devices[on_device].busy_until =
        std::chrono::steady_clock::now() + std::chrono::nanoseconds{work.end - work.start};
    if (m.counting && m.enabled.empty())
        m.counted += static_cast<double>(std::ranges::count(work.records, 10U, &record::kind));
    if (m.enabled.empty()) return;

    bool const has_nvtx = std::getenv("NVTX_INJECTION64_PATH") != nullptr;
    std::uint64_t last_mark = now;
    for (auto const& each : work.records) {
        auto raw = each.raw;
        bool const wanted = m.enabled.contains(each.kind()) && (each.kind() != 12 || has_nvtx);
        if (!wanted && each.kind() != 0 && (is_gpu_work(each.kind()) || !m.foreign_kinds)) continue;
        for (std::size_t const at : times_in(each.kind())) {
            auto const time = get<std::uint64_t>(raw, at);
            if (time == 0) continue;
            set(raw, at, time - work.start + now);
            if (each.kind() == 12) last_mark = std::max(last_mark, time - work.start + now);
        }
        if (each.kind() == 10) set(raw, name_at, lasting_copy(each.name));
        if (each.kind() == 12)
            set(raw, 40,
                std::array<char const*, 2>{each.name.empty() ? nullptr : lasting_copy(each.name)});
        if (each.kind() != 0) m.record_sizes[each.kind()] = raw.size();
        buffer& into = buffer_with_room(m, each.buffer, raw.size());
        std::ranges::copy(raw, into.memory + into.used);
        into.used += raw.size();
    }
    // The thread is busy until its last range closes, or the next play's ranges would nest in it.
    std::this_thread::sleep_for(std::chrono::nanoseconds{last_mark - now});
}

void play(std::vector<record> const& made_up, std::chrono::nanoseconds lasting,
          std::size_t on_device) {
    play({made_up, made_up_start, made_up_start + static_cast<std::uint64_t>(lasting.count())},
         on_device);
}

} // namespace stand_in
