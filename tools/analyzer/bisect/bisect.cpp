#include "bisect/bisect.hpp"

#include "bisect/quarry.hpp"
#include "judge/gate.hpp"
#include "output/rows.hpp"

#include <runsheet/posix/interrupts.hpp>
#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// A commit that has less of the change than this shares it with others.
constexpr double lions_share = 0.7;

/// One comparison of a bisection.
struct step_row {
    std::string commit, subject, against;
    amount ratio, ratio_low, ratio_high;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(step_row, (),
                      (commit, subject, against, ratio, ratio_low, ratio_high, verdict, note))

/// Such as `+5.1% (+4.6% to +5.5%)`, or `0 to 2`.
std::string size_text(finding const& row) {
    auto const ratio = ratio_of(row);
    if (!ratio)
        return scaled(row.old_value.value_or(0), row.unit) + " to " +
               scaled(row.new_value.value_or(0), row.unit);
    auto const bounds = bounds_of(row);
    return change_text(*ratio) + (bounds ? " (" + change_text(std::exp(bounds->low)) + " to " +
                                               change_text(std::exp(bounds->high)) + ')'
                                         : "");
}

class bisection {
public:
    bisection(repository const& source, builder& maker, duel_options options)
        : source_{&source}, maker_{&maker}, options_{std::move(options)} {}

    answer run(std::string const& good, std::string const& bad) {
        reply_.exit_status = exit_inconclusive;
        try {
            if (!hunt(good, bad)) {
                reply_.headline =
                    concat({"No regression was found from ", revision{good}.name(), " to ",
                            revision{bad}.name(), ", so there is none to look for."});
                reply_.notes.emplace_back(
                    "runsheet ab shows each verdict, and --min-change lowers the bar.");
            }
        } catch (interrupted const&) {
            if (rows_.size() == 0) throw;
            reply_.headline = "Interrupted. The rows say what is known so far.";
        }
        reply_.tables.push_back(std::move(rows_));
        return std::move(reply_);
    }

private:
    [[nodiscard]] word_list ask(word_list const& arguments) const {
        return split_at('\n', git(source_->top, arguments));
    }

    [[nodiscard]] std::string titled(std::string const& commit) const {
        return revision{commit}.name() + ' ' + json_of(source_->subject_of(commit));
    }

    [[nodiscard]] quarry const& hunted() const { return *quarry_; } // NOLINT(*-optional-access)

    /// The old side stays built, as it is the same for most steps.
    std::vector<finding> compare(std::string const& before, std::string const& after,
                                 duel_aim aim) {
        built_revision const newer = maker_->build({after});
        if (!older_ || older_commit_ != before) {
            older_.reset();
            older_.emplace(maker_->build({older_commit_ = before}));
        }
        duel fought{{older_->program, newer.program}, options_, std::move(aim)};
        if (interrupts::received() != 0) throw interrupted{};
        return std::move(fought.findings);
    }

    void add_row(std::string const& commit, std::string const& against, finding const& row,
                 std::string const& verdict) {
        auto const bounds = bounds_of(row);
        auto const ratio = [](std::optional<double> value) {
            return amount{value, {}, notation::ratio};
        };
        rows_.add(entries_of(
            step_row{revision{commit}.name(),
                     source_->subject_of(commit),
                     revision{against}.name(),
                     ratio(ratio_of(row)),
                     ratio(bounds ? std::optional{std::exp(bounds->low)} : std::nullopt),
                     ratio(bounds ? std::optional{std::exp(bounds->high)} : std::nullopt),
                     verdict,
                     {row.note}}));
        if (isatty(STDERR_FILENO) != 0) remark(titled(commit) + " is " + verdict);
    }

    /// False if there is no regression to look for. A later hunt keeps to the first one's
    /// experiment.
    bool hunt(std::string const& good, std::string const& bad) {
        auto const findings =
            compare(good, bad, {quarry_ ? std::optional{hunted().whole().id} : std::nullopt});
        finding const* const worst = quarry::worst_of(findings);
        if (worst == nullptr) return false;
        std::set<std::string> others;
        for (auto const& row : findings) {
            if (has_regressed(row) && row.id != worst->id) others.insert(row.id);
        }
        if (!others.empty())
            reply_.notes.push_back("These regressed too, and --filter follows one of them: " +
                                   first_few(others) + '.');
        quarry_.emplace(*worst);
        // Every step is held against its size, so that is measured closely.
        options_.gate.risk = std::min(options_.gate.risk, 0.02);
        options_.gate.min_change =
            std::min(options_.gate.min_change, std::abs(ratio_of(*worst).value_or(2) - 1) / 2);
        if (!worst->is_exact && !hunted().is_failure()) {
            auto const again = compare(
                good, bad,
                {worst->id, hunted().until_clear_of(0.8), [](finding const&) { return false; }});
            if (finding const* const row = hunted().row_among(again);
                row != nullptr && has_regressed(*row))
                quarry_.emplace(*row);
        }
        add_row(bad, good, hunted().whole(), "bad");
        search(good, bad);
        return true;
    }

    /// Empty, with a row that says why, for a commit that cannot be judged.
    std::optional<finding> measure(std::string const& before, std::string const& commit,
                                   double line) {
        auto const is_suspect = [&](finding const& row) {
            return hunted().share_in(row).centre > 0.5;
        };
        std::string why;
        try {
            auto const findings = compare(
                before, commit, {hunted().whole().id, hunted().until_clear_of(line), is_suspect});
            if (finding const* const row = hunted().row_among(findings)) return *row;
            why = findings.empty()
                      ? "it lacks the experiment"
                      : verdict_name(findings.front().outcome) + ' ' + findings.front().note;
        } catch (build_failure const&) {
            why = "it does not build";
        } catch (git_error const& error) {
            why = error.what();
        } catch (unusable_program const& error) {
            why = error.what();
        }
        add_row(commit, before, {.id = {}, .note = why.substr(0, why.find('\n'))}, "skipped");
        return std::nullopt;
    }

