// A record to JSON text. Each writer keeps its buffers, and must give the values of the record.
#include "described_record.hpp"

#include <runsheet/runsheet.hpp>

#include <boost/json/src.hpp>
#include <fmt/compile.h>
#include <nlohmann/json.hpp>
#include <random>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace {

/// Times run from microseconds to seconds, and counts from units to millions.
std::vector<Step> varied_records() {
    std::mt19937_64 random{1};
    std::vector<Step> records(256);
    for (auto& row : records) {
        unsigned place = 0;
#define DURATION(name)                                                                             \
    row.name = std::chrono::nanoseconds{1000 + random() % (1ULL << (12 + place++ * 2))};
#define COUNT(name) row.name = random() % (1ULL << (place++ % 12 * 2 + 3));
#define FLAG(name) row.name = random() % 2 == 0;
        STEP_MEMBERS(DURATION, COUNT, FLAG)
#undef DURATION
#undef COUNT
#undef FLAG
    }
    return records;
}

template <class Object>
void fill(Object& object, Step const& row) {
#define DURATION(name) object[#name "_s"] = in_seconds(row.name);
#define PLAIN(name) object[#name] = row.name;
    STEP_MEMBERS(DURATION, PLAIN, PLAIN)
#undef DURATION
#undef PLAIN
}

template <std::invocable<Step const&> Writer>
void measure(runsheet::state& state, Writer write) {
    auto const records = varied_records();
    for (auto const& row : records) {
        nlohmann::json expected;
        fill(expected, row);
        if (nlohmann::json::parse(write(row)) != expected)
            throw std::logic_error{"wrong JSON: " + std::string{write(row)}};
    }
    std::size_t next = 0;
    state.measure([&] { return write(records[next++ % 256]).size(); });
}

void by_runsheet(runsheet::state& state) {
    std::string text;
    measure(state, [&](Step const& row) -> std::string_view {
        text.clear();
        runsheet::append_json(text, row);
        return text;
    });
}

void by_rapidjson(runsheet::state& state) {
    rapidjson::StringBuffer text;
    rapidjson::Writer<rapidjson::StringBuffer> out;
    measure(state, [&](Step const& row) -> std::string_view {
        text.Clear();
        out.Reset(text);
        out.StartObject();
#define DURATION(name) out.Key(#name "_s", sizeof #name + 1), out.Double(in_seconds(row.name));
#define COUNT(name) out.Key(#name, sizeof #name - 1), out.Uint64(row.name);
#define FLAG(name) out.Key(#name, sizeof #name - 1), out.Bool(row.name);
        STEP_MEMBERS(DURATION, COUNT, FLAG)
#undef DURATION
#undef COUNT
#undef FLAG
        out.EndObject();
        return {text.GetString(), text.GetSize()};
    });
}

void by_boost_json(runsheet::state& state) {
    boost::json::object object;
    boost::json::serializer out;
    std::array<char, 2048> text{};
    measure(state, [&](Step const& row) -> std::string_view {
        fill(object, row);
        out.reset(&object);
        return out.read(text.data(), text.size());
    });
}

void by_nlohmann(runsheet::state& state) {
    nlohmann::json object;
    std::string text;
    measure(state, [&](Step const& row) -> std::string_view {
        fill(object, row);
        return text = object.dump();
    });
}

void by_fmt(runsheet::state& state) {
    std::array<char, 2048> text{};
    measure(state, [&](Step const& row) -> std::string_view {
        char* end = text.data();
#define DURATION(name)                                                                             \
    end = fmt::format_to(end, FMT_COMPILE(",\"" #name "_s\":{}"), in_seconds(row.name));
#define PLAIN(name) end = fmt::format_to(end, FMT_COMPILE(",\"" #name "\":{}"), row.name);
        STEP_MEMBERS(DURATION, PLAIN, PLAIN)
#undef DURATION
#undef PLAIN
        text.front() = '{';
        *end++ = '}';
        return {text.data(), end};
    });
}

runsheet::registration const json{[](runsheet::suite& suite) {
    suite.add("json/runsheet", by_runsheet);
    suite.add("json/rapidjson", by_rapidjson);
    suite.add("json/boost_json", by_boost_json);
    suite.add("json/nlohmann", by_nlohmann);
    suite.add("json/fmt", by_fmt);
}};

} // namespace
