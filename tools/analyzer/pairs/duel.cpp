#include "pairs/duel.hpp"

#include "judge/causes.hpp"
#include "judge/keys.hpp"
#include "pairs/code_trace.hpp"
#include "pairs/same_code.hpp"
#include "pairs/shared_cpu.hpp"

#include <runsheet/posix/interrupts.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// For the look at the code, of all experiments together.
constexpr std::chrono::seconds time_to_explain{30};

std::array<entrant, 2> entrants(std::array<program_line, 2> const& programs,
                                word_list const& arguments, std::string const& folder) {
    return {entrant{programs[0], arguments, "old", folder + "/old"},
            entrant{programs[1], arguments, "new", folder + "/new"}};
}

/// The row of its time, if that has moved.
finding* moved_time(std::vector<finding>& findings) {
    auto const found = std::ranges::find_if(
        findings, [](finding const& row) { return row.key == wall_key && has_moved(row); });
    return found != findings.end() ? &*found : nullptr;
}

} // namespace

duel::duel(std::array<program_line, 2> const& programs, duel_options const& options, duel_aim aim)
    : options_{&options}, aim_{std::move(aim)}, folder_{"ab", options.output_dirname},
      sides_{line_up(entrants(programs, options.arguments, folder_.path()), options.wanted,
                     options.are_commands)},
      rules_{.programs = {sides_[0].program.get(), sides_[1].program.get()},
             .gate = &options.gate,
             .one_at_a_time = options.one_at_a_time,
             .keeps_files = !options.output_dirname.empty()} {
    for (auto const& named :
         pair_up(list_of(sides_[0].experiments), list_of(sides_[1].experiments))) {
        if (aim_.only_id.value_or(named.id()) == named.id())
            bouts_.push_back({named, {rules_, {named.before, named.after}}});
    }
    try {
        take_pairs();
    } catch (interrupted const&) {
        said.notes.emplace_back("Interrupted, with " + count_of(open(), "experiment") +
                                " not settled.");
    }
    for (auto& one : bouts_) finish(one);
    if (open() != 0 && interrupts::received() == 0)
        said.notes.push_back("Time ran out after " + scaled(spent(), "s") + ", with " +
                             count_of(open(), "experiment") + " not settled.");
    explain_all();
    status_.clear();
    for (auto& one : bouts_) std::ranges::move(one.findings, std::back_inserter(findings));
    // A command takes none of the flags that the advice names.
    for (auto& row : options.are_commands ? std::span{findings} : std::span<finding>{})
        row.advice.clear();
    say_how();
}

double duel::spent() const {
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - began_}.count();
}

std::size_t duel::open() const {
    return static_cast<std::size_t>(std::ranges::count_if(bouts_, &bout::is_open));
}

double duel::risk() const {
    std::size_t tests = 0;
    for (auto const& one : bouts_) tests += one.heard ? one.heard->tests() : 1;
    return options_->gate.risk / static_cast<double>(std::max<std::size_t>(tests, 1));
}

void duel::show(std::string const& text) {
    if (status_.due())
        status_.show("runsheet: " + text + ", " + scaled(std::floor(spent()), "") + " s");
}

bool duel::is_surveyed_by_running() const {
    return std::ranges::all_of(rules_.programs, &contender::surveys_by_running);
}

void duel::begin(bout& one) {
    double const before = spent();
    result_pair first = one.named;
    result_couple taken;
    if (!is_surveyed_by_running()) {
        taken = one.source.next();
        first.before = taken[0] ? &*taken[0] : nullptr;
        first.after = taken[1] ? &*taken[1] : nullptr;
    }
    // Those that take turns for seconds agree so closely that a few will do.
    bool const is_long = one.source.how() == closeness::by_sample && spent() - before > 2;
    one.heard.emplace(first, options_->gate, is_long ? 4 : 8, aim_.is_open);
}

