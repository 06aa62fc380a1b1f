#include "pairs/code_trace.hpp"

#include <runsheet/callgrind/function_profile.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/turns/umpire.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Callgrind takes about so many times as long.
constexpr double callgrind_slowdown = 80;

/// A numbered dump is `PROCESS.NUMBER`, and a whole process's is `PROCESS`.
std::vector<std::string> dumps_in(std::string const& folder, int wanted) {
    std::map<int, std::vector<std::string>> by_number;
    for (auto const& file : std::filesystem::directory_iterator{folder}) {
        std::string const number = file.path().extension();
        by_number[number.empty() ? 0 : parse_plain<int>(number.substr(1)).value_or(0)].push_back(
            file.path());
    }
    if (wanted < 0 && !by_number.empty()) wanted = std::max(by_number.rbegin()->first, 1);
    return by_number[wanted];
}

/// Google Benchmark reads its clocks within the dump. A chain that is cut has lost its root.
bool is_of_body(call_chain const& chain, std::string const& root) {
    auto const has = [&](std::string_view start) {
        return std::ranges::any_of(chain.calls, [&](symbol_in_file const* call) {
            return call->symbol.starts_with(start);
        });
    };
    return (has(root) || chain.calls.size() >= most_callers) && !has("_ZN9benchmark5State");
}

void add_instructions(code_trace& to, callgrind_file const& file, std::string const& root,
                      double weight) {
    for (auto const& [number, chain] : file.chains()) {
        if (chain.own.empty() || !is_of_body(chain, root)) continue;
        std::string const& path = chain.calls.back()->file;
        bool const is_own = is_own_file(path);
        for (auto const& cost : chain.own) {
            (is_own ? to.executed[path][cost.address] : to.library_instructions) +=
                cost.instructions * weight;
            to.estimated_cycles += cost.estimated_cycles * weight;
            to.calls_system = to.calls_system || cost.system_calls != 0;
        }
    }
}

/// One side's run under Callgrind.
struct tracing {
    work_folder scratch{"runsheet-trace", ""};
    std::string results = scratch.path() + "/results";
    std::string dumps = scratch.path() + "/dumps";
    trace_plan plan{};

    [[nodiscard]] child_command command_for(program_line const& program) const {
        for (auto const& folder : {results, dumps}) std::filesystem::create_directory(folder);
        word_list words = callgrind_words(dumps + '/', true);
        words.emplace_back("--trace-children=yes");
        words.insert(words.end(), plan.callgrind_flags.begin(), plan.callgrind_flags.end());
        child_command command = program.with(plan.arguments);
        command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
        command.program = find_program("valgrind");
        command.output = output_use::dropped;
        command.environment.insert(command.environment.end(), plan.environment.begin(),
                                   plan.environment.end());
        return command;
    }
};

std::optional<code_trace> read_trace(tracing const& done, result const& measured) {
    trace_plan const& plan = done.plan;
    auto const traced = results_in(done.results);
    auto const own = std::ranges::find(traced, measured.id, &result::id);
    if (plan.dump != 0 && (own == traced.end() || own->how != status::ok)) return std::nullopt;
    double const weight = plan.dump == 0 ? 1 : 1 / own->iterations.value_or(1);
    code_trace trace;
    function_profile profile{plan.root.empty()};
    for (auto const& path : dumps_in(done.dumps, plan.dump)) {
        callgrind_file const file{read_file(path)};
        profile.add(file, weight);
        add_instructions(trace, file, plan.root, weight);
    }
    if (trace.executed.empty()) return std::nullopt;
    for (auto const& row : profile.found_body() ? profile.stacks() : std::vector<StackEvent>{}) {
        trace.stacks.push_back({row.function, row.estimated_cycles, row.instructions, row.path,
                                row.library_call.value_or("")});
    }
    return trace;
}

} // namespace

std::optional<std::array<code_trace, 2>> trace_code(std::array<contender*, 2> programs,
                                                    std::array<result*, 2> measured, bool together,
                                                    std::chrono::duration<double> limit) {
    if (find_program("valgrind").empty()) return std::nullopt;
    std::array<tracing, 2> sides;
    std::vector<child_command> commands;
    for (std::size_t side = 0; side < 2; ++side) {
        result const& own = *measured[side];
        auto plan = programs[side]->trace_for(own, sides[side].results);
        if (!plan || !is_null(value_in(own.context, "gpu")) ||
            2 * callgrind_slowdown * time_of(own).value_or(0) > limit.count())
            return std::nullopt;
        sides[side].plan = *std::move(plan);
        commands.push_back(sides[side].command_for(programs[side]->line()));
        commands.back().time_limit = 3 * limit;
    }
    auto const ends = run_children(commands, together);
    if (!ends || !std::ranges::all_of(*ends, &child_result::ended_well)) return std::nullopt;
    auto older = read_trace(sides[0], *measured[0]), newer = read_trace(sides[1], *measured[1]);
    if (!older || !newer) return std::nullopt;
    return std::array{*std::move(older), *std::move(newer)};
}

} // namespace runsheet::detail::analyzer
