#include "model/result.hpp"

#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/results/times.hpp>

#include <range/v3/view/reverse.hpp>

#include <array>
#include <iterator>
#include <map>

namespace runsheet::detail::analyzer {
namespace {

/// For a result that was stored with the sum of the GPU's times as its clock.
void rate_by_busy_time(result& of) {
    metric const* const sum = of.find(summed_gpu_key);
    metric const* const busy = of.find(busy_gpu_key);
    if (sum == nullptr || sum->numbers.size() != busy->numbers.size()) return;
    // Only the harness gives a key such a unit. A user's own rate is by a clock of its own.
    auto const is_by_clock = [&](std::string name) {
        constexpr std::string_view share = "_of_peak_percent";
        if (name.ends_with(share)) name.replace(name.size() - share.size(), share.size(), "_per_s");
        metric const* const rate = of.find(name);
        return rate != nullptr && rate->unit.ends_with("/s");
    };
    for (auto& key : of.metrics) {
        if (key.pass != sum->pass || key.numbers.size() != sum->numbers.size() ||
            !is_by_clock(key.key))
            continue;
        for (std::size_t i = 0; i < key.numbers.size(); ++i)
            key.numbers[i] *= sum->numbers[i] / busy->numbers[i];
    }
}

/// A disturbed sample is left out, so what it lost does not make the others lower bounds.
void apply_marks(result& of) {
    leave_out_disturbed(of);
    of.raised_marks.clear();
    for (auto const& flag : of.metrics) {
        if (has(flag.traits, trait::marks_incomplete) &&
            (summary_of(flag).max > 0 || number_of(flag.first) > 0))
            of.raised_marks.push_back(flag.key);
    }
}

} // namespace

double checksum_of(result const& of) {
    double sum = 0;
    for (auto const& key : of.metrics) {
        for (double const value : key.numbers) sum += std::isfinite(value) ? value : 0;
    }
    return sum;
}

std::optional<double> place_in_time(result const& of) {
    auto const number = number_of(of.attempt);
    return number && of.timestamp ? std::max(*of.timestamp, *number / 1e6) : of.timestamp;
}

bool is_one_call(result const& of) {
    metric const* const total = of.find(total_wall_key);
    return total != nullptr && total->numbers.size() == 1 &&
           number_of(total->first) == total->numbers.front();
}

std::optional<double> compile_time(result const& of) {
    metric const* const total = of.find(total_wall_key);
    metric const* const key = of.find(wall_key);
    if (of.how != status::ok || total == nullptr || key == nullptr || is_one_call(of))
        return std::nullopt;
    auto const first = number_of(total->first);
    auto const usual = summary_of(*key).median;
    return first && usual ? std::optional{*first - *usual * of.first_iterations} : std::nullopt;
}

metric const& total_behind(result const& of, metric const& key) {
    return *(key.total.empty() ? &key : of.find(key.total));
}

metric const* key_among(result_list const& results, std::string const& name) {
    for (auto const* const measured : results | ranges::views::reverse) {
        if (metric const* const key = measured->find(name)) return key;
    }
    return nullptr;
}

std::string_view unit_of_event_key(std::string_view key) {
    if (key.ends_with("_per_s")) return "/s";
    return key.ends_with("_s") ? "s" : key.ends_with("_bytes") ? "bytes" : "";
}

std::string context_column(std::string_view name) {
    constexpr std::array<std::string_view, 9> plain{
        "host", "os", "cpu", "cpus", "gpu", "gpu_driver", "compiler", "build_type", "isolated"};
    return (std::ranges::count(plain, name) != 0 ? "" : "context_") + std::string{name};
}

std::string attempt_name(std::string const& run, std::string const& id, cell const& attempt) {
    return json_of(run) + json_of(id) + cell_text(attempt);
}

std::string cause_of(result const& of) {
    return name_of(of.how) + ": " +
           of.error.substr(0, std::min<std::size_t>(of.error.find('\n'), 200));
}

std::string commit_of(result const& of) {
    cell const label = value_in(of.labels, "commit");
    return cell_text(is_null(label) ? value_in(of.context, key_of<&result_context::commit>)
                                    : label);
}

bool has_numbers(result const& of, std::string_view key) {
    metric const* const found = of.find(key);
    return found != nullptr && (found->reported || !found->known().empty());
}

void choose_gpu_time(result& imported) {
    bool const has_sum = has_numbers(imported, summed_gpu_key) || has_numbers(imported, gpu_key);
    bool const by_sum =
        imported.find(busy_gpu_key) == nullptr || (has_sum && !has_numbers(imported, busy_gpu_key));
    for (auto const& [name, is_judged] :
         {std::pair{summed_gpu_key, by_sum}, {gpu_key, by_sum}, {busy_gpu_key, !by_sum}}) {
        if (imported.find(name) == nullptr) continue;
        trait& traits = imported.at(name).traits;
        // A user's key may have one of these names.
        if (imported.from == tool::runsheet && !has(traits, trait::sums_kernels)) continue;
        traits = is_judged ? traits | trait::device_time : without(traits, trait::device_time);
    }
    if (imported.time_key != gpu_key || by_sum ||
        !has(imported.at(busy_gpu_key).traits, trait::device_time))
        return;
    imported.time_key = gpu_busy_key;
    imported.timed_by = busy_gpu_key;
    if (imported.from == tool::runsheet) rate_by_busy_time(imported);
}

void derive_keys(result& of) {
    // Whatever tool read them, no lost record makes the host's clocks lower bounds.
    for (auto const clock : keys<combined<WallTime, CpuTime>>) {
        if (of.find(clock) != nullptr) of.at(clock).from = origin::harness;
    }
    for (std::size_t i = 0, stored = of.metrics.size(); i < stored; ++i) {
        metric const& total = of.metrics[i];
        if (total.combines_as != kind::counter || !total.is_numeric()) continue;
        metric key{.key = per_iteration_name(total.key),
                   .unit = total.unit,
                   .higher_is_better = total.higher_is_better,
                   .direction_is_guessed = total.direction_is_guessed,
                   .traits = total.traits,
                   .pass = total.pass,
                   .iterations = total.iterations,
                   .round_sizes = total.round_sizes,
                   .total = total.key,
                   .labelled = total.labelled};
        if (of.find(key.key) != nullptr) {
            of.at(key.key).total = total.key;
            continue;
        }
        if (total.iterations) key.numbers = total.numbers;
        if (!total.left_out.empty()) key.why_missing = total.why_missing;
        for (double& number : key.numbers) number /= total.iterations.value_or(1);
        auto const for_one = [&](cell const& call) {
            auto const first = number_of(call);
            return first ? real_cell(*first / (of.first_iterations * of.threads)) : cell{};
        };
        key.first = for_one(total.first);
        std::ranges::transform(total.later_first_calls, std::back_inserter(key.later_first_calls),
                               for_one);
        of.metrics.push_back(std::move(key));
    }
    apply_marks(of);
}

void share_traits(std::vector<result*> const& results) {
    std::map<std::string, trait> declared;
    for (auto const* const measured : results) {
        for (auto const& key : measured->metrics) {
            if (key.traits != trait::none) declared[key.key] = declared[key.key] | key.traits;
        }
    }
    for (auto* const measured : results) {
        for (auto const& [name, traits] : declared) {
            if (measured->find(name) != nullptr) measured->at(name).traits = traits;
        }
        apply_marks(*measured);
    }
}

} // namespace runsheet::detail::analyzer
