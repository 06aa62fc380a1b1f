#pragma once
// What our export adds to PyTorch's records, so that they are read back as the same results.
#include "input/json_node.hpp"
#include "model/result.hpp"

#include <runsheet/results/draws.hpp>
#include <runsheet/results/read_line.hpp>
#include <runsheet/results/write_line.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer::pytorch {

/// The member of an `extra_info` that holds a note. It is JSON in a string, as that map has only
/// strings.
inline constexpr char const* note_name = "runsheet";

/// For `model.extra_info`.
inline std::string note_on(result const& of) {
    // The first round has the compile.
    auto const* const round = of.rounds.empty() ? nullptr : of.rounds.data();
    auto const slowness = draw_in(round, 0, wait_beside(round)).slowness;
    std::vector<double> handoffs;
    for (auto const& each : of.rounds) {
        if (each.handoff_time_s) handoffs.push_back(*each.handoff_time_s);
    }
    return json_of(
        by_name<cell>{{"run", of.run},
                      {"id", of.id},
                      {"plain_id", text_cell(of.plain_id)},
                      {"suite", of.suite},
                      {"benchmark", of.benchmark},
                      {"axes", json_text{json_of(values_of(of.axes))}},
                      {"labels", json_text{json_of(values_of(of.labels))}},
                      {"time_key", of.time_key},
                      {"reference_time_s", slowness ? real_cell(std::exp(*slowness)) : cell{}},
                      {"handoff_time_s", real_cell(median(handoffs))},
                      {"status", name_of(of.how)},
                      {"error", text_cell(of.error)}});
}

inline void read_note(result& into, json_node const& note) {
    into.run = note["run"].text();
    into.id = note["id"].text();
    into.plain_id = note["plain_id"].text_or_empty();
    into.suite = note["suite"].text();
    into.benchmark = note["benchmark"].text();
    into.axes = note["axes"].members();
    into.labels = note["labels"].members();
    into.time_key = note["time_key"].text();
    if (auto const time = note["reference_time_s"].number())
        into.rounds = {
            {.reference_time_s = time, .handoff_time_s = note["handoff_time_s"].number()}};
    read_into(into.how, note["status"]);
    into.error = note["error"].text_or_empty();
}

/// For `metric.extra_info`. A counter's record has its value for one iteration.
inline std::string note_on(metric const& key) {
    std::string described;
    text_buffer out{described};
    put_description(out, key);
    out.flush();
    return json_of(by_name<cell>{{"key", key.key},
                                 {"described", json_text{described}},
                                 {"first_call", number_of(key.first) ? key.first : cell{}},
                                 {"convention", text_cell(key.convention)},
                                 {"direction_is_guessed", key.direction_is_guessed}});
}

inline void read_note(metric& into, json_node const& note) {
    into.key = note["key"].text();
    read_description(into, note["described"]);
    if (!into.is_number()) throw bad_record{"the note on " + into.key + " is not of a number"};
    into.first = whole_cell(note["first_call"].number());
    into.convention = note["convention"].text_or_empty();
    into.direction_is_guessed = note["direction_is_guessed"].is_true();
    into.iterations = 1;
}

} // namespace runsheet::detail::analyzer::pytorch
