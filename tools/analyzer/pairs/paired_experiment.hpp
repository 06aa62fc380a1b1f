#pragma once
// What `runsheet ab` has learned of one experiment, pair by pair, and whether it needs more.
#include "judge/examine.hpp"
#include "judge/hearing.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Whether a finding needs more pairs.
using open_test = std::function<bool(finding const&)>;

/// One experiment under both programs. Each pair of processes is one draw.
class paired_experiment {
public:
    /// The first look is after so many good pairs. Without an `is_open`, a finding needs pairs
    /// until it is sure, and then stays as it is.
    paired_experiment(result_pair const& first, gate_options const& options, std::size_t first_look,
                      open_test is_open)
        : named_{.qualifier = first.qualifier, .is_ambiguous = first.is_ambiguous},
          options_{&options}, given_test_{std::move(is_open)}, next_look_{first_look} {
        if (first.before != nullptr) before_.push_back(*first.before);
        if (first.after != nullptr) after_.push_back(*first.after);
        hearing const heard = hear();
        tests_ = std::max<std::size_t>(heard.tests(), 1);
        is_open_ = std::ranges::any_of(heard.findings, [](finding const& row) {
            // The old program may have failed only this once, and a null may not come again.
            if (row.key.empty())
                return row.outcome == verdict::fixed || row.outcome == verdict::still_failing;
            return !row.is_counted_apart && !row.is_exact && row.matters_as != role::backstop;
        });
    }

    [[nodiscard]] bool is_open() const { return is_open_; }
    /// How many of its findings noise could make a false alarm.
    [[nodiscard]] std::size_t tests() const { return tests_; }

    /// Forgets all but so many of the first pairs. The looks that it has taken have still had their
    /// risk.
    void start_anew(std::size_t kept) {
        before_.resize(kept);
        after_.resize(kept);
        settled_.clear();
        looked_at_ = 0;
    }

    /// `risk` is each finding's, over all the looks at it.
    void add(result before, result after, double risk) {
        before_.push_back(std::move(before));
        after_.push_back(std::move(after));
        auto const has_failed = [](result const& process) { return is_failure(process.how); };
        bool const fails_newly =
            has_failed(after_.back()) && std::ranges::none_of(before_, has_failed);
        if (fails_newly || before_.size() >= 2 * good_pairs() + most_misses) {
            is_open_ = false;
        } else if (good_pairs() >= next_look_) {
            look(risk);
        }
    }

    /// Takes a last look at what has come since the one before.
    std::vector<finding> finish(double risk) {
        if (bool const was_open = is_open_; looked_at_ != before_.size() + after_.size()) {
            look(risk);
            is_open_ = is_open_ && was_open;
        }
        return findings_;
    }

    /// The first result of each side that is ok. Null where there is none.
    [[nodiscard]] std::array<result*, 2> first_good() {
        auto const first_in = [](std::deque<result>& side) {
            auto const found = std::ranges::find(side, status::ok, &result::how);
            return found != side.end() ? &*found : nullptr;
        };
        return {first_in(before_), first_in(after_)};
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
                    return counts[said.text] * 2 < side->size();
                });
            }
        }
        std::vector<result_pair> all;
        for (std::size_t i = 0; i < std::min(before_.size(), after_.size()); ++i)
            all.push_back({&before_[i], &after_[i]});
        return all;
    }

private:
    /// Pairs in which a side failed may outnumber the others by fewer than this.
    static constexpr std::size_t most_misses = 3;

    [[nodiscard]] std::size_t good_pairs() const {
        std::size_t count = 0;
        for (std::size_t i = 0; i < before_.size(); ++i)
            count += before_[i].how == status::ok && after_[i].how == status::ok ? 1U : 0U;
        return count;
    }

    hearing hear() {
        std::vector<result*> before, after;
        for (auto& process : before_) before.push_back(&process);
        for (auto& process : after_) after.push_back(&process);
        return {named_, before, after, *options_, taken::in_turns};
    }

    /// A figure that nobody asked for gets more pairs only while it may be much worse, and
    /// no pair settles a doubt about rounding.
    [[nodiscard]] bool needs_pairs(finding const& row) const {
        if (given_test_) return given_test_(row);
        return row.outcome == verdict::unsure && !row.is_counted_apart &&
               row.judged->why != doubt::rounding &&
               (row.matters_as == role::main || row.is_worrying || options_->strict);
    }

    // Looking again and again would find a change in any noise, so the looks share the risk. Their
    // shares, 4 / ((k + 3)(k + 4)) for the k-th, add up to 1.
    void look(double risk) {
        ++looks_;
        looked_at_ = before_.size() + after_.size();
        next_look_ = next_look_ * 3 / 2;
        hearing heard = hear();
        heard.decide_all(risk * 4 / ((looks_ + 3) * (looks_ + 4)));
        findings_ = std::move(heard.findings);
        for (auto& row : findings_) {
            if (!row.judged || row.is_exact || row.is_counted_apart) continue;
            if (auto const pairs = row.judged->middle.pairs; pairs != 0)
                row.note = count_of(pairs, "pair") + (row.note.empty() ? "" : "; ") + row.note;
            if (row.outcome != verdict::unsure && !given_test_) settled_.try_emplace(row.key, row);
            if (auto const known = settled_.find(row.key); known != settled_.end())
                row = known->second;
        }
        is_open_ =
            std::ranges::any_of(findings_, [&](finding const& row) { return needs_pairs(row); });
    }

    result_pair named_;
    gate_options const* options_;
    open_test given_test_;
    std::size_t next_look_; ///< In good pairs.
    std::deque<result> before_;
    std::deque<result> after_;
    std::vector<finding> findings_;          ///< Of the last look.
    std::map<std::string, finding> settled_; ///< By key, as the first look that was sure had it.
    std::size_t tests_ = 1;

    std::size_t looked_at_ = 0; ///< In processes.
    double looks_ = 0;
    bool is_open_ = false;
};

} // namespace runsheet::detail::analyzer
