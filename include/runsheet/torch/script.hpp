#pragma once
// `runsheet-torch --script`: an unmodified script as one timed run, in this interpreter.
#include <runsheet/harness/console.hpp>
#include <runsheet/harness/present.hpp>
#include <runsheet/harness/result_line.hpp>
#include <runsheet/harness/summary.hpp>
#include <runsheet/measure/timed_run.hpp>
#include <runsheet/torch/compile_probe.hpp>
#include <runsheet/torch/models_file.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// A run of one call, which is both the first call and the only sample.
template <class Measurement>
sample_set single_sample(Measurement const& measured) {
    std::vector<reading> readings;
    append_readings(readings, measured, measured.info);
    sample_set set{.keys = {},
                   .passes = {{pass::untraced, {1, 1, measured.info.after_cupti}}},
                   .remarks = measured.info};
    for (std::size_t i = 0; i < readings.size(); ++i) {
        series& key = set.add_key(
            columns<Measurement>[i], pass::untraced,
            i < keys<combined<WallTime, CpuTime>>.size() ? origin::harness : origin::probe_detail);
        key.first_call = readings[i];
        key.add(readings[i]);
        if (auto const reason = measured.info.missing.find(key.describes.key);
            reason != measured.info.missing.end())
            key.why_missing = reason->second;
    }
    return set;
}

inline bool is_clean_exit(py::error_already_set const& error) {
    if (!error.matches(PyExc_SystemExit)) return false;
    py::object const code = error.value().attr("code");
    return code.is_none() || code.equal(py::int_{0});
}

/// Whatever the script raises, `SystemExit` included, passes on once its result is written.
inline void run_script(std::string const& path, py::list const& arguments, options flags,
                       log_fusions verbose) {
    set_program(path, arguments);
    std::string const shown_path = flags.results_path();
    flags.output_dirname = absolute_path(flags.output_dirname);
    flags.in_process = true;
    create_file(flags.results_path(), O_RDWR | O_APPEND); // Fail before the script has begun.

    benchmark_definition const script{
        std::filesystem::path{path}.filename(), {}, build_of<sample_set>()};
    experiment const which{&script, 0, "script/" + script.name, {}};
    attempt_id const attempt{new_run_id(), new_attempt()};
    event_redirection const logging{
        {flags.output_dirname, attempt.run, which.id, attempt.number, "first_call"}};

    pid_t const self = getpid();
    std::optional<py::error_already_set> raised;
    auto const run = [&] {
        try {
            run_program_as("__main__");
        } catch (py::error_already_set& error) {
            raised.emplace(std::move(error));
        }
        // Python would now wait for the script's threads, and they may still compile.
        auto const wait_for_threads = py::getattr(imported("threading"), "_shutdown", py::none{});
        if ((!raised || is_clean_exit(*raised)) && !wait_for_threads.is_none()) wait_for_threads();
    };
    auto const set = single_sample(timed_run(run, dynamo_probe{}, compile_probe{verbose}));

    if (getpid() == self) {
        outcome result;
        if (raised && !is_clean_exit(*raised)) result = {status::error, describe(*raised)};
        result.lost_events = json_of(logging.lost());
        present(set, result);
        if (auto const torch = imported("torch"); !torch.is_none())
            flags.labels.emplace("torch", text_of(torch.attr("__version__")));
        append_result(flags, which.id, result_line("script", which, flags, attempt, "", result));

        summary table;
        result.error.erase(
            std::min(result.error.size(), result.error.find('\n'))); // Python prints the rest.
        table.add(which.id, result);
        py::module_::import("sys").attr("stdout").attr("flush")();
        print(stderr, table.render(terminal_width(STDERR_FILENO), attempt.run, shown_path));
    }
    if (raised) throw std::move(*raised);
}

} // namespace runsheet::detail
#pragma GCC visibility pop
