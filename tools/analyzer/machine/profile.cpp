#include "machine/profile.hpp"

#include "machine/foreground.hpp"
#include "machine/installed_file.hpp"
#include "machine/process_traces.hpp"

#include "model/costs.hpp"
#include "output/print_answer.hpp"
#include "output/rows.hpp"

#include <runsheet/metrics/times.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/results/lone_result.hpp>
#include <runsheet/results/readings.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>

namespace runsheet::detail::analyzer {
namespace {

std::string time_text(std::optional<std::chrono::nanoseconds> time) {
    return time ? scaled(std::chrono::duration<double>{*time}.count(), "s") : "-";
}

std::string totals_text(command_end const& end, CudaProfile const& gpu) {
    std::string const wall = "The command took " + time_text(end.wall_time);
    if (!gpu.total_cuda_time) return wall + ".\n";
    return wall + ", and " + (gpu.cuda_incomplete == true ? "at least " : "") +
           (gpu.cuda_busy_time ? time_text(gpu.cuda_busy_time) + " of GPU time"
                               : time_text(gpu.total_cuda_time) + " as the sum of its GPU work") +
           (gpu.cuda_kernels ? ", with " + std::to_string(*gpu.cuda_kernels) + " kernel calls"
                             : "") +
           ".\n";
}

/// A row of the table that ends a profile.
struct kernel_row {
    std::string kernel;
    std::uint64_t calls;
    amount total, min, max;
};
BOOST_DESCRIBE_STRUCT(kernel_row, (), (kernel, calls, total, min, max))

std::string kernels_text(std::vector<KernelEvent> const& rows) {
    constexpr std::size_t most = 15;
    auto const time = [](KernelEvent::span span) {
        return amount{span ? std::optional{to_double(*span)} : std::nullopt, "s"};
    };
    table shown;
    for (auto const& kernel : std::span{rows}.first(std::min(most, rows.size()))) {
        shown.add(
            entries_of(kernel_row{short_name(kernel.name), kernel.calls, time(kernel.total_time),
                                  time(kernel.min_time), time(kernel.max_time)}));
    }
    if (rows.empty()) return {};
    return aligned_text(shown, terminal_width(STDERR_FILENO)) +
           (rows.size() > most ? "The table kernels has all " + std::to_string(rows.size()) + ".\n"
                               : "");
}

void write_profile(lone_result& run, event_redirection const& logging, command_end const& end,
                   process_traces const& found) {
    using seconds = std::chrono::duration<double>;
    WallTime const wall{end.wall_time, seconds{end.wall_time}};
    CpuTime const cpu{end.cpu_time, seconds{end.cpu_time}};
    combined<CudaProfile, KernelProfile> const gpu{
        {found.totals}, {profile_of(found.kernels, !found.problem.empty())}};
    sample_info known{.after_cupti = found.totals.cuda_incomplete.has_value()};
    found.explain(known);
    known.explain_nulls(gpu, found.problem.empty() ? never_recorded : found.problem);
    for (auto const& kernel : found.kernels) write_event<"kernels">(kernel);

    result round{.lost_events = logging.lost()};
    if (end.status != 0)
        round.end_as(WIFSIGNALED(end.status) ? status::crashed : status::error,
                     describe_ending(end.status));
    row_source wall_keys{wall};
    row_source cpu_keys{cpu};
    row_source gpu_keys{gpu};
    take_one_call(round, std::array<metric_source*, 3>{&wall_keys, &cpu_keys, &gpu_keys}, known);
    note_gpus(round, found.context);
    run.add_call(std::move(round));
    run.store({}, /*isolated=*/true);
    table_row row{run.whole};
    row.cells.clear(); // The kernels take the table's place.
    print(stderr,
          kernels_text(found.kernels) + totals_text(end, found.totals) + run.table_with(row));
}

} // namespace

std::string name_for(std::vector<std::string> const& command) {
    namespace fs = std::filesystem;
    std::error_code absent;
    std::string program = fs::path{command[0]}.filename();
    for (std::size_t at = 1; at < command.size(); ++at) {
        if (command[at - 1] == "-m" || fs::is_regular_file(command[at], absent))
            return program + ' ' + fs::path{command[at]}.filename().string();
    }
    return program;
}

int run_profile(profile_options options, std::string const& installed_folder) {
    constexpr char const* variable = "CUDA_INJECTION64_PATH";
    if (options.command.empty())
        throw std::invalid_argument{"give a command, such as: runsheet profile -- python train.py"};
    if (!environment(variable).empty())
        throw std::invalid_argument{variable + (" is set to " + environment(variable)) +
                                    ", and the driver loads only one such library; unset it"};
    options.output.labels.emplace("command_hash", short_digest(json_of(options.command)));
    command_end end;
    {
        work_folder const folder{"runsheet-profile", ""};
        setenv(variable, installed_file(installed_folder, "librunsheet-injection.so").c_str(), 1);
        setenv(trace_folder_variable, folder.path().c_str(), 1);
        std::string const name = options.name.empty() ? name_for(options.command) : options.name;
        lone_result run{{.id = "profile/" + name, .suite = "profile", .benchmark = name},
                        options.output,
                        /*writes=*/true};
        event_redirection const logging{run.target()};
        run.await_call();
        try {
            end = run_in_foreground(options.command);
        } catch (std::system_error const& error) {
            remark(error.what());
            return error.code().value() == ENOENT ? 127 : 126;
        }
        try {
            write_profile(run, logging, end, process_traces{folder.path()});
        } catch (std::exception const& error) {
            if (end.status == 0) throw;
            remark(error.what());
        }
    }
    if (!WIFSIGNALED(end.status)) return WEXITSTATUS(end.status);
    die_of(WTERMSIG(end.status));
    return 128 + WTERMSIG(end.status);
}

} // namespace runsheet::detail::analyzer
