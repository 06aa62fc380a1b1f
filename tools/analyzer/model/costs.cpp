#include "model/costs.hpp"

#include <runsheet/record/event_target.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Whether the sample that a row names is in the figures of `total`.
bool counts(metric const& total, double sample) {
    return sample < 0 || sample >= static_cast<double>(total.numbers.size()) ||
           std::isfinite(total.numbers[static_cast<std::size_t>(sample)]);
}

cost_part timed_part(std::string name, figures const& times) {
    return {.name = std::move(name),
            .cost = times.median.value_or(0),
            .mean_cost = times.mean.value_or(0)};
}

} // namespace

std::string short_name(std::string name) {
    if (name.starts_with("void ")) name.erase(0, 5);
    int depth = 0;
    for (std::size_t at = name.size(); name.ends_with(')') && at-- > 1;) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth != 0) continue;
        name.erase(at);
        break;
    }
    // Generic kernels differ deep in their template arguments.
    return name.size() <= 70 ? name : name.substr(0, 40) + "..." + name.substr(name.size() - 27);
}

void cost_rows::add(event const& row) {
    if (row.table != "kernels" && row.table != "stacks" && row.table != "operators" &&
        row.table != "functions")
        return;
    auto const text = [&](char const* name) { return cell_text(value_in(row.values, name)); };
    auto const number = [&](char const* name) { return number_of(value_in(row.values, name)); };
    std::string const attempt =
        attempt_name(text("run"), text("experiment"), value_in(row.values, "attempt"));
    double const sample = number("sample").value_or(0);
    bool const is_first_call = text("phase") == name_of(event_phase::first_call);
    if (row.table == "functions") {
        if (!number("times_called") || !number("inclusive_calls")) return;
        profile& its = profiles_[attempt];
        (is_first_call ? its.first_call_callers : its.callers)[text("name")] = {
            text("name"), number("times_called").value_or(0),
            number("inclusive_calls").value_or(0)};
    } else if (row.table == "stacks") {
        auto const calls = number("calls"), cost = calls ? calls : number("estimated_cycles");
        // A table of the user's own may have this name.
        if (!cost || text("function").empty()) return;
        profile& its = profiles_[attempt];
        its.counts_calls = calls.has_value();
        (is_first_call ? its.first_call : its.iteration)[text("path")] = {
            text("function"), *cost, calls.value_or(number("instructions").value_or(0)),
            text("path"), text("library_call")};
    } else if (row.table == "operators") {
        if (auto const time = number("self_time_s"); time && number("iterations") > 0)
            operators_[attempt][text("name")].push_back(
                {sample, *time / number("iterations").value_or(1)});
    } else if (!number("total_time_s") || !(number("iterations") > 0) ||
               value_in(row.values, "incomplete") == cell{true}) {
        incomplete_[attempt].insert(sample);
    } else {
        kernels_[attempt][text("name")].push_back(
            {sample, number("total_time_s").value_or(0) / number("iterations").value_or(1)});
    }
}

void cost_rows::attach(result& to) const {
    to.kernels.clear();

    attach_kernels(to);
    to.operators = timed_parts(operators_, to, operators_key);
    auto const found = profiles_.find(result_identity(to));
    static profile const none;
    profile const& its = found != profiles_.end() ? found->second : none;
    to.stacks_count_calls = its.counts_calls;
    to.stacks = its.iteration | ranges::views::values | ranges::to_vector;
    to.first_call_stacks = its.first_call | ranges::views::values | ranges::to_vector;
    to.callers = its.callers | ranges::views::values | ranges::to_vector;
    to.first_call_callers = its.first_call_callers | ranges::views::values | ranges::to_vector;
}

std::vector<cost_part> cost_rows::timed_parts(times const& all, result const& of,
                                              char const* total_key) {
    std::vector<cost_part> parts;
    auto const found = all.find(result_identity(of));
    metric const* const total = of.find(total_key);
    if (found == all.end() || total == nullptr) return parts;
    std::size_t const counted = total->known().size();
    for (auto const& [name, readings] : found->second) {
        std::map<double, double> by_sample;
        for (auto const& [sample, time] : readings) {
            if (counts(*total, sample)) by_sample[sample] = time;
        }
        if (by_sample.empty()) continue;
        std::vector<double> samples;
        samples.reserve(by_sample.size());
        for (auto const& [sample, time] : by_sample) samples.push_back(time);
        samples.resize(std::max(samples.size(), counted));
        parts.push_back(timed_part(name, summarise(samples)));
    }
    return parts;
}

void cost_rows::attach_kernels(result& to) const {
    metric const* const total = to.find(gpu_key);
    if (total == nullptr) return;
    if (auto const lost = incomplete_.find(result_identity(to));
        lost != incomplete_.end() &&
        std::ranges::any_of(lost->second, [&](double sample) { return counts(*total, sample); }))
        return;
    to.kernels = timed_parts(kernels_, to, gpu_key);
    if (to.kernels.empty()) return;
    metric const* const kernels = to.find("per_iter_cuda_kernel_time_s");
    if (kernels == nullptr || kernels->numbers.size() != total->numbers.size()) return;
    metric rest = *total;
    std::ranges::transform(rest.numbers, kernels->numbers, rest.numbers.begin(), std::minus{});
    if (auto part = timed_part("copies and memsets", summary_of(rest)); part.mean_cost > 1e-12)
        to.kernels.push_back(std::move(part));
}

} // namespace runsheet::detail::analyzer
