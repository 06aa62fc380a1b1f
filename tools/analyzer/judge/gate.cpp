#include "judge/gate.hpp"

#include "judge/coverage.hpp"
#include "judge/differences.hpp"
#include "judge/finding_rows.hpp"
#include "judge/keys.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/algorithm/stable_partition.hpp>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// `runsheet` with these words, as a shell takes it.
std::string command_text(std::vector<std::string> const& words) {
    std::string text = "runsheet";
    for (auto const& word : words) {
        bool const is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
            return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                   std::string_view{"%+,-./:=@_"}.find(c) != std::string_view::npos;
        });
        text += is_plain ? " " : " '";
        for (char const c : word) text += c == '\'' ? R"('\'')" : std::string{c};
        text += is_plain ? "" : "'";
    }
    return text;
}

std::string tally_of(std::vector<finding> const& findings) {
    std::map<verdict, std::size_t> counts;
    std::size_t equal = 0;
    for (auto const& row : findings) ++(is_equal(row) ? equal : counts[row.outcome]);
    std::vector<std::string> parts;
    for (auto const& [outcome, count] : counts) {
        bool const is_noun = outcome == verdict::regression || outcome == verdict::improvement;
        parts.push_back(is_noun ? count_of(count, verdict_name(outcome))
                                : std::to_string(count) + ' ' + verdict_name(outcome));
    }
    if (equal != 0) parts.push_back(count_of(equal, "figure") + " equal");
    return joined(parts);
}

/// A key that the gate is on, and that no experiment gave a verdict for. Empty if there is none.
std::string unjudged_key(std::vector<finding> const& findings, gate_options const& options) {
    std::set<std::string> asked{options.keys.begin(), options.keys.end()};
    for (auto const& row : findings) {
        // A gate on counts alone has asked for those of the counting passes.
        if (row.is_counted_apart && row.is_count && is_ignored(wall_key, options))
            asked.insert(row.key);
    }
    for (auto const& row : findings) {
        if (!row.judged) continue;
        asked.erase(row.asked_as);
        asked.erase(row.key);
        if (row.is_per_iteration) {
            std::erase_if(asked,
                          [&](auto const& key) { return per_iteration_name(key) == row.key; });
        }
    }
    std::erase_if(asked, [&](auto const& key) { return is_ignored(key, options); });
    return asked.empty() ? "" : *asked.begin();
}

/// The exit status, and the words that the answer starts with.
std::pair<int, std::string> outcome_of(std::vector<finding> const& findings,
                                       gate_options const& options) {
    auto const any = [&](auto test) { return std::ranges::any_of(findings, test); };
    if (any(has_regressed)) return {exit_regressed, "FAILED"};
    if (any([](finding const& row) { return has_moved(row) && row.direction_is_guessed; }))
        return {exit_regressed, "FAILED, as a key has changed and may be worse"};
    // Equal counts say nothing of the times that were to be compared.
    bool const counts_suffice =
        !any([](finding const& row) { return row.matters_as == role::main && !row.is_count; });
    bool const is_any_judged = any([&](finding const& row) {
        return row.outcome == verdict::fixed || (row.judged && (counts_suffice || !is_equal(row)));
    });
    bool const is_worrying = any(&finding::is_worrying);
    if (!is_any_judged && !is_worrying) return {exit_unusable, "Nothing could be compared"};
    if (auto const key = unjudged_key(findings, options); !key.empty() && !is_worrying)
        return {exit_unusable, (options.keys.empty() ? "ERROR, as " : "ERROR, as --key ") + key +
                                   " could not be judged for any experiment"};
    if (options.strict && any([](finding const& row) {
            return row.outcome == verdict::unsure || row.outcome == verdict::not_comparable ||
                   row.outcome == verdict::missing;
        }))
        return {exit_regressed,
                "FAILED, as --strict allows nothing unsure, missing or not comparable"};
    if (is_worrying)
        return {exit_inconclusive, "INCONCLUSIVE, as a large regression is not ruled out"};
    bool const has_doubt = any([](finding const& row) { return row.outcome == verdict::unsure; });
    return {exit_passed, has_doubt ? "No large regression was found" : "No regression was found"};
}

} // namespace

std::string literal_pattern(std::string const& id) {
    std::string pattern;
    for (char const c : id) {
        if (std::string_view{"\\^$.|?*+()[]{}"}.find(c) != std::string_view::npos) pattern += '\\';
        pattern += c;
    }
    return pattern;
}

answer conclude(std::vector<finding> findings, std::vector<result_pair> const& pairs, remarks said,
                remedy const& next, gate_options const& options) {
    auto const others = ranges::stable_partition(findings, has_regressed);
    ranges::stable_partition(others, findings.end(), &finding::is_worrying);
    answer reply;
    add_tables(reply, findings, options);
    add_own_warnings(said, pairs);
    for (auto const& pair : pairs) add_differences(said, pair);
    auto const [exit_status, words] = outcome_of(findings, options);
    reply.exit_status = exit_status;
    reply.headline =
        words + ": " + tally_of(findings) +
        (said.warnings.empty() ? "" : ", with " + count_of(said.warnings.size(), "warning")) + '.';
    reply.notes = said.lines();
    for (auto const& row : findings) {
        if ((has_regressed(row) || (row.is_worrying && !row.judged)) && !row.advice.empty() &&
            std::ranges::count(reply.notes, row.advice) == 0)
            reply.notes.push_back(row.advice);
    }
    if (exit_status == exit_passed || exit_status == exit_inconclusive)
        std::ranges::move(coverage_of(findings, pairs, options), std::back_inserter(reply.notes));
    if (reply.notes.empty() && reply.tables.back().size() == 0) reply.fold_title.clear();
    if (exit_status != exit_inconclusive) return reply;
    bool const is_unsure = std::ranges::any_of(findings, [](finding const& row) {
        return row.is_worrying && row.judged && !row.is_exact;
    });
    auto const [advice, command] =
        is_unsure
            ? next
            : remedy{"mend what the rows' notes name, measure again, and give", options.command};
    reply.last_word = "To settle it, " + advice + ':';
    reply.command = command_text(command);
    return reply;
}

} // namespace runsheet::detail::analyzer
