#pragma once

// A line of JSON as a result, for the harness and the analyzer alike. Each brings its own parser.

#include <runsheet/results/result.hpp>
#include <runsheet/results/rounds.hpp>
#include <runsheet/schema/concat.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// Costs one record, which is skipped with a warning.
struct bad_record : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A value in parsed JSON, where what is absent reads as null. One that has the wrong type may
/// throw `bad_record`.
template <class Node>
concept json_source = requires(Node const& node) {
    { node["key"] } -> std::same_as<Node>;
    { node.value() } -> std::same_as<cell>;
};

/// For `each_member`, where the keys are not a result's, whose number has a limit.
inline constexpr std::size_t any_size = ~std::size_t{};

/// The inverse of `put_json`. A number that is absent or has no room is 0, and a flag false.
template <class T, json_source Node>
[[gnu::noinline]] void read_into(T& value, Node const& node) {
    if constexpr (std::same_as<T, std::string>) {
        value = node.text_or_empty();
    } else if constexpr (std::same_as<T, bool>) {
        value = node.is_true();
    } else if constexpr (std::is_arithmetic_v<T>) {
        double const number = node.number().value_or(0);
        bool const fits = std::floating_point<T> || (number >= 0 && number < exact_integers * 512);
        value = fits ? static_cast<T>(number) : 0;
    } else if constexpr (described_enum<T>) {
        auto const known = enumerator_named<T>(node.text());
        if (!known) {
            fail<bad_record>(
                {json_of(node.text()), " is not a status, type, kind or direction of this format"});
        }
        value = *known;
    } else if constexpr (requires { value.has_value(); }) {
        if (!node.is_null()) read_into(value.emplace(), node);
    } else if constexpr (std::same_as<T, entries>) {
        node.each_member([&](std::string_view name, Node const& member) {
            value.push_back({std::string{name}, member.value()});
        });
    } else if constexpr (requires { value.begin()->second; }) {
        node.each_member(
            [&](std::string_view name, Node const& member) {
                value.push_back({std::string{name}, {}});
                read_into(value.back().second, member);
            },
            any_size);
    } else if constexpr (requires { value.begin(); }) {
        node.each_item([&](Node const& item) {
            value.push_back({});
            read_into(value.back(), item);
        });
    } else {
        mp::mp_for_each<public_members<T>>(
            [&](auto member) { read_into(value.*member.pointer, node[member.name]); });
    }
}

/// Such as a count of iterations.
template <json_source Node>
std::optional<double> positive_in(Node const& node) {
    auto const found = node.number();
    return found > 0 ? found : std::nullopt;
}

/// A trait or a source that a later version has added is none that this one acts on.
template <json_source Node>
void read_description(metric& key, Node const& described) {
    read_into(key.type, described["type"]);
    read_into(key.unit, described["unit"]);
    read_into(key.combines_as, described["kind"]);
    std::optional<direction> better;
    read_into(better, described["better"]);
    key.higher_is_better = better == direction::higher;
    if (Node const name = described["pass"]; !name.is_null()) key.pass = name.text();
    described["traits"].each_item([&](Node const& name) {
        key.traits = key.traits | enumerator_named<trait>(name.text()).value_or(trait::none);
    });
    key.from = enumerator_named<origin>(described["source"].text_or_empty()).value_or(key.from);
}

/// A key that is not described is text if any of its values is.
template <json_source Node>
cell read_sample(metric& key, bool is_described, Node const& node) {
    if (key.type == value_class::tally && node.is_object()) {
        label_amounts all;
        node.each_member(
            [&](std::string_view label, Node const& amount) {
                all.amounts.push_back({std::string{label}, exact_number_of(amount.value())});
            },
            any_size);
        return all;
    }
    cell value = node.value();
    if (is_null(value) || number_of(value) || !key.is_numeric()) return value;
    if (is_described) return real_cell(node.number());
    key.type = value_class::text;
    return value;
}

