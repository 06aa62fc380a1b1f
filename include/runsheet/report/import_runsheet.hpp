#pragma once
// Our own results and event rows.
#include <runsheet/record/append_lines.hpp>
#include <runsheet/report/json_node.hpp>
#include <runsheet/report/result.hpp>

#include <boost/describe/enum_from_string.hpp>
#include <string>
#include <string_view>

namespace runsheet::detail::report {

template <described_enum Enum>
Enum enum_in(json_node const& node) {
    Enum value{};
    if (boost::describe::enum_from_string(node.text().c_str(), value)) return value;
    throw bad_record{json_of(node.text()) + " is not a status, type or kind of this format"};
}

/// The parts of a result that describe its keys, each looked up once.
struct key_facts {
    json_node keys, passes, pooled, missing;
    std::optional<double> iterations;
};

inline void describe_key(metric& key, key_facts const& facts) {
    auto const about = facts.keys[key.key];
    if (about.is_object()) {
        key.type = enum_in<value_class>(about["type"]);
        key.combines_as = enum_in<kind>(about["kind"]);
        key.unit = about["unit"].text_or_empty();
        key.higher_is_better = about["better"].text_or_empty() == "higher";
        if (auto const pass = about["pass"]; pass.is_text()) key.pass = pass.text();
    } else {
        if (key.key.starts_with("total_")) key.combines_as = kind::counter;
        if (key.key.ends_with("_s") && !key.key.ends_with("_per_s")) key.unit = "s";
    }
    key.iterations = facts.passes[key.pass]["iterations"].positive();
    if (!key.iterations && key.pass == "untraced") key.iterations = facts.iterations;
    key.pooled = facts.pooled[key.key].number();
    key.why_missing = facts.missing[key.key].text_or_empty();
}

inline void read_metrics(result& into, json_node const& record) {
    key_facts const facts{record["keys"], record["passes"], record["pooled"], record["missing"],
                          into.iterations};
    into.metrics.reserve(16);
    auto const key_for = [&](std::string_view name) -> metric& {
        bool const fresh = into.find(name) == nullptr;
        metric& key = into.at(name);
        if (fresh) describe_key(key, facts);
        return key;
    };
    auto const checked = [&](metric& key, json_node const& node) {
        cell value = node.value();
        if (is_null(value) || number_of(value) || !key.is_numeric()) return value;
        if (facts.keys[key.key].is_object()) return real_cell(node.number());
        key.type = value_class::text;
        return value;
    };
    record["metrics"].each_member([&](std::string_view name, json_node samples) {
        metric& key = key_for(name);
        if (!key.numbers.empty()) throw bad_record{"metrics has " + key.key + " twice"};
        if (key.is_numeric() && samples.read_numbers(key.numbers)) return;
        samples.each_item([&](json_node each) { key.add(checked(key, each)); });
    });
    record["first_call"].each_member([&](std::string_view name, json_node value) {
        metric& key = key_for(name);
        key.first = checked(key, value);
    });
}

inline result read_result(json_node const& record) {
    result made{.run = record["run"].text(),
                .id = record["id"].text(),
                .how = enum_in<status>(record["status"]),
                .suite = record["suite"].text_or_empty(),
                .benchmark = record["benchmark"].text_or_empty(),
                .axes = record["axes"].members(),
                .timestamp = record["timestamp"].number(),
                .iterations = record["iterations"].positive(),
                .error = record["error"].text_or_empty(),
                .context = record["context"].members("labels"),
                .labels = record["context"]["labels"].members(),
                .after_cupti = record["passes"]["untraced"]["after_cupti"].is_true(),
                .attempt = whole_cell(record["attempt"].number())};

    record["warnings"].each_item([&](json_node each) { made.warnings.push_back(each.text()); });
    if (is_null(made.attempt)) made.digest = record.digest();
    read_metrics(made, record);
    return made;
}

inline event read_event(json_node const& record) {
    event made{record["table"].text(), record.members()};
    if (made.table.empty()) throw bad_record{"table is empty"};
    std::erase_if(made.values, [](entry const& each) {
        return each.name == "runsheet" || each.name == "table";
    });
    return made;
}

/// False if `record` is not ours.
inline bool import_runsheet(json_node const& record, receiver const& out) {
    auto const version = record["runsheet"];
    if (!number_of(version.value())) return false;
    if (version.number() > format_version) {
        throw refused_input{"it has format version " + cell_text(version.value()) +
                            ", and this runsheet reads only up to " + json_of(format_version) +
                            "; use a newer one"};
    }
    if (version.number() != format_version) throw bad_record{"there is no such format version"};
    record["table"].exists() ? out.on_event(read_event(record))
                             : out.on_result(read_result(record));
    return true;
}

} // namespace runsheet::detail::report
