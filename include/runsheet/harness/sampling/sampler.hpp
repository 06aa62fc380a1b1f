#pragma once
// Takes one round of an experiment through its first call, warm-up and passes.
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/round.hpp>
#include <runsheet/harness/sampling/checks.hpp>
#include <runsheet/harness/sampling/clock_cost.hpp>
#include <runsheet/harness/sampling/derived.hpp>
#include <runsheet/harness/sampling/iteration_counts.hpp>
#include <runsheet/harness/sampling/preemption.hpp>
#include <runsheet/harness/sampling/reference.hpp>
#include <runsheet/harness/sampling/stopping.hpp>
#include <runsheet/harness/sampling/thread_audit.hpp>
#include <runsheet/harness/sampling/untouched_gauges.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/launch_errors.hpp>
#include <runsheet/measure/runner.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/sample_set.hpp>
#include <runsheet/suite/state.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Fills a `sample_set` from a body and its probes. Here iterations are those of one thread; a
/// sample's own count is that of all.
class sampler {
public:
    sampler(thread_team& team, probe_list const& probes, requests const& asked,
            sampling_rules const& rules, event_target log, round_plan const& round,
            round_result& into)
        : team_{&team}, asked_{&asked}, rules_{&rules}, log_{std::move(log)}, round_{&round},
          rounds_{&into.rounds}, into_{&into.set}, wall_{wall_probe{into.set.threads}} {
        add_source(pass::untraced, wall_, origin::harness);
        add_source(pass::untraced, cpu_, origin::harness);
        add_source(pass::untraced, team.first_body(), origin::body);
        for (auto const& probe : probes) {
            if (rules_of(probe->runs_in()).replays) plans_[probe->runs_in()].groups.emplace_back();
            add_source(probe->runs_in(), *probe, origin::probe);
            if (!probe->sets_up())
                plans_[probe->runs_in()].groups.back().switches.push_back(probe.get());
        }
        for (auto const& source : probes) {
            if (!source->sets_up()) continue;
            counts_.probe_sets_up = true;
            for (auto& [which, steps] : plans_) {
                for (auto& one : steps.groups) one.switches.push_back(source.get());
            }
        }
        auto& innermost = plans_[pass::untraced].groups.back().switches;
        innermost.insert(innermost.end(), {&watch_, &cpu_, &wall_});
    }

    /// Empty stands for wall time. Throws if nothing writes the key.
    void time_by(std::string const& key) {
        if (key.empty()) return;
        series const* found = into_->find(key);
        // A sum of kernels that overlap is not the time that the work took.
        if (found != nullptr && found->from != origin::body && key == summed_gpu_key)
            found = into_->find(busy_gpu_key);
        if (found == nullptr || found->describes.combines_as != kind::counter) {
            throw std::logic_error{"the benchmark is timed by " + key +
                                   ", which neither its body's schema nor a probe adds to"};
        }
        into_->clock_position = static_cast<std::size_t>(found - into_->keys.data());
    }

    /// The first call, the warm-up and the untraced pass. `checkpoint` is called whenever a stage
    /// is complete, so that a later crash need not lose it.
    void take_untraced(std::function<void()> const& checkpoint) {
        keep_first_call(make_first_call());
        checkpoint();
        clock_cost const clocks;
        counts_.untraced = sample_untraced(clocks.overhead());
        find_unset_gauges();
        audit_.require_all_timed(into_->threads, into_->clock().describes.key);
        if (round_->index == 0)
            clocks.warn_of_short_times(*into_, team_->first_body(), counts_.untraced, *asked_);
        checkpoint();
    }

    /// In place of that: warms up, and takes over what another process has measured.
    void go_on_from(sample_set begun) {
        if (!begun.has_keys_of(*into_)) throw std::logic_error{other_keys_than_before};
        make_first_call();
        counts_.untraced = begun.passes.at(pass::untraced).iterations / into_->threads;
        warm_up({}, counts_.untraced);
        *into_ = std::move(begun);
    }

    [[nodiscard]] bool has_later_passes() const { return plans_.size() > 1; }

    void take_later_passes(std::function<void()> const& checkpoint) {
        for (auto const& [which, unused] : plans_) {
            bool const is_due = rules_of(which).in_every_round || round_->index == 0;
            if (which == pass::untraced || !is_due) continue;
            sample_pass(which);
            checkpoint();
        }
    }

private:
    using clock = std::chrono::steady_clock;

    /// Probes that watch the body together.
    struct probe_group {
        std::vector<probe_switch*> switches;
        std::vector<metric_source*> sources;
    };

    /// What one pass runs, and where its readings go.
    struct plan {
        std::vector<probe_group> groups;
        std::vector<std::size_t> positions; ///< Of each reading's series.
    };

