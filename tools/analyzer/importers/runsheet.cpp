#include "importers/runsheet.hpp"

#include "importers/upgrade.hpp"

#include <boost/describe/enum_from_string.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Where an object has that member of `result_line`, or of a struct in it.
template <auto Member>
json_node node_of(json_node const& object) {
    return object[key_of<Member>];
}

/// The inverse of `put_json`. A number that is absent is 0, and a flag false.
template <class T>
void read_into(T& value, json_node const& node) {
    if constexpr (std::same_as<T, std::string>) {
        value = node.text();
    } else if constexpr (std::same_as<T, bool>) {
        value = node.is_true();
    } else if constexpr (std::integral<T>) {
        if (auto const number = node.positive(); number < exact_integers)
            value = static_cast<T>(number.value_or(0));
    } else if constexpr (described_enum<T>) {
        if (!boost::describe::enum_from_string(node.text().c_str(), value))
            throw bad_record{json_of(node.text()) +
                             " is not a status, type, kind or direction of this format"};
    } else if constexpr (requires { value.has_value(); }) {
        if (!node.is_null()) read_into(value.emplace(), node);
    } else if constexpr (requires { value.begin(); }) {
        node.each_item([&](json_node item) { read_into(value.emplace_back(), item); });
    } else {
        mp::mp_for_each<public_members<T>>(
            [&](auto member) { read_into(value.*member.pointer, node[member.name]); });
    }
}

template <class T>
T read_as(json_node const& node) {
    T value{};
    read_into(value, node);
    return value;
}

/// An object that may have thousands of members, each of which will be asked for.
class indexed_object {
public:
    indexed_object(json_node object) : whole_{object} {
        if (object.size() <= 64) return;
        object.each_member(
            [&](std::string_view key, json_node member) { members_.emplace(key, member); },
            json_node::any_size);
    }

    json_node operator[](std::string_view key) const {
        if (members_.empty()) return whole_[key];
        auto const found = members_.find(key);
        return found != members_.end() ? found->second : json_node{};
    }

    [[nodiscard]] json_node const& whole() const { return whole_; }

private:
    json_node whole_;
    std::unordered_map<std::string_view, json_node> members_;
};

/// The parts of a result that describe its keys, each looked up once.
struct key_facts {
    indexed_object keys, passes, pooled, missing;
    std::optional<double> iterations;
};

void describe_metric(metric& key, key_facts const& facts) {
    auto const node = facts.keys[key.key];
    auto const described = node.is_object() ? read_as<key_description>(node) : key_description{};
    key.type = described.type;
    key.combines_as = described.kind;
    key.unit = described.unit.value_or("");
    key.higher_is_better = described.better == direction::higher;
    if (described.pass) key.pass = *described.pass;
    for (auto const& name : described.traits.value_or(std::vector<std::string>{})) {
        if (trait known{}; boost::describe::enum_from_string(name.c_str(), known))
            key.traits = key.traits | known;
    }
    key.iterations = node_of<&pass_description::iterations>(facts.passes[key.pass]).positive();
    if (!key.iterations && key.is_untraced()) key.iterations = facts.iterations;
    key.pooled = facts.pooled[key.key].number();
    key.why_missing = facts.missing[key.key].text_or_empty();
}

void read_metrics(result& into, json_node const& line) {
    key_facts const facts{node_of<&result_line::keys>(line), node_of<&result_line::passes>(line),
                          node_of<&result_line::pooled>(line), node_of<&result_line::missing>(line),
                          into.iterations};
    into.metrics.reserve(16);
    auto const key_for = [&](std::string_view name) -> metric& {
        bool const fresh = into.find(name) == nullptr;
        metric& key = into.at(name);
        if (fresh) describe_metric(key, facts);
        return key;
    };
    auto const checked = [&](metric& key, json_node const& node) -> cell {
        if (key.type == value_class::tally && node.is_object()) return node.amounts();
        cell value = node.value();
        if (is_null(value) || number_of(value) || !key.is_numeric()) return value;
        if (facts.keys[key.key].is_object()) return real_cell(node.number());
        key.type = value_class::text;
        return value;
    };
    node_of<&result_line::metrics>(line).each_member([&](std::string_view name, json_node samples) {
        metric& key = key_for(name);
        if (!key.numbers.empty()) throw bad_record{"metrics has " + key.key + " twice"};
        if (key.is_numeric() && samples.read_numbers(key.numbers)) return;
        samples.each_item([&](json_node sample) { key.add(checked(key, sample)); });
    });
    node_of<&result_line::first_call>(line).each_member(
        [&](std::string_view name, json_node value) {
            metric& key = key_for(name);
            key.first = checked(key, value);
        });
}

