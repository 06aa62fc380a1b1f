#pragma once
// Runs two programs, pair after pair, until it is sure of each experiment or out of time.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"
#include "judge/remarks.hpp"
#include "pairs/line_up.hpp"
#include "pairs/pair_source.hpp"
#include "pairs/paired_experiment.hpp"

#include <runsheet/posix/work_folder.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <array>
#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The flags that `ab` and `bisect` share, but for those of building.
struct duel_options {
    word_list arguments{}; ///< For both programs.
    id_patterns wanted{};
    std::string output_dirname{};
    double time_budget = 300;
    bool are_commands = false;
    bool one_at_a_time = false;
    gate_options gate{};
};

/// What a duel is to find out. By default that is a verdict on everything.
struct duel_aim {
    std::optional<std::string> only_id{};
    open_test is_open{};
    /// Whether to look at the code behind a time that has moved. By default it does.
    open_test needs_look{};
};

/// The caller catches `interrupts`. One ends the duel with the findings so far.
class duel {
public:
    std::vector<finding> findings;
    std::vector<result_pair> pairs; ///< That they rest on. Valid while this is.
    remarks said;

    /// Throws `unusable_program`, or `interrupted` if that comes before anything is known.
    duel(std::array<program_line, 2> const& programs, duel_options const& options,
         duel_aim aim = {});

    [[nodiscard]] double spent() const;

private:
    /// One experiment. It has no `heard` before its first pair.
    struct bout {
        result_pair named;
        pair_source source;
        std::optional<paired_experiment> heard{};
        std::vector<finding> findings{};

        [[nodiscard]] bool is_open() const { return !heard || heard->is_open(); }
    };

    void begin(bout& one);
    void take_pairs();
    void finish(bout& one);
    void explain(bout& one, std::chrono::duration<double> limit);
    void explain_all();
    void say_how();
    [[nodiscard]] bool is_surveyed_by_running() const;
    [[nodiscard]] double risk() const;
    [[nodiscard]] std::size_t open() const;
    void show(std::string const& text);

    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    duel_options const* options_;
    duel_aim aim_;
    work_folder folder_;
    std::array<surveyed_side, 2> sides_;
    pair_rules rules_;
    std::deque<bout> bouts_;
    status_line status_;
};

} // namespace runsheet::detail::analyzer
