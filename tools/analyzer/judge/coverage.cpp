#include "judge/coverage.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

std::string sensitivity(std::vector<finding const*> timings) {
    auto const [best, worst] = std::ranges::minmax(timings, {}, &finding::visible);
    auto const size = [](finding const* row) {
        return row->visible < 1000 ? rough_percent(row->visible.value_or(0)) : "over 1,000 times";
    };
    std::string text = "The smallest slowdown that could have been seen is " + size(best);
    if (size(worst) != size(best)) text += " at best, and " + size(worst) + " for " + worst->id;
    text += '.';
    auto const calls = [](finding const* row) { return row->measured ? row->measured->calls : 0; };
    std::erase_if(timings, [&](finding const* row) { return calls(row) == 0; });
    if (timings.empty()) return text;
    finding const* const fewest = std::ranges::min(timings, {}, calls);
    return text + " The verdict on " + fewest->id + " rests on " +
           cell_text(whole_cell(calls(fewest))) + (calls(fewest) == 1 ? " call" : " calls") +
           (timings.size() > 1 ? ", the fewest of any" : "") + ", and may miss a rarer stall.";
}

/// The numbers of the new results that no row is about.
std::set<std::string> other_keys(std::vector<finding> const& findings,
                                 std::vector<result_pair> const& pairs) {
    std::set<std::string> names;
    for (auto const& pair : pairs) {
        if (pair.before == nullptr || pair.after == nullptr) continue;
        for (auto const& key : pair.after->metrics) {
            if (key.type != value_class::text && key.combines_as != kind::counter)
                names.insert(key.key);
        }
    }
    for (auto const& row : findings) {
        names.erase(row.key);
        names.erase(row.labelled);
    }
    return names;
}

} // namespace

void add_own_warnings(remarks& to, std::vector<result_pair> const& pairs) {
    std::map<std::pair<std::string, std::string>, std::set<std::string>> ids;
    for (auto const& pair : pairs) {
        for (auto const& [side, measured] : {std::pair{"old", pair.before}, {"new", pair.after}}) {
            if (measured == nullptr) continue;
            for (auto const& said : measured->warnings) ids[{said.text, side}].insert(pair.id());
        }
    }
    for (auto const& [said, about] : ids) {
        auto const& [warning, side] = said;
        auto const other = ids.find({warning, side == "old" ? "new" : "old"});
        bool const is_shared = other != ids.end() && other->second == about;
        if (is_shared && side == "old") continue;
        std::string const subject =
            concat({is_shared ? "both sides" : "the " + side + " side", ": ", warning});
        to.warn(concat({subject, " [", first_few(about, 1), "]"}), subject);
    }
}

std::vector<std::string> coverage_of(std::vector<finding> const& findings,
                                     std::vector<result_pair> const& pairs) {
    std::vector<finding const*> timings;
    std::set<std::string> left;
    for (auto const& row : findings) {
        if (row.visible && !row.is_count) timings.push_back(&row);
        if (!was_judged(row) && row.outcome != verdict::newly_failing)
            left.insert(row.id + " (" + (row.key.empty() ? verdict_name(row.outcome) : row.key) +
                        ')');
    }
    std::vector<std::string> notes;
    if (!timings.empty()) notes.push_back(sensitivity(timings));
    std::vector<std::string> parts;
    if (!left.empty()) parts.push_back(first_few(left));
    if (auto const names = other_keys(findings, pairs); !names.empty())
        parts.push_back((names.size() == 1 ? "the key " : "the keys ") + first_few(names, 6) +
                        ", which --key can name");
    if (!parts.empty()) notes.push_back("Not judged: " + joined(parts, "; ") + '.');
    return notes;
}

} // namespace runsheet::detail::analyzer
