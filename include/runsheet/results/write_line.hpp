#pragma once

// A result as a line of JSON: the one form in which it leaves a child, waits for its next round
// and is stored. read_line.hpp is its inverse, and docs/file-format.md says what each key holds.

#include <runsheet/format/json_value.hpp>
#include <runsheet/format/sha256.hpp>
#include <runsheet/format/version.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/results/result.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/enumerators.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// Readers tell a torn line by its two ends.
inline constexpr std::string_view line_start = R"({"runsheet":1,"run":)";
inline constexpr std::string_view line_end = R"(,"runsheet_end":true})";
static_assert(format_version == 1, "line_start spells out the version");

/// The checksum is of all that comes before this.
inline constexpr std::string_view checksum_start = R"(,"checksum":)";

/// A line for further rounds to join has more than one that is finished.
enum class line_stage : std::uint8_t { finished, in_progress };

inline void put_samples(text_buffer& out, metric const& key) {
    json_group samples{out, "[]"};
    for (std::size_t i = 0; i < key.numbers.size(); ++i)
        put_json(samples.item(), key.stored_sample(i));
    samples.close();
}

/// Passes and traits are names, so that a reader can take those of a later version.
inline void put_description(text_buffer& out, metric const& key) {
    json_group described{out, "{}"};
    put_json(described.member("type"), key.type);
    put_json(described.member("unit"), text_cell(key.unit));
    put_json(described.member("kind"), key.combines_as);
    put_json(described.member("better"), key.is_number() ? key.better() : std::nullopt);
    put_json(described.member("pass"), key.pass);
    json_group traits{described.member("traits"), "[]"};
    for (unsigned bit = 1; bit <= static_cast<unsigned>(key.traits); bit *= 2) {
        if (has(key.traits, static_cast<trait>(bit)))
            put_json(traits.item(), static_cast<trait>(bit));
    }
    traits.close();
    put_json(described.member("source"), key.from);
    described.close();
}

/// Puts an object, in which `put` may give each key a member.
[[gnu::noinline]] inline void put_by_key(text_buffer& out, result const& of,
                                         void (*put)(json_group&, metric const&)) {
    json_group object{out, "{}"};
    for (auto const& key : of.metrics) put(object, key);
    object.close();
}

inline void put_measurements(json_group& line, result const& of) {
    put_json(line.member("iterations"), whole_cell(of.iterations));
    put_by_key(line.member("metrics"), of, [](json_group& to, metric const& key) {
        if (!key.numbers.empty()) put_samples(to.member(key.key), key);
    });
    put_by_key(line.member("first_call"), of, [](json_group& to, metric const& key) {
        if (key.has_first_call) put_json(to.member(key.key), key.first);
    });
    put_by_key(line.member("later_first_calls"), of, [](json_group& to, metric const& key) {
        if (!key.later_first_calls.empty()) put_json(to.member(key.key), key.later_first_calls);
    });
    put_by_key(line.member("missing"), of, [](json_group& to, metric const& key) {
        if (!key.why_missing.empty()) put_json(to.member(key.key), key.why_missing);
    });
}

inline void put_descriptions(json_group& line, result const& of) {
    json_group context{line.member("context"), "{}"};
    put_members(context, of.context);
    put_json(context.member("labels"), as_object{&of.labels});
    context.close();
    put_by_key(line.member("keys"), of,
               [](json_group& to, metric const& key) { put_description(to.member(key.key), key); });
    put_json(line.member("passes"), of.passes);
    put_json(line.member("rounds"), of.rounds);
    put_json(line.member("timed_by"), of.timed_by == total_wall_key ? cell{} : cell{of.timed_by});
    put_json(line.member("threads"), whole_cell(of.threads));
    put_by_key(line.member("pooled"), of, [](json_group& to, metric const& key) {
        if (key.is_percentile) put_json(to.member(key.key), key.pooled);
    });
    put_json(line.member("noise"), noise_of(of));
    put_json(line.member("warnings"), of.warnings);
    json_group kinds{line.member("warning_kinds"), "[]"};
    for (auto const& said : of.warnings) put_json(kinds.item(), said.kind);
    kinds.close();
}

/// With its line end.
inline std::string to_line(result const& of, line_stage stage = line_stage::finished) {
    std::string text;
    text_buffer out{text};
    json_group line{out, "{}"};
    put_json(line.member("runsheet"), format_version);
    put_json(line.member("run"), of.run);
    put_json(line.member("id"), of.id);
    put_json(line.member("status"), of.how);
    put_json(line.member("suite"), of.suite);
    put_json(line.member("benchmark"), of.benchmark);
    put_json(line.member("axes"), as_object{&of.axes});
    put_json(line.member("timestamp"), of.timestamp);
    put_measurements(line, of);
    put_json(line.member("error"), of.how == status::ok ? cell{} : cell{of.error});
    put_descriptions(line, of);
    put_json(line.member("output"), text_cell(of.output));
    put_json(line.member("lost_events"), of.lost_events);
    if (stage == line_stage::in_progress) {
        put_json(line.member("progress"), of.progress);
        put_by_key(line.member("pools"), of, [](json_group& to, metric const& key) {
            if (key.is_percentile) put_json(to.member(key.key), key.pool);
        });
    }
    put_json(line.member("attempt"), of.attempt);
    put_json(line.member("replaces_damaged"), of.replaces_damaged);
    out.flush();
    append(text, {checksum_start, "\"", short_digest(text), R"(","fingerprint":)",
                  json_of(of.fingerprint), line_end, "\n"});
    return text;
}

} // namespace runsheet::detail