template <json_source Node>
void read_metrics(result& into, Node const& line) {
    into.metrics.reserve(16);
    line["keys"].each_member([&](std::string_view name, Node const& described) {
        if (described.is_object()) read_description(into.at(name), described);
    });
    auto const is_described = [&, count = std::ssize(into.metrics)](metric const& key) {
        return &key - into.metrics.data() < count;
    };
    line["metrics"].each_member([&](std::string_view name, Node const& samples) {
        metric& key = into.at(name);
        if (!key.numbers.empty()) fail<bad_record>({"metrics has ", name, " twice"});
        if constexpr (requires { samples.read_numbers(key.numbers); }) {
            if (key.is_numeric() && samples.read_numbers(key.numbers)) return;
        }
        samples.each_item(
            [&](Node const& sample) { key.add(read_sample(key, is_described(key), sample)); });
    });
    line["first_call"].each_member([&](std::string_view name, Node const& value) {
        metric& key = into.at(name);
        key.has_first_call = true;
        key.first = read_sample(key, is_described(key), value);
    });
    line["later_first_calls"].each_member([&](std::string_view name, Node const& values) {
        metric& key = into.at(name);
        values.each_item([&](Node const& value) {
            key.later_first_calls.push_back(read_sample(key, is_described(key), value));
        });
    });
    line["missing"].each_member([&](std::string_view name, Node const& reason) {
        if (into.find(name) != nullptr) read_into(into.at(name).why_missing, reason);
    });
    line["pooled"].each_member([&](std::string_view name, Node const& value) {
        if (into.find(name) == nullptr) return;
        into.at(name).is_percentile = true;
        into.at(name).pooled = value.number();
    });
}

/// The context keeps keys that this version does not know, and so do the warnings' kinds.
template <json_source Node>
void read_notes(result& into, Node const& line) {
    read_into(into.error, line["error"]);
    line["context"].each_member([&](std::string_view name, Node const& value) {
        if (name == "labels") return read_into(into.labels, value);
        if (name == "environment" && value.is_object()) read_into(into.environment, value);
        into.context.push_back({std::string{name}, value.value()});
    });
    line["warnings"].each_item([&](Node const& text) { into.warnings.push_back({text.text()}); });
    auto said = into.warnings.begin();
    line["warning_kinds"].each_item([&](Node const& name) {
        if (said != into.warnings.end())
            (said++)->kind = enumerator_named<warning_kind>(name.text()).value_or(warning_kind{});
    });
    read_into(into.output, line["output"]);
    read_into(into.lost_events, line["lost_events"]);
}

template <json_source Node>
result read_result(Node const& line) {
    result into;
    into.run = line["run"].text();
    into.id = line["id"].text();
    read_into(into.how, line["status"]);
    read_into(into.suite, line["suite"]);
    read_into(into.benchmark, line["benchmark"]);
    read_into(into.axes, line["axes"]);
    into.timestamp = line["timestamp"].number();
    into.iterations = positive_in(line["iterations"]);
    read_metrics(into, line);
    read_into(into.passes, line["passes"]);
    if (Node const rounds = line["rounds"]; rounds.is_array()) read_into(into.rounds, rounds);
    if (Node const clock = line["timed_by"]; !clock.is_null())
        into.time_key = per_iteration_name(into.timed_by = clock.text());
    into.threads = positive_in(line["threads"]).value_or(1);
    read_notes(into, line);
    if (Node const progress = line["progress"]; progress.is_object()) {
        read_into(into.progress, progress);
        line["pools"].each_member(
            [&](std::string_view name, Node const& pool) { read_into(into.at(name).pool, pool); });
    }
    into.attempt = whole_cell(line["attempt"].number());
    read_into(into.replaces_damaged, line["replaces_damaged"]);
    read_into(into.fingerprint, line["fingerprint"]);
    describe_samples(into);
    return into;
}

} // namespace runsheet::detail