/// A key whose samples are not those that the rounds count is left as of one process.
void read_rounds(result& into, json_node const& line) {
    auto const rounds = node_of<&result_line::rounds>(line);
    if (!rounds.is_array()) return;
    rounds.each_item([&](json_node round) {
        ++into.rounds;
        if (auto const time = node_of<&round_description::reference_time_s>(round).positive()) {
            double const wait = node_of<&round_description::cpu_wait>(round).number().value_or(0);
            into.slowness.push_back(std::log(*time));
            into.waiting.push_back(-std::log1p(-std::clamp(wait, 0.0, 0.99)));
        }
        into.turns.push_back(node_of<&round_description::turn>(round).number().value_or(0));
        auto const samples = node_of<&round_description::samples>(round);
        auto const pooled = node_of<&round_description::pooled>(round);
        for (auto& key : into.metrics) {
            key.round_sizes.push_back(read_as<std::size_t>(samples[key.pass]));
            if (auto const value = key.pooled ? pooled[key.key].number() : std::nullopt)
                key.round_pooled.push_back(*value);
        }
    });
    if (std::ranges::count(into.turns, 0) != 0) into.turns = {};
    for (auto& key : into.metrics) {
        auto const counted = std::accumulate(key.round_sizes.begin(), key.round_sizes.end(), 0.0);
        if (counted != static_cast<double>(key.numbers.size())) key.round_sizes.clear();
    }
}

/// A kind that a later version has added is none that this one acts on.
std::vector<warning> read_warnings(json_node const& line) {
    auto const texts = read_as<std::vector<std::string>>(node_of<&result_line::warnings>(line));
    auto const kinds =
        read_as<std::vector<std::string>>(node_of<&result_line::warning_kinds>(line));
    std::vector<warning> all(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
        all[i].text = texts[i];
        if (i < kinds.size()) boost::describe::enum_from_string(kinds[i].c_str(), all[i].kind);
    }
    return all;
}

/// Samples go straight into numbers, and the context keeps keys that this version does not know.
result read_result(json_node const& line) {
    auto const context = node_of<&result_line::context>(line);
    result parsed{.run = node_of<&result_line::run>(line).text(),
                  .id = node_of<&result_line::id>(line).text(),
                  .how = read_as<status>(node_of<&result_line::status>(line)),
                  .suite = node_of<&result_line::suite>(line).text_or_empty(),
                  .benchmark = node_of<&result_line::benchmark>(line).text_or_empty(),
                  .axes = node_of<&result_line::axes>(line).members(),
                  .timestamp = node_of<&result_line::timestamp>(line).number(),
                  .iterations = node_of<&result_line::iterations>(line).positive(),
                  .threads = node_of<&result_line::threads>(line).positive().value_or(1),
                  .error = node_of<&result_line::error>(line).text_or_empty(),
                  .output = node_of<&result_line::output>(line).text_or_empty(),
                  .context = context.members(key_of<&result_context::labels>),
                  .labels = node_of<&result_context::labels>(context).members(),
                  .warnings = read_warnings(line),
                  .after_cupti = read_as<pass_description>(
                                     node_of<&result_line::passes>(line)[name_of(pass::untraced)])
                                     .after_cupti,
                  .attempt = whole_cell(node_of<&result_line::attempt>(line).number()),
                  .replaces_damaged = node_of<&result_line::replaces_damaged>(line).is_true()};
    if (is_null(parsed.attempt)) parsed.digest = line.digest();
    if (auto const variables = node_of<&result_context::environment>(context);
        variables.is_object())
        parsed.environment = variables.members();
    if (auto const clock = node_of<&result_line::timed_by>(line); !clock.is_null())
        parsed.time_key = per_iteration_name(clock.text());
    read_metrics(parsed, line);
    read_rounds(parsed, line);
    upgrade(parsed, line);
    return parsed;
}

event read_event(json_node const& record) {
    event row{record["table"].text(), record.members()};
    if (row.table.empty()) throw bad_record{"table is empty"};
    std::erase_if(row.values, [](entry const& cell) {
        return cell.name == "runsheet" || cell.name == "table";
    });
    if (row.values.empty()) throw bad_record{"the event has no values"};
    return row;
}

} // namespace

bool import_runsheet(json_node const& record, receiver const& out) {
    auto const version = node_of<&result_line::runsheet>(record);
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

} // namespace runsheet::detail::analyzer
