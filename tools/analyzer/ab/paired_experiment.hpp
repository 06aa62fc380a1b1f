#pragma once
// What `runsheet ab` has learned of one experiment, pair by pair.
#include "judge/causes.hpp"
#include "judge/counts.hpp"
#include "judge/judge.hpp"
#include "judge/pairing.hpp"
#include "judge/timings.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// One experiment under both programs. A process counts as one value. Its samples share its memory
/// layout and its moment, so their spread says little of the next process.
class paired_experiment {
public:
    /// `first` chose the keys and the length of a sample, and adds no timing.
    paired_experiment(result_pair const& first, gate_options const& options)
        : id_{first.id()}, options_{&options} {
        if (auto const stopped = verdict_without_numbers(first, options)) {
            stopped_ = stopped;
            return;
        }
        result_pair pair = keep(*first.before, *first.after);
        pair.qualifier = first.qualifier;
        auto const counted = counts();
        for (auto& row : compare_timings(pair, {pair.before}, {pair.after}, options, counted)) {
            // A figure that is null or incomplete in this pair may be whole in the next.
            bool const open = key_for(*pair.before, row.key) != nullptr &&
                              key_for(*pair.after, row.key) != nullptr;
            timing added{.shown = row, .open = open};
            if (!row.measured) added.worst_miss = row;
            if (open) added.clear();
            timings_.push_back(std::move(added));
        }
        has_unsettled_count_ = std::ranges::any_of(counted, [](finding const& row) {
            return !row.is_counted_apart && (row.measured || !row.old_value || !row.new_value);
        });
    }

    [[nodiscard]] std::string const& id() const { return id_; }
    [[nodiscard]] result const& first_old() const { return before_.front(); }

    /// `--key` has named a figure of a counting pass that is no count, such as a peak.
    [[nodiscard]] bool needs_counting_pass() const {
        return std::ranges::any_of(timings_, [&](timing const& at) {
            metric const* const key = first_old().find(at.shown.key);
            return key != nullptr && key->is_counted_apart();
        });
    }

    /// How many timings are not yet sure. Counts that vary, or that the first pair lacked,
    /// stand for one more, up to the first look.
    [[nodiscard]] std::size_t open() const {
        if (stopped_) return 0;
        return static_cast<std::size_t>(std::ranges::count(timings_, true, &timing::open)) +
               (has_unsettled_count_ && before_.size() <= first_look ? 1U : 0U);
    }

    /// `risk` is each timing's, over all the looks at it.
    void add(result before, result after, double risk) {
        if (before.how != status::ok) {
            // What fails on both sides now and then is no news.
            old_has_failed_ = true;
            return miss({id_, verdict::not_comparable, "old: " + cause_of(before)});
        }
        if (auto stopped = verdict_without_numbers({&before, &after}, *options_)) {
            if (stopped->outcome == verdict::newly_failing && old_has_failed_)
                return miss({id_, verdict::not_comparable, "new: " + stopped->note});
            stopped_ = std::move(stopped);
            return;
        }
        result_pair const pair = keep(std::move(before), std::move(after));
        for (auto& at : timings_) {
            if (!at.open) continue;
            finding now = compare_levels(pair, at.shown.key, options_->directions);
            now.id = id_;
            if (!now.measured) {
                if (!at.has_failed()) at.worst_miss = now;
                if (++at.misses >= most_misses + at.pairs()) at.give_up();
                continue;
            }
            if (at.pairs() == 0) {
                at.shown = std::move(now);
                at.clear();
            }
            at.before.push_back(pair.before);
            at.after.push_back(pair.after);
            if (at.pairs() >= at.next_look) look(at, risk);
        }
    }

