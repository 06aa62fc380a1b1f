#pragma once
// The old program or the new one, of whatever kind: how to list its experiments and run one.
#include "model/result.hpp"
#include "pairs/program_line.hpp"

#include <runsheet/posix/child.hpp>
#include <runsheet/turns/request.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

using word_list = std::vector<std::string>;

/// A program could not even say what its experiments are.
struct unusable_program : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// What a contender of any kind is given.
struct entrant {
    program_line line;
    word_list arguments;
    std::string side;   ///< `old` or `new`.
    std::string folder; ///< Each process gets one in it.
};

/// How to run an experiment under Callgrind, so that its `dump` has one run of the body's loop.
struct trace_plan {
    word_list callgrind_flags;
    word_list arguments;
    int dump = 0;       ///< Its number; or -1 for the last; or 0 for whole processes.
    std::string root{}; ///< How a symbol starts that is in each of the body's chains of calls.
    word_list environment{};
};

class contender {
public:
    explicit contender(entrant given) : given_{std::move(given)} {}
    contender(contender const&) = delete;
    contender& operator=(contender const&) = delete;
    virtual ~contender() = default;

    /// A result for each experiment. Unless it `surveys_by_running`, they have only their names.
    virtual std::vector<result> survey(std::string const& folder) = 0;
    [[nodiscard]] virtual bool surveys_by_running() const { return false; }

    [[nodiscard]] virtual bool takes_turns() const { return false; }
    /// Whether a copy of this process, which ran alone, could share a CPU with the other side.
    [[nodiscard]] virtual bool may_have_company(child_result const& /*alone*/,
                                                result const& /*measured*/) const {
        return true;
    }

    /// Measures the experiment `which` once, into `folder`.
    [[nodiscard]] virtual child_command command_for(result const& which, round_request const& asked,
                                                    std::string const& folder) const = 0;

    /// What that process gave. One that gave nothing has failed.
    [[nodiscard]] virtual result result_of(child_result const& child, result const& which,
                                           std::string const& folder) const;

    /// Empty if Callgrind could tell nothing of it.
    [[nodiscard]] virtual std::optional<trace_plan> trace_for(result const& /*measured*/,
                                                              std::string const& /*folder*/) const {
        return std::nullopt;
    }

    /// Makes an empty one.
    std::string next_folder();

    [[nodiscard]] program_line const& line() const { return given_.line; }

protected:
    /// With the user's arguments between those that they may override and those that they may not.
    [[nodiscard]] word_list around_arguments(word_list before, word_list const& after) const;
    [[nodiscard]] bool is_given(std::string const& flag) const;
    /// Throws if one of them is among the user's arguments.
    void refuse(std::initializer_list<char const*> flags) const;
    /// Runs `command` and reads `folder`. Throws `unusable_program` if that has no results.
    [[nodiscard]] std::vector<result> surveyed_by(child_command command, std::string const& folder,
                                                  std::string const& advice = {}) const;

    entrant given_;

private:
    std::size_t runs_ = 0;
};

/// The name of a process's file of results, in other tools' formats and in ours.
inline constexpr char const* json_file = "/results.json";
inline constexpr char const* lines_file = "/results.jsonl";

/// With their tables of costs. Empty if there are none, or they cannot be read.
std::vector<result> results_in(std::string const& folder);

/// Puts `measured` in place of the results in `folder`.
void replace_results(std::string const& folder, result const& measured);

} // namespace runsheet::detail::analyzer
