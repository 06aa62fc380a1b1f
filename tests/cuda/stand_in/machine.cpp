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
            if (added.raw.size() < 24 || added.raw.size() < (added.kind() == 10          ? 208U
                                                             : is_gpu_work(added.kind()) ? 88U
                                                                                         : 0U)) {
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
    calls.emplace_back(function);
    if (calls.back().starts_with("cupti") && !initialised)
        violations.push_back(calls.back() + " before cuInit");
    auto const injected = errors.find(function);
    return injected == errors.end() ? 0 : injected->second;
}

void machine::flush(bool forced) {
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
    for (char const* const name :
         {"/libcuda.so.1", version < 130000 ? "/libcupti.so.12" : "/libcupti.so.13"}) {
        if (dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
            throw std::runtime_error{dlerror()};
    }
}

void play(recording const& work, std::size_t on_device) {
    machine& m = the_machine();
    m.initialised = m.devices.at(on_device).active = true;
    std::uint64_t const now = m.clock();
    m.devices[on_device].busy_until =
        std::chrono::steady_clock::now() + std::chrono::nanoseconds{work.end - work.start};
    if (m.enabled.empty()) return;

    // API calls and markers are delivered too, as if another client had enabled them.
    for (auto const& each : work.records) {
        auto raw = each.raw;
        if (is_gpu_work(each.kind())) {
            if (!m.enabled.contains(each.kind())) continue;
            for (std::size_t const at : {start_at, end_at}) {
                auto const time = get<std::uint64_t>(raw, at);
                if (time != 0) set(raw, at, time - work.start + now);
            }
        }
        if (each.kind() == 10) set(raw, name_at, each.name.c_str());
        if (each.kind() != 0) m.record_sizes[each.kind()] = raw.size();
        buffer& into = buffer_with_room(m, each.buffer, raw.size());
        std::ranges::copy(raw, into.memory + into.used);
        into.used += raw.size();
    }
}

void play(std::vector<record> const& made_up, std::chrono::nanoseconds lasting,
          std::size_t on_device) {
    play({made_up, made_up_start, made_up_start + static_cast<std::uint64_t>(lasting.count())},
         on_device);
}

} // namespace stand_in