    /// Takes a last look at what is still open.
    std::vector<finding> finish(double risk) {
        std::vector<finding> found;
        if (stopped_) found.push_back(*stopped_);
        if (before_.empty()) return found;
        auto counted = counts();
        for (auto& at : timings_) {
            // A count that the first pair lacked was taken for a timing.
            if (std::ranges::count(counted, at.shown.key, &finding::key) != 0) continue;
            if (at.open && at.pairs() == 0 && (!stopped_ || at.has_failed())) at.give_up();
            if (at.open && stopped_) continue;
            if (at.open && at.pairs() > std::max<std::size_t>(at.looked_at, 1)) look(at, risk);
            if (at.open)
                at.shown.note = "out of time after " +
                                (at.looks == 0 ? count_of(at.pairs(), "pair") : at.shown.note);
            find_causes(at.shown, list_of(before_), list_of(after_));
            found.push_back(at.shown);
        }
        auto const varying = std::ranges::count_if(
            counted, [](finding const& row) { return row.measured.has_value(); });
        for (auto& count : counted) {
            if (count.measured) judge(count, risk / static_cast<double>(varying), *options_);
            find_causes(count, list_of(before_), list_of(after_));
            found.push_back(std::move(count));
        }
        return found;
    }

    /// The results that its findings rest on. What only some processes warn of is their own noise,
    /// which the pairs allow for.
    std::vector<result_pair> pairs() {
        for (auto* const side : {&before_, &after_}) {
            std::map<std::string, std::size_t> counts;
            for (auto const& process : *side) {
                for (auto const& said : process.warnings) ++counts[said.text];
            }
            for (auto& process : *side) {
                std::erase_if(process.warnings, [&](warning const& said) {
                    return said.kind == warning_kind::noise || counts[said.text] * 2 < side->size();
                });
            }
        }
        std::vector<result_pair> all;
        all.reserve(before_.size());
        for (std::size_t i = 0; i < before_.size(); ++i) all.push_back({&before_[i], &after_[i]});
        return all;
    }

private:
    /// Pairs that gave no ratio may outnumber those that did by fewer than this.
    static constexpr std::size_t most_misses = 3;
    static constexpr std::size_t first_look = 7;

    struct timing {
        finding shown;
        bool open;
        result_list before{}; ///< Of the pairs that measured it, as is `after`.
        result_list after{};
        std::size_t next_look = first_look;
        std::size_t looked_at = 0;
        std::size_t misses = 0;
        std::optional<finding> worst_miss{}; ///< Why a pair gave no ratio.
        double looks = 0;

        [[nodiscard]] std::size_t pairs() const { return before.size(); }

        [[nodiscard]] bool has_failed() const {
            return worst_miss && worst_miss->outcome == verdict::newly_failing;
        }

        /// Settles for why pairs gave no ratio, if any did not.
        void give_up() {
            if (!worst_miss) return;
            shown = *worst_miss;
            open = false;
        }

        /// Forgets what an earlier look found.
        void clear() {
            shown.outcome = verdict::unsure;
            shown.note.clear();
            shown.old_value = shown.new_value = std::nullopt;
            shown.measured.reset();
            shown.bounds.reset();
        }
    };

    result_pair keep(result before, result after) {
        share_traits({&before, &after});
        return {&before_.emplace_back(std::move(before)), &after_.emplace_back(std::move(after))};
    }

    void miss(finding why) {
        if (++misses_ + 1 >= most_misses + before_.size()) stopped_ = std::move(why);
    }

    [[nodiscard]] std::vector<finding> counts() const {
        return compare_counts(id_, list_of(before_), list_of(after_), *options_);
    }

    // Looking again and again would find a change in any noise, so the looks share the risk. Their
    // shares, 4 / ((k + 3)(k + 4)) for the k-th, add up to 1.
    void look(timing& at, double risk) const {
        ++at.looks;
        at.looked_at = at.pairs();
        at.next_look = at.looked_at * 3 / 2;
        at.clear();
        finding& shown = at.shown;
        shown.measured = evidence_of(level_over(at.before, shown.key),
                                     level_over(at.after, shown.key), pairing::by_position);
        shown.note = count_of(at.pairs(), "pair");
        judge(shown, risk * 4 / ((at.looks + 3) * (at.looks + 4)), *options_);
        at.open = shown.outcome == verdict::unsure;
    }

    std::string id_;
    gate_options const* options_;
    std::optional<finding> stopped_;
    std::size_t misses_ = 0;
    bool old_has_failed_ = false;
    bool has_unsettled_count_ = false;
    std::deque<result> before_;
    std::deque<result> after_;
    std::vector<timing> timings_;
};

} // namespace runsheet::detail::analyzer
