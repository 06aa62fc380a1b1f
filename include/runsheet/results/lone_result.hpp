#pragma once

// A result that is taken outside any run of a suite, in one round and with no resume.

#include <runsheet/record/event_target.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/results/reference.hpp>
#include <runsheet/results/scan.hpp>
#include <runsheet/results/summary.hpp>
#include <runsheet/terminal/console.hpp>

#include <optional>
#include <string>
#include <utility>

namespace runsheet::detail {

class lone_result {
public:
    /// Its folder is absolute, or empty where nothing is written.
    output_options flags;
    result whole;

    /// `named` has the names and nothing else. Throws if the result is to be written and cannot be,
    /// so make it before the work begins.
    lone_result(result named, output_options given, bool writes,
                std::optional<std::string> const& run = {})
        : flags{std::move(given)}, whole{std::move(named)}, shown_path_{flags.results_path()} {
        flags.output_dirname = writes ? absolute_path(flags.output_dirname) : "";
        if (writes) create_file(flags.results_path(), O_RDWR | O_APPEND);
        begin_attempt(whole, run.value_or(new_run_id()),
                      writes ? latest_attempt(flags.results_path()) : 0);
        if (writes) commit_ = current_commit();
    }

    /// For a round that is a single call: call this just before that, and `add_call` just after.
    void await_call() { reference_before_ = time_reference(); }

    void add_call(result round) {
        round.rounds.resize(1);
        round.rounds.front().reference_time_s = (reference_before_ + time_reference()) / 2;
        merge(whole, std::move(round));
    }

    /// For the events of something that is called once.
    [[nodiscard]] event_target target() const {
        return {flags.output_dirname,
                whole.run,
                whole.id,
                attempt_number(whole),
                event_phase::first_call,
                flags.output_basename};
    }

    /// Call it once `whole` has its round. Returns the line, and leaves a result for showing.
    std::string store(build_info const& build, bool isolated) {
        describe_context(whole, build, isolated, flags, commit_);
        if (!flags.output_dirname.empty()) append_result(flags, whole);
        std::string line = to_line(whole);
        whole.labels.clear();
        leave_out_disturbed(whole);
        return line;
    }

    /// For standard error. What failed has printed the rest of its error itself.
    [[nodiscard]] std::string table_with(table_row const& row) {
        whole.error.erase(std::min(whole.error.find('\n'), whole.error.size()));
        summary table{text_width(whole.id), table_width(STDERR_FILENO)};
        std::string const first = table.add(whole, row);
        return concat({first, table.notes(), table.ending(whole.run, shown_path_)});
    }

private:
    std::string shown_path_;
    std::optional<std::string> commit_;
    double reference_before_ = 0;
};

} // namespace runsheet::detail