    struct sample {
        std::vector<reading> readings;
        sample_info info;
        /// Of an untraced sample.
        [[nodiscard]] seconds wall() const {
            return seconds{number_of(readings.front().value).value_or(0)};
        }
    };

    void add_source(pass which, metric_source& source, origin from) {
        if (plans_[which].groups.empty()) plans_[which].groups.emplace_back();
        plans_[which].groups.back().sources.push_back(&source);
        for (auto const& key : source.keys()) {
            plans_[which].positions.push_back(into_->keys.size());
            into_->add_key(key, which, from);
            if (from == origin::probe) from = origin::probe_detail;
        }
    }

    static std::uint64_t samples_in(std::map<pass, pass_description> const& passes, pass which) {
        return passes.contains(which) ? passes.at(which).samples : 0;
    }

    sample take(pass which, std::uint64_t iterations, event_phase phase,
                std::span<gauge_mark const> marks = {}) {
        event_target target = log_;
        target.phase = phase;
        // A result has one first call, and so have its events.
        target.paused = which != pass::untraced || !round_->begun_in.empty() ||
                        (phase == event_phase::first_call && round_->index != 0);
        target.held_bytes = phase == event_phase::first_call ? 0 : std::size_t{1} << 20U;
        event_redirection const logging{target};

        sample taken{
            {},
            {.iterations = iterations * into_->threads,
             .first_call = phase == event_phase::first_call,
             .sample = samples_in(round_->earlier, which) + samples_in(into_->passes, which)}};
        for (auto const& group : plans_[which].groups) take_with(group, target, marks, taken);
        return taken;
    }

    void take_with(probe_group const& probes, event_target const& target,
                   std::span<gauge_mark const> marks, sample& into) try {
        for (bool again = true; again;) {
            if (asked_->set_up) asked_->set_up(into.info.iterations);
            team_->get_ready(marks);
            run_probed(probes.switches, [&] {
                cpu_.source().leave_out(team_->run(into.info.iterations / into_->threads));
            });
            again = std::ranges::count_if(probes.switches, &probe_switch::again) != 0;
            if (target.phase == event_phase::sample && !target.paused)
                audit_.look_at(*team_, into_->clock().describes.key);
            if (!again) collect(probes, target, !marks.empty(), into);
            run_checks(*asked_, target.phase.value_or(event_phase::sample));
            if (asked_->tear_down) asked_->tear_down();
        }
    } catch (...) {
        for (auto* const probe : probes.switches) probe->abandon();
        throw;
    }

    /// The body's events are logged in one pass only, but a probe's own rows in any.
    void collect(probe_group const& from, event_target target, bool is_marked, sample& into) const {
        std::optional<event_redirection> logging;
        if (target.phase == event_phase::sample && std::exchange(target.paused, false))
            logging.emplace(std::move(target));
        for (auto* const source : from.sources) {
            bool const is_body = source == &team_->first_body();
            metric_source& whole = is_body ? team_->merged() : *source;
            whole.collect(into.readings, into.info);
            if (auto* const row = is_marked ? nullptr : whole.row_for_trials()) {
                derived_keys{*row, whole.keys(), std::span{into.readings}.last(whole.keys().size()),
                             static_cast<double>(into.info.iterations), is_body}
                    .fill(into.info);
            }
        }
    }

    template <class Store>
    void keep(pass which, sample taken, bool explains_nulls, Store store) {
        for (std::size_t i = 0; i < taken.readings.size(); ++i) {
            series& key = into_->keys[plans_[which].positions[i]];
            if (explains_nulls) key.take_reason(taken.info);
            store(key, std::move(taken.readings[i]));
        }
        for (auto const& warning : taken.info.warnings) into_->warn(warning);
    }

    sample make_first_call() {
        // Set-up's error is cleared, or the same one from the body could not be told from it.
        if (unchecked_cuda_error() != 0) into_->warn(earlier_cuda_error_warning(take_cuda_error()));
        return take(pass::untraced, 1, event_phase::first_call);
    }

    void keep_first_call(sample taken) {
        keep(pass::untraced, std::move(taken), round_->index == 0, [&](series& key, reading value) {
            untouched_.note(key, value, true);
            key.first_call = std::move(value.value);
        });
    }