void duel::take_pairs() {
    result_list firsts;
    for (auto& one : bouts_) {
        show("the first pair of " + one.named.id());
        begin(one);
        std::ranges::copy_if(one.heard->first_good(), std::back_inserter(firsts), std::identity{});
    }
    require_keys(firsts, options_->gate);
    double const share = risk();
    // With the first, that makes three pairs at least.
    auto const has_time = [&](std::size_t round) {
        return round <= 3 || spent() < options_->time_budget;
    };
    for (std::size_t round = 2; open() != 0 && has_time(round); ++round) {
        for (auto& one : bouts_) {
            if (!one.heard || !one.heard->is_open() || !has_time(round)) continue;
            show(concat({"pair ", round, ", ", bouts_.size() - open(), " of ", bouts_.size(),
                         " experiments are sure"}));
            auto [before, after] = one.source.next();
            if (!before || !after) continue;
            // A survey ran alone, and has the counting passes.
            if (one.source.has_withdrawn()) one.heard->start_anew(is_surveyed_by_running() ? 1 : 0);
            one.heard->add(*std::move(before), *std::move(after), share);
        }
    }
}

void duel::finish(bout& one) {
    if (!one.heard) {
        one.findings.push_back({.id = one.named.id(), .note = "not measured", .is_worrying = true});
        return;
    }
    one.findings = one.heard->finish(risk());
    std::ranges::move(one.heard->pairs(), std::back_inserter(pairs));
}

/// Regressions come first, and the greatest of them first.
void duel::explain_all() {
    std::multimap<double, bout*, std::greater<>> moved;
    for (auto& one : bouts_) {
        finding const* const row = moved_time(one.findings);
        if (row != nullptr && (!aim_.needs_look || aim_.needs_look(*row)))
            moved.emplace(ratio_of(*row).value_or(1), &one);
    }
    // The answer must not wait much longer for its cause than it did for its verdict.
    double const each = std::max(5.0, 2 * spent());
    double const until = spent() + time_to_explain.count();
    for (auto const& [ratio, one] : moved) {
        if (interrupts::received() != 0 || spent() >= until) return;
        show("looking at the code of " + one->named.id());
        explain(*one, std::chrono::duration<double>{std::min((until - spent()) / 3, each)});
    }
}

void duel::explain(bout& one, std::chrono::duration<double> limit) {
    finding* const row = moved_time(one.findings);
    if (row == nullptr || !row->judged || !one.heard) return;
    auto const [before, after] = one.heard->first_good();
    auto traces = trace_code(rules_.programs, {before, after},
                             one.source.how() != closeness::back_to_back, limit);
    if (!traces) return;
    auto& [older, newer] = *traces;
    // Instructions say nothing of what other threads did.
    bool const computes = std::ranges::all_of(
        std::array{before, after}, [](result const* side) { return only_computes(*side, 0.5); });
    double const change = row->judged->middle.change.centre;
    if (computes && only_moved(older, newer, change)) {
        row->outcome = verdict::unsure;
        row->is_of_layout = true;
        row->is_worrying = change > std::log1p(large_change);
        row->add_note("the same instructions ran, and only their place in memory differs");
        row->advice.clear();
    } else if (before->stacks.empty() &&
               std::log(newer.estimated_cycles / older.estimated_cycles) / change < 0.05) {
        row->add_note("no function's work explains it; it may be a wait, a rare stall or slower "
                      "instructions");
        row->advice.clear();
    } else if (before->stacks.empty() && !older.stacks.empty() && !newer.stacks.empty()) {
        before->stacks = std::move(older.stacks);
        after->stacks = std::move(newer.stacks);
        row->advice.clear();
        find_causes(*row, {before}, {after});
    }
}

void duel::say_how() {
    std::vector<std::string> shared, clashed, unfit;
    for (auto const& one : bouts_) {
        if (one.source.how() == closeness::on_one_cpu) shared.push_back(one.named.id());
        if (one.source.how() != closeness::back_to_back || rules_.one_at_a_time ||
            one.named.before == nullptr || one.named.after == nullptr)
            continue;
        (one.source.has_clashed() ? clashed : unfit).push_back(one.named.id());
    }
    if (!shared.empty())
        said.notes.push_back("Timed by CPU time, side by side on one CPU: " + first_few(shared) +
                             '.');
    if (!clashed.empty())
        said.notes.push_back("Run one after the other, since they could not run together: " +
                             first_few(clashed) + '.');
    if (!unfit.empty())
        said.notes.push_back("Run back to back, and timed with any wait for a CPU, since they may "
                             "do more than compute on one thread: " +
                             first_few(unfit) + '.');
    if (rules_.keeps_files)
        said.notes.push_back("Every result is in " + folder_.path() +
                             ", under old and new; runsheet compare --all-runs reads those two.");
}

} // namespace runsheet::detail::analyzer