    /// Along the first parents, for where the change passes half its size.
    void search(std::string const& good, std::string const& bad) {
        word_list chain = ask({"rev-list", "--first-parent", "--reverse", good + ".." + bad});
        // Where the good commit is on a branch, the first parents before its merge lack it.
        word_list const later = ask({"rev-list", "--ancestry-path", good + ".." + bad});
        std::set<std::string> const descend{later.begin(), later.end()};
        std::erase_if(chain, [&](std::string const& commit) { return !descend.contains(commit); });
        chain.insert(chain.begin(), good);
        std::size_t low = 0, high = chain.size() - 1;
        std::set<std::size_t> skipped;
        for (;;) {
            std::size_t next = low;
            for (std::size_t at = low + 1; at < high; ++at) {
                auto const off_centre = [&](std::size_t place) {
                    return std::max(place - low, high - place);
                };
                if (!skipped.contains(at) && off_centre(at) < off_centre(next)) next = at;
            }
            if (next == low) break;
            auto const row = measure(good, chain[next], 0.5);
            if (!row) {
                skipped.insert(next);
                continue;
            }
            bool const is_bad = hunted().share_in(*row).centre > 0.5;
            bool const is_sure = !hunted().until_clear_of(0.5)(*row);
            add_row(chain[next], good, *row,
                    concat({is_sure ? "" : "maybe ", is_bad ? "bad" : "good"}));
            (is_bad ? high : low) = next;
        }
        auto const own = measure(chain[low], chain[high], lions_share);
        // That step was no part of the change, which then lies to one side, and has another size.
        if (own && own->is_of_layout &&
            ((low != 0 && hunt(good, chain[low])) ||
             (chain[high] != bad && hunt(chain[high], bad))))
            return;
        name_culprit(chain[low], chain[high], high - low, own);
    }

    /// `count` commits lead from the one to the other, and all between them were skipped.
    void name_culprit(std::string const& before, std::string const& after, std::size_t count,
                      std::optional<finding> const& own) {
        finding const& whole = hunted().whole();
        std::string const subject = whole.id + (whole.key.empty() ? "" : ' ' + whole.key);
        if (!own) {
            reply_.headline = concat({"INCONCLUSIVE: the search ended at ", titled(after),
                                      ", which could not be judged a second time."});
            return;
        }
        std::string const change =
            hunted().is_failure() ? subject + " fail" : subject + " change by " + size_text(*own);
        bool const has_most = hunted().share_in(*own).centre >= lions_share;
        if (has_most && count == 1 && search_merged(before, after)) return;
        add_row(after, before, *own, has_most && count == 1 ? "culprit" : "suspect");
        if (!has_most) {
            reply_.headline = concat({"SPREAD over several commits: ", subject, " changed by ",
                                      size_text(whole), " in all. It passed half of that at ",
                                      titled(after), ", whose own part is ", size_text(*own), "."});
        } else if (count > 1) {
            reply_.headline = concat({"INCONCLUSIVE: one of the ", count, " commits after ",
                                      revision{before}.name(), ", up to ", titled(after), ", made ",
                                      change, ". Those between could not be judged."});
        } else {
            reply_.headline = concat({"FOUND: ", titled(after), " made ", change, "."});
            reply_.exit_status = exit_passed;
        }
        if (has_most && !own->note.empty())
            reply_.notes.insert(reply_.notes.begin(), "That commit: " + own->note + '.');
    }

    /// Goes on in the branch that `commit` merged, if that has the change by itself.
    bool search_merged(std::string const& before, std::string const& commit) {
        word_list const parents = ask({"rev-parse", commit + "^@"});
        if (parents.size() != 2) return false;
        // A history that was merged in whole has no commit in common.
        word_list const own =
            ask({"rev-list", "--first-parent", "--reverse", before + ".." + parents[1]});
        word_list const forks = own.empty() ? own : ask({"rev-parse", own.front() + "^@"});
        auto const row =
            forks.empty() ? std::nullopt : measure(forks.front(), parents[1], lions_share);
        if (!row || hunted().share_in(*row).centre < lions_share) return false;
        add_row(parents[1], forks.front(), *row, "bad");
        reply_.notes.push_back("It came in with the merge " + titled(commit) + '.');
        search(forks.front(), parents[1]);
        return true;
    }

    repository const* source_;
    builder* maker_;
    duel_options options_;
    std::optional<quarry> quarry_;
    std::optional<built_revision> older_;
    std::string older_commit_;
    table rows_;
    answer reply_;
};

} // namespace

answer run_bisect(std::string const& good, std::string const& bad, duel_options const& options,
                  build_options const& build) {
    interrupts const catching;
    repository const source;
    revision const oldest = source.named(good), newest = source.named(bad);
    if (oldest.commit == newest.commit ||
        !git(source.top, {"rev-list", "--max-count=1", newest.commit + ".." + oldest.commit})
             .empty())
        throw std::invalid_argument{good + " must be an ancestor of " + bad +
                                    ", and another commit"};
    builder maker{source, build, oldest, newest};
    return bisection{source, maker, options}.run(oldest.commit, newest.commit);
}

} // namespace runsheet::detail::analyzer
