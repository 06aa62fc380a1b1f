#include "importers/profiler/trace_result.hpp"

#include "importers/from_schema.hpp"
#include "importers/profiler/launches.hpp"
#include "importers/profiler/operators.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/metrics/fold/window_totals.hpp>
#include <runsheet/results/readings.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

namespace runsheet::detail::analyzer::profiler {

/// What says which step a sample is, and how it was recorded.
struct StepFacts {
    std::optional<std::string> profiler_step{};
    bool step_is_partial{};
    std::string profiler_options{}; ///< Those that slow the operators.
};
BOOST_DESCRIBE_STRUCT(StepFacts, (), (profiler_step, step_is_partial, profiler_options))

} // namespace runsheet::detail::analyzer::profiler

template <>
inline constexpr runsheet::trait
    runsheet::member_traits<&runsheet::detail::analyzer::profiler::StepFacts::step_is_partial> =
        runsheet::trait::marks_disturbed;

template <>
inline constexpr runsheet::trait
    runsheet::member_traits<&runsheet::detail::analyzer::profiler::StepFacts::profiler_options> =
        runsheet::trait::describes_conditions;

namespace runsheet::detail::analyzer::profiler {
namespace {

using step_sample = measurement<WallTime, OperatorTotals, CudaProfile, KernelProfile, StepFacts>;

constexpr char const* cut_short = "the trace ends before the step does";

/// Puts them in order. One that never ended lasts to the end of the trace.
void settle_steps(trace_events& events) {
    auto& steps = events.steps;
    std::sort(steps.begin(), steps.end(),
              [](auto const& one, auto const& other) { return one.time.start < other.time.start; });
    // The two ends come from different clocks.
    constexpr std::uint64_t skew = 10'000'000;
    step& last = steps.back();
    if (!last.has_ended) last.time.end = std::max(last.time.end, events.extent.end);
    if (events.recording_ended && last.time.end > *events.recording_ended + skew)
        last.has_ended = false;
    auto const overlap = [](step const& one, step const& next) {
        return one.time.end > next.time.start + 1000;
    };
    if (std::ranges::adjacent_find(steps, overlap) != steps.end())
        throw bad_record{
            "its steps overlap, as where several traces were merged; give them one by one"};
    if (falls_short(events, steps.size() - 1)) last.has_ended = false;
    if (steps.size() > 2 && falls_short(events, 0)) steps.front().has_ended = false;
}

std::string options_in(json_node const& about) {
    std::vector<std::string> on;
    for (char const* const name :
         {"record_shapes", "profile_memory", "with_stack", "with_flops", "with_modules"}) {
        if (number_of(about[name].value()) > 0) on.emplace_back(name);
    }
    return on.empty() ? "none" : joined(on);
}

/// The models of the GPUs that did any of the work.
std::string gpus_in(trace_events const& events, json_node const& about) {
    std::set<double> used;
    for (auto const& work : events.work) used.insert(work.span.device);
    std::set<std::string> names;
    about["deviceProperties"].each_item([&](json_node device) {
        if (used.contains(device["id"].number().value_or(-1))) names.insert(device["name"].text());
    });
    return joined(names);
}

/// All but its figures. Its id has nothing of the file's name, so any two traces pair.
result outline_of(trace_events const& events, json_node const& about, std::string const& path,
                  bool has_steps) {
    result made{.from = tool::torch_profiler,
                .suite = "torch.profiler",
                .benchmark = has_steps ? "step" : "whole",
                .iterations = 1};
    auto const job = about["distributedInfo"];
    if (cell const rank = job["rank"].value(); !is_null(rank)) {
        made.axes.push_back({"rank", rank});
        made.device_id = "/rank=" + cell_text(rank);
    }
    made.id = made.suite + '/' + made.benchmark + made.device_id;
    made.run = "trace-" + short_digest(made.id + std::to_string(events.checksum)).substr(0, 12);
    made.timestamp = (about["baseTimeNanoseconds"].number().value_or(0) +
                      static_cast<double>(events.extent.start)) /
                     1e9;
    made.context = {{"host", about["host_name"].value()},
                    {"gpu", text_cell(gpus_in(events, about))}};
    made.labels = {{"file", std::filesystem::path{path}.filename().string()}};
    if (!job["world_size"].is_null())
        made.labels.push_back({"world_size", job["world_size"].value()});
    return made;
}

/// A trace has one figure for both kinds of shared memory, and one from ROCm may have no sizes.
event row_of(KernelEvent const& kernel, result const& of) {
    event row = event_of("kernels", kernel, of.run, of.id);
    cell const shared = count_cell(kernel.dynamic_shared.count);
    for (auto& [name, value, unit, as] : row.values) {
        bool const is_size =
            name.starts_with("grid_") || name.starts_with("block_") || name == "registers";
        if (name.ends_with("_shared_bytes") || (is_size && value == count_cell(0))) value = {};
    }
    row.values.push_back({"shared_bytes", kernel.registers != 0 ? shared : cell{}});
    return row;
}

void add_operators(step_sample& to, trace_events const& events, std::size_t step, result const& of,
                   receiver const& out) {
    if (!events.has_operators)
        return to.info.explain_nulls(
            OperatorTotals{}, "the profiler did not trace the CPU; add ProfilerActivity.CPU");
    std::chrono::nanoseconds total{};
    for (auto const& row : operators_in(events, step)) {
        out.on_event(event_of("operators", row, of.run, of.id));
        if (row.name == any_step) continue;
        total += row.self_time;
        if (!to.top_operator) to.top_operator = row.name;
    }
    to.total_op_cpu_time = total;
}

void add_gpu_work(step_sample& to, launched_work const& work, std::size_t step, result const& of,
                  receiver const& out) {
    CudaProfile& totals = to;
    totals = to_profile(work.window_of(step), to.info);
    bool const incomplete = totals.cuda_incomplete == true;
    auto kernels = work.kernels_of(step);
    static_cast<KernelProfile&>(to) = profile_of(kernels, incomplete);
    for (auto& kernel : kernels) {
        kernel.incomplete = incomplete || to.step_is_partial;
        kernel.sample = step;
        kernel.iterations = 1;
        out.on_event(row_of(kernel, of));
    }
}

/// A step of which the trace has only a part is left out. If that would leave none, they all stay:
/// with their GPU figures as lower bounds, and without their times.
void keep_a_step(std::vector<step_sample>& samples) {
    bool const none_is_whole = std::ranges::all_of(samples, &StepFacts::step_is_partial);
    for (auto& sample : samples) {
        if (!none_is_whole) {
            if (sample.step_is_partial) sample.info.warnings.clear();
            continue;
        }
        sample.step_is_partial = false;
        for (auto const key : keys<combined<WallTime, OperatorTotals>>)
            sample.info.missing.emplace(key, cut_short);
        if (sample.cuda_incomplete) sample.cuda_incomplete = true;
        sample.info.warn(std::string{cut_short} + ", so its figures are lower bounds");
    }
}

void add_samples(result& to, std::vector<step_sample>& samples) {
    for (column const& key : columns<step_sample>) {
        to.metrics.push_back({.key = std::string{key.key},
                              .unit = std::string{key.unit},
                              .type = key.type,
                              .combines_as = key.combines_as,
                              .traits = key.traits,
                              .iterations = 1});
    }
    for (auto& sample : samples) {
        readings taken;
        sample_info& info = taken.about = std::move(sample.info);
        row_source source{sample};
        taken.read(source, never_recorded);
        for (std::size_t i = 0; i < taken.all.size(); ++i) to.metrics[i].add(taken.all[i].value);
        for (auto const& [key, reason] : info.missing) to.at(key).why_missing = reason;
        for (auto const& text : info.warnings) to.warn(text);
    }
}

} // namespace

void import_trace(trace_events events, json_node const& about, std::string const& path,
                  receiver const& out) {
    // The profiler writes a lone empty step where a loop ends just as a schedule starts again.
    if (events.steps.size() < 2 && events.work.empty() &&
        events.spans.size() <= events.steps.size() + events.calls.size())
        throw bad_record{"the trace has no operators and no GPU work"};
    nest_spans(events);
    bool const has_steps = !events.steps.empty();
    if (has_steps) {
        settle_steps(events);
    } else {
        events.steps.push_back(
            {"", {std::min(events.extent.start, events.extent.end), events.extent.end}, true});
    }
    result made = outline_of(events, about, path, has_steps);
    made.sample_kinds = kinds_of_steps(events);
    std::string const options = options_in(about);
    // Where the machine has no GPU, it is known that none worked.
    bool const knows_gpu_work = !events.calls.empty() || !events.work.empty() ||
                                about["deviceProperties"].value() == cell{json_text{"[]"}};
    launched_work const work{events, !has_steps};

    std::vector<step_sample> samples(events.steps.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
        auto const& [name, time, has_ended] = events.steps[i];
        step_sample& sample = samples[i];
        std::chrono::nanoseconds const wall{time.end - time.start};
        static_cast<WallTime&>(sample) = {wall, per_iteration_time(wall, sample.info)};
        static_cast<StepFacts&>(sample) = {has_steps ? std::optional{name} : std::nullopt,
                                           !has_ended, options};
        add_operators(sample, events, i, made, out);
        if (!work.is_usable(i)) {
            constexpr char const* lacking =
                "the trace lacks GPU work of some steps, which have no GPU figures";
            sample.info.explain_nulls(combined<CudaProfile, KernelProfile>{}, lacking);
            sample.info.warn(lacking);
        } else if (knows_gpu_work) {
            add_gpu_work(sample, work, i, made, out);
        } else {
            sample.info.explain_nulls(
                combined<CudaProfile, KernelProfile>{},
                "the profiler did not trace the GPU; add ProfilerActivity.CUDA");
        }
    }
    keep_a_step(samples);
    add_samples(made, samples);
    out.on_result(std::move(made));
}

} // namespace runsheet::detail::analyzer::profiler
