#include "ab/ab.hpp"

#include "ab/ab_program.hpp"
#include "ab/paired_experiment.hpp"
#include "judge/gate.hpp"
#include "judge/keys.hpp"

#include <runsheet/posix/interrupts.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/terminal/scaled.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <iterator>
#include <random>
#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// One invocation of `ab`.
class ab_run {
public:
    explicit ab_run(ab_options const& options)
        : options_{&options}, folder_{"ab", options.output_dirname},
          before_{options.old_program, options.arguments, folder_.path(), "old"},
          after_{options.new_program, options.arguments, folder_.path(), "new"} {
        for (std::string const flag :
             {"--output-dirname", "--output-basename", "--run-id", "--list", "--dry-run",
              "--total-partitions", "--partition-id", "--retry-failed", "--help"}) {
            if (given(flag))
                throw std::invalid_argument{"ab cannot pass " + flag + " on to the programs"};
        }
    }

    answer run() {
        auto const before = before_.run(sampling(2));
        auto const after = after_.run(sampling(2));
        for (auto* const side : {&before_, &after_}) {
            side->stop_filtering();
            side->stop_counting();
        }
        gate_options const& gate = options_->gate;
        result_list both = list_of(before);
        std::ranges::copy(list_of(after), std::back_inserter(both));
        require_keys(both, gate);
        std::size_t tests = 0;
        for (auto const& pair : pair_up(list_of(before), list_of(after)))
            tests += experiments_.emplace_back(pair, gate).tests();
        double const risk = gate.risk / static_cast<double>(std::max<std::size_t>(tests, 1));

        // With the first, that makes three pairs at least.
        for (std::size_t round = 0; open() != 0 && (round < 2 || !out_of_time()); ++round) {
            show("round " + std::to_string(round + 1) + ", " +
                 std::to_string(experiments_.size() - open()) + " of " +
                 std::to_string(experiments_.size()) + " experiments are sure");
            for (auto& experiment : experiments_) {
                if (experiment.is_open() && (round < 2 || !out_of_time()))
                    add_pair(experiment, risk);
            }
        }
        status_.clear();

        std::vector<finding> findings;
        std::vector<result_pair> used;
        for (auto& experiment : experiments_) {
            std::ranges::move(experiment.finish(risk), std::back_inserter(findings));
            std::ranges::move(experiment.pairs(), std::back_inserter(used));
        }
        remarks said;
        if (!options_->output_dirname.empty())
            said.notes.push_back(
                "Every result is in " + folder_.path() +
                ", under old and new; runsheet compare --all-runs reads those two.");
        if (open() != 0)
            said.notes.push_back("Time ran out after " + scaled(spent(), "s") + ", with " +
                                 count_of(open(), "experiment") + " not settled.");
        return conclude(std::move(findings), used, std::move(said), more_time(), gate);
    }

private:
    using clock = std::chrono::steady_clock;

    [[nodiscard]] bool given(std::string const& flag) const {
        return std::ranges::any_of(options_->arguments, [&](std::string const& text) {
            return text == flag || text.starts_with(flag + '=');
        });
    }

    [[nodiscard]] std::vector<std::string> sampling(long samples) const {
        if (given("--repeat")) return {};
        if (!given("--time-budget")) return {"--repeat", std::to_string(samples)};
        if (given("--processes")) return {};
        return {"--processes", "1"};
    }

    /// Of a flag that is given twice, the last counts.
    [[nodiscard]] remedy more_time() const {
        auto words = options_->gate.command;
        words.insert(std::ranges::find(words, "--"),
                     {"--time-budget", json_of(std::ceil(std::max(4 * spent(), 60.0)))});
        return {"give it more time", words};
    }

    [[nodiscard]] double spent() const {
        return std::chrono::duration<double>{clock::now() - began_}.count();
    }
    [[nodiscard]] bool out_of_time() const { return spent() >= options_->time_budget; }

    [[nodiscard]] std::size_t open() const {
        return static_cast<std::size_t>(
            std::ranges::count_if(experiments_, &paired_experiment::is_open));
    }

    void show(std::string const& text) {
        if (status_.due())
            status_.show("runsheet: " + text + ", " + scaled(std::floor(spent()), "") + " s");
    }

    void add_pair(paired_experiment& of, double risk) {
        // A process makes as many calls as a usual round does, and so meets the same stalls. That
        // is 25 samples, and of a slow body as many as fit in 0.2 s.
        metric const* const time = of.first_old().find("total_time_s");
        double const sample = time != nullptr ? summary_of(*time).min.value_or(1) : 1;
        auto flags = sampling(std::lround(std::clamp(0.2 / sample, 2.0, 25.0)));
        flags.insert(flags.end(), {"--filter", '^' + literal_pattern(of.id()) + '$'});
        auto const measure = [&](ab_program& side) {
            auto results = side.run(flags);
            if (results.size() != 1 || results.front().id != of.id())
                throw std::invalid_argument{"a program did not run " + of.id() +
                                            " alone when asked to"};

            return std::move(results.front());
        };
        // A fixed order would let anything periodic on the machine favour one side.
        bool const old_first = std::bernoulli_distribution{}(random_);
        result first = measure(old_first ? before_ : after_);
        result second = measure(old_first ? after_ : before_);
        if (!old_first) std::swap(first, second);
        of.add(std::move(first), std::move(second), risk);
    }

    interrupts catching_;
    ab_options const* options_;

    work_folder folder_;
    ab_program before_;
    ab_program after_;
    std::deque<paired_experiment> experiments_;

    clock::time_point began_ = clock::now();
    std::mt19937 random_{std::random_device{}()};
    status_line status_;
};

} // namespace

answer run_ab(ab_options const& options) { return ab_run{options}.run(); }

} // namespace runsheet::detail::analyzer