    void keep_sample(pass which, sample taken) {
        auto& counts = into_->passes[which];
        counts = {taken.info.iterations, counts.samples + 1, cupti_has_attached()};
        std::vector<std::pair<series*, std::vector<bucket>>> spreads;
        keep(which, std::move(taken), true, [&](series& key, reading value) {
            untouched_.note(key, value, false);
            if (!value.buckets.empty())
                spreads.emplace_back(&key, std::exchange(value.buckets, {}));
            key.add(std::move(value));
        });
        if (into_->mark_on(which, counts.samples - 1, trait::marks_disturbed) != nullptr) return;
        for (auto const& [key, buckets] : spreads) {
            for (auto const& part : buckets) key->add_to_pool(part);
        }
    }

    void find_unset_gauges() try {
        auto const body = team_->first_body().keys();
        for (int call = 0; call < 2 && untouched_.any(); ++call) {
            keep(pass::untraced,
                 take(pass::untraced, 1, event_phase::warm_up, untouched_.marks(body)), false,
                 [&](series& key, reading const& marked) {
                     if (marked.is_untouched) untouched_.make_null(key, into_->keys);
                 });
        }
        untouched_.hold_to_limits();
    } catch (std::exception const&) { // NOLINT(bugprone-empty-catch): a body that minds a mark
                                      // keeps that gauge itself
    }

    [[nodiscard]] bool warms_up() const { return !rules_->iterations || !rules_->repeat; }

    /// Returns the iteration count, and what the last sample took with its set-up.
    std::pair<std::uint64_t, seconds> warm_up(seconds overhead,
                                              std::optional<std::uint64_t> fixed) {
        if (!warms_up()) return {fixed.value_or(1), {}};

        auto const rounds = static_cast<double>(*rounds_ != 0 ? *rounds_ : usual_rounds);
        // Threads take some microseconds to set off and to end together.
        if (into_->threads > 1) overhead = std::max(overhead, seconds{5e-6});
        calibration search{overhead, fixed, rules_->repeat ? seconds{0} : rules_->budget / rounds};
        seconds whole{};
        while (!search.settled()) {
            auto const began = clock::now();
            sample const taken = take(pass::untraced, search.iterations(), event_phase::warm_up);
            whole = clock::now() - began;
            search.report(taken.wall(), whole);
            // Its numbers are dropped, but not what they warn of, such as a recompile.
            for (auto const& warning : taken.info.warnings) into_->warn(warning);
        }
        return {search.iterations(), whole};
    }

    std::uint64_t sample_untraced(seconds overhead) {
        std::vector<double> references;
        if (warms_up()) time_reference(references); // Else it would cool the first sample's caches.
        auto const [iterations, sample_cost] = warm_up(overhead, counts_.fixed(*into_));
        seconds const budget = rules_->budget;
        if (*rounds_ == 0) *rounds_ = affordable_rounds(round_->age() + 3 * sample_cost, budget);

        stopping_rule rule{*into_, pass::untraced, *rules_, *rounds_};
        seconds timed{};
        seconds waited{};
        do {
            sample taken = take(pass::untraced, iterations, event_phase::sample);
            seconds const wait = watch_.source().wait_in(taken.wall());
            timed += taken.wall();
            waited += wait;
            if (wait > 0.05 * taken.wall()) ++into_->delayed_samples;
            keep_sample(pass::untraced, std::move(taken));
        } while (!rule.is_met());
        time_reference(references);
        into_->rounds = {{.reference_time_s = median(references), .cpu_wait = waited / timed}};
        return iterations;
    }

    void sample_pass(pass which) {
        std::uint64_t const iterations = counts_.in(which, *into_, *rounds_);
        pass_rules const how = rules_of(which);
        if (how.has_one_sample)
            return keep_sample(which, take(which, iterations, event_phase::sample));
        // The first launch after a tracer attaches pays for its set-up, which only a short body
        // feels.
        if (!how.replays && warms_up() && into_->wall_times().back() < 1)
            take(which, 1, event_phase::warm_up);
        stopping_rule rule{*into_, which, *rules_, how.in_every_round ? *rounds_ : 1};
        bool measured = false;
        do {
            sample taken = take(which, iterations, event_phase::sample);
            measured = measured || std::ranges::any_of(taken.readings, [](reading const& value) {
                           return !is_null(value.value);
                       });
            keep_sample(which, std::move(taken));
        } while (measured && !rule.is_met());
    }

    thread_team* team_;
    requests const* asked_;
    sampling_rules const* rules_;
    event_target log_;
    round_plan const* round_;
    std::uint64_t* rounds_;
    sample_set* into_;
    erased_probe<wall_probe> wall_;
    erased_probe<cpu_probe> cpu_{{}};
    switch_for<preemption_watch> watch_{{}};
    thread_audit audit_;
    untouched_gauges untouched_;
    std::map<pass, plan> plans_;
    iteration_counts counts_{rules_, round_, asked_->set_up_serves_one_iteration};
};

} // namespace runsheet::detail
