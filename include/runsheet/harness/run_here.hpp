#pragma once
// Runs one experiment in this process.
#include <runsheet/harness/context.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/outcome.hpp>
#include <runsheet/harness/present.hpp>
#include <runsheet/harness/sampler.hpp>

#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// One try at one experiment. Its result and its events carry both names.
struct attempt_id {
    std::string run;
    std::int64_t number;
};

inline void add_throughput(sample_set& set, std::string_view key, std::string_view unit,
                           double amount) {
    auto const rate = [&](reading const& wall, std::uint64_t iterations) -> reading {
        double const value = amount * static_cast<double>(iterations) / wall.number.value_or(0);
        return {json_of(value), std::isfinite(value) ? std::optional{value} : std::nullopt};
    };
    series& rates =
        set.add_key({key, {}, unit, value_class::real, kind::gauge, true}, pass::untraced, false);
    series const& wall = set.keys.front();
    rates.first_call = rate(wall.first_call.value_or(reading{}), 1);
    for (auto const& each : wall.values)
        rates.values.push_back(rate(each, set.passes[pass::untraced].iterations));
    if (!rates.first_call->number || rates.numbers().size() != rates.values.size()) {
        rates.why_missing = "the amount was not finite, or the clock did not advance";
    }
}

inline void warn_of_conditions(sample_set& set, build_info const& build, options const& flags) {
    if (!build.optimized)
        set.remarks.warn("this is a debug build; compile with -O2 for times that mean something");
    if (build.sanitized) set.remarks.warn("this build has a sanitizer, which slows it");
    auto const noise = median_noise(set.wall_times());
    if (noise.value_or(0) > 0.02) {
        set.remarks.warn("noisy result: the median is not known to 2%; quiet the machine, or take "
                         "more samples with --time-budget or --repeat");
    } else if (!noise && !flags.repeat) {
        set.remarks.warn("too few samples to know the noise; six are needed, so raise "
                         "--time-budget or give --repeat");
    }
}

/// Calls the benchmark's function, and samples the body that it hands over.
inline void drive_benchmark(experiment const& which, probe_list const& probes, options const& flags,
                            event_target log, requests& asked, sample_set& set) {
    bool began = false;
    std::exception_ptr failure;
    state current{which.at, asked, [&](any_body& body) {
                      try {
                          if (std::exchange(began, true)) {
                              throw std::logic_error{
                                  "state.measure was called twice; make each body a benchmark"};
                          }
                          sampler{body, probes, asked, flags, log, set}.run();
                      } catch (...) {
                          failure = std::current_exception();
                          throw;
                      }
                      log.phase = "tear_down";
                      events().redirect(log);
                  }};
    which.benchmark->function(current);
    // The benchmark may have caught it, but half a measurement must not pass for a whole one.
    if (failure) std::rethrow_exception(failure);
    if (!began) throw std::logic_error{"the benchmark called neither state.measure nor state.skip"};

    if (asked.items_per_iteration)
        add_throughput(set, "items_per_s", "items/s", *asked.items_per_iteration);
    if (asked.bytes_per_iteration)
        add_throughput(set, "bytes_per_s", "bytes/s", *asked.bytes_per_iteration);
    warn_of_conditions(set, which.benchmark->build, flags);
}

/// Whatever the benchmark throws becomes its outcome.
inline outcome run_here(suite_definition const& suite, experiment const& which,
                        options const& flags, attempt_id const& attempt) {
    probe_list probes = suite.probes;
    probes.insert(probes.end(), which.benchmark->probes.begin(), which.benchmark->probes.end());
    event_target const log{flags.output_dirname, attempt.run, which.id,
                           attempt.number,       "set_up",    flags.output_basename};
    event_redirection const logging{log};

    outcome result;
    requests asked;
    sample_set set;
    try {
        drive_benchmark(which, probes, flags, log, asked, set);
        result.gpu = gpus_in_use();
    } catch (std::exception const& error) {
        result = {status::error, error.what()};
    } catch (...) {
        result = {status::error, "an exception that is not a std::exception"};
    }
    if (asked.skipped) result = {status::skipped, *asked.skipped};

    result.lost_events = json_of(logging.lost());
    if (logging.lost() != 0) set.remarks.warn(logging.describe_losses());
    present(set, result);
    return result;
}

} // namespace runsheet::detail
