#include "judge/coverage.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/addressof.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// How much worse an unsure figure may be.
std::string widest_doubt(std::vector<finding> const& findings) {
    auto rows = findings | ranges::views::addressof | ranges::to_vector;
    std::erase_if(rows, [](finding const* row) {
        return row->outcome != verdict::unsure || !bounds_of(*row) || !row->better;
    });
    if (rows.empty()) return {};
    auto const worst = [](finding const* row) {
        return row->better == direction::higher
                   ? std::min(row->judged->bounds.low, row->judged->looks.low)
                   : std::max(row->judged->bounds.high, row->judged->looks.high);
    };
    auto const* const widest = std::ranges::max(rows, {}, [&](finding const* row) {
        return row->better == direction::higher ? -worst(row) : worst(row);
    });
    return "The widest doubt is that " + widest->key + " of " + widest->id +
           " may have changed by " + change_text(std::exp(worst(widest))) + '.';
}

std::string fewest_calls(std::vector<finding const*> times) {
    std::erase_if(times, [](finding const* row) { return row->calls < 2; });
    if (times.empty()) return {};
    finding const* const fewest = std::ranges::min(times, {}, &finding::calls);
    return "A process of " + fewest->id + " made " + scaled(std::round(fewest->calls), "") +
           " calls" + (times.size() > 1 ? ", the fewest of any" : "") +
           ", and would miss a rarer stall.";
}

/// What the new results' bodies declare, and no row is about.
std::string other_keys(std::vector<finding> const& findings,
                       std::vector<result_pair> const& pairs) {
    std::set<std::string> names;
    for (auto const& pair : pairs) {
        if (pair.before == nullptr || pair.after == nullptr) continue;
        for (auto const& key : pair.after->metrics) {
            if (key.from == origin::body && key.total.empty() && key.combines_as != kind::counter &&
                (key.is_number() || key.type == value_class::tally) && !key.unit.ends_with("/s"))
                names.insert(key.key);
        }
    }
    for (auto const& row : findings) {
        names.erase(row.key);
        names.erase(row.labelled);
    }
    return names.empty() ? "" : "Not judged, unless --key names them: " + first_few(names, 6) + '.';
}

} // namespace

void add_own_warnings(remarks& to, std::vector<result_pair> const& pairs) {
    std::map<std::pair<std::string, std::string>, std::set<std::string>> ids;
    for (auto const& pair : pairs) {
        for (auto const& [side, measured] : {std::pair{"old", pair.before}, {"new", pair.after}}) {
            if (measured == nullptr) continue;
            for (auto const& said : measured->warnings) {
                // The interval allows for noise.
                if (said.kind != warning_kind::noise) ids[{said.text, side}].insert(pair.id());
            }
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
                                     std::vector<result_pair> const& pairs,
                                     gate_options const& options) {
    std::vector<finding const*> gated, times;
    for (auto const& row : findings) {
        if (!row.judged || row.matters_as != role::main || row.is_counted_apart) continue;
        gated.push_back(&row);
        if (!row.is_count && !row.is_exact) times.push_back(&row);
    }
    std::vector notes{widest_doubt(findings), fewest_calls(gated)};
    if (std::ranges::any_of(times, [](finding const* row) {
            return row->outcome == verdict::unsure && row->judged->middle.has_lone_side();
        }))
        notes.emplace_back(
            "A side has only one process, so its noise is assumed; see --assume-noise.");
    if (options.keys.empty()) notes.push_back(other_keys(findings, pairs));
    std::erase(notes, "");
    return notes;
}

} // namespace runsheet::detail::analyzer
