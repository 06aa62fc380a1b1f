#pragma once

// Takes one round of an experiment through its first call, warm-up and passes.

#include <runsheet/harness/options.hpp>
#include <runsheet/harness/requests.hpp>
#include <runsheet/harness/round.hpp>
#include <runsheet/harness/sampling/clock_cost.hpp>
#include <runsheet/harness/sampling/derived.hpp>
#include <runsheet/harness/sampling/handoff.hpp>
#include <runsheet/harness/sampling/iteration_counts.hpp>
#include <runsheet/harness/sampling/preemption.hpp>
#include <runsheet/harness/sampling/round_record.hpp>
#include <runsheet/harness/sampling/stopping.hpp>
#include <runsheet/harness/sampling/thread_audit.hpp>
#include <runsheet/harness/sampling/untouched_gauges.hpp>
#include <runsheet/harness/sampling/warnings.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/launch_errors.hpp>
#include <runsheet/measure/runner.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/reference.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Fills a round's result from a body and its probes. Here iterations are those of one thread; a
/// sample's own count is that of all.
class sampler {
public:
    sampler(thread_team& team, probe_list const& probes, requests const& asked,
            sampling_rules& rules, event_target const& log, round_plan const& round,
            turn_taker& turns, round_record& into)
        : team_{&team}, asked_{&asked}, rules_{&rules}, log_{&log}, round_{&round}, turns_{&turns},
          record_{&into}, into_{&into.taken}, wall_{wall_probe{team.size()}} {
        add_source(pass::untraced, wall_, origin::harness);
        add_source(pass::untraced, cpu_, origin::harness);
        first_of_body_ = into_->metrics.size();
        add_source(pass::untraced, team.body(0), origin::body);
        for (auto const& probe : probes) {
            auto& groups = plan_of(probe->runs_in()).groups;
            if (rules_of(probe->runs_in()).replays) groups.emplace_back();
            add_source(probe->runs_in(), *probe, origin::probe);
            if (!probe->sets_up()) groups.back().switches.push_back(probe.get());
        }
        for (auto const& source : probes) {
            if (!source->sets_up()) continue;
            counts_.probe_sets_up = true;
            for (auto& steps : plans_) {
                for (auto& one : steps.groups) one.switches.push_back(source.get());
            }
        }
        for (auto* const innermost : std::array<probe_switch*, 3>{&watch_, &cpu_, &wall_})
            plan_of(pass::untraced).groups.back().switches.push_back(innermost);
    }

    /// Empty stands for wall time. Throws if nothing writes the key.
    void time_by(std::string const& key) {
        if (key.empty()) return;
        metric const* found = into_->find(key);
        // A sum of kernels that overlap is not the time that the work took.
        if (found != nullptr && found->from != origin::body && key == summed_gpu_key)
            found = into_->find(busy_gpu_key);
        if (found == nullptr || found->combines_as != kind::counter) {
            fail<std::logic_error>({"the benchmark is timed by ", key,
                                    ", which neither its body's schema nor a probe adds to"});
        }
        into_->time_key = per_iteration_name(into_->timed_by = found->key);
    }

    /// The first call, the warm-up and the untraced pass. `checkpoint` is called whenever a stage
    /// is complete, so that a later crash need not lose it.
    void take_untraced(callback<void()> const& checkpoint) {
        turns_->place_heap();
        turns_->watch_body();
        if (!round_->goes_on_after) keep_first_call(make_first_call());
        checkpoint();
        clock_cost const clocks;
        counts_.untraced = sample_untraced(clocks.overhead());
        find_unset_gauges();
        audit_.require_all_timed(into_->timed_by);
        if (round_->index == 0) {
            clocks.warn_of_short_times(*into_, team_->body(0), counts_.untraced, *asked_);
            for (std::size_t i = first_of_body_; i < first_of_body_ + team_->body(0).keys().size();
                 ++i)
                warn_of_coarse_tick(*into_, into_->metrics[i], record_->about(i).tick);
        }
        checkpoint();
    }

    /// In place of that: warms up, and takes over what another process has measured.
    void go_on_from(result begun) {
        if (!std::ranges::equal(begun.metrics, into_->metrics, {}, &metric::key, &metric::key))
            fail<std::logic_error>({other_keys_than_before});
        make_first_call();
        counts_.untraced = pass_in(begun.passes, pass::untraced).iterations / team_->size();
        warm_up({}, counts_.untraced);
        *into_ = std::move(begun);
        into_->progress = {.planned_rounds = into_->progress.planned_rounds};
    }

    [[nodiscard]] bool has_later_passes() const {
        return std::any_of(plans_.begin() + 1, plans_.end(),
                           [](plan const& steps) { return !steps.groups.empty(); });
    }

    void take_later_passes(callback<void()> const& checkpoint) {
        for (std::size_t number = 1; number < plans_.size(); ++number) {
            auto const which = static_cast<pass>(number);
            bool const is_due =
                round_->index == 0 || (rules_of(which).in_every_round &&
                                       !(round_->goes_on_after && rules_of(which).has_one_sample));
            if (plan_of(which).groups.empty() || !is_due) continue;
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
        std::vector<std::size_t> positions; ///< Of each reading's key.
    };

    /// Of an untraced sample.
    static seconds wall_of(readings const& sample) {
        return seconds{number_of(sample.all.front().value).value_or(0)};
    }

    plan& plan_of(pass which) { return plans_[static_cast<std::size_t>(which)]; }
    std::uint64_t& planned_rounds() { return into_->progress.planned_rounds; }

    void add_source(pass which, metric_source& source, origin from) {
        plan& steps = plan_of(which);
        if (steps.groups.empty()) steps.groups.emplace_back();
        steps.groups.back().sources.push_back(&source);
        for (auto const& key : source.keys()) {
            steps.positions.push_back(record_->add(key, which, from));
            if (from == origin::probe) from = origin::probe_detail;
        }
    }

    readings take(pass which, std::uint64_t iterations, event_phase phase,
                  std::span<gauge_mark const> marks = {}) {
        event_target target = *log_;
        target.phase = phase;
        // A result has one first call, and so have its events.
        target.paused = which != pass::untraced || round_->was_begun ||
                        (phase == event_phase::first_call && round_->index != 0);
        target.held_bytes = phase == event_phase::first_call ? 0 : std::size_t{1} << 20U;
        event_redirection const logging{target};
        readings taken;
        taken.about.iterations = iterations * team_->size();
        calls_ += taken.about.iterations;
        taken.about.first_call = phase == event_phase::first_call;
        taken.about.sample =
            pass_in(round_->earlier, which).samples + pass_in(into_->passes, which).samples;
        for (auto const& group : plan_of(which).groups) take_with(group, target, marks, taken);
        return taken;
    }

    void take_with(probe_group const& probes, event_target const& target,
                   std::span<gauge_mark const> marks, readings& into) try {
        for (bool again = true; again;) {
            if (asked_->set_up) asked_->set_up(into.about.iterations);
            team_->get_ready(marks);
            std::uint64_t const each = into.about.iterations / team_->size();
            run_probed(probes.switches, [&] { cpu_.source().leave_out(team_->run(each)); });
            again = std::ranges::count_if(probes.switches, &probe_switch::again) != 0;
            if (target.phase == event_phase::sample && !target.paused)
                audit_.look_at(*team_, into_->timed_by);
            if (!again) collect(probes, target, !marks.empty(), into);
            asked_->run_checks(target.phase.value_or(event_phase::sample));
            if (asked_->tear_down) asked_->tear_down();
        }
    } catch (...) {
        for (auto* const probe : probes.switches) probe->abandon();
        throw;
    }

    /// The body's events are logged in one pass only, but a probe's own rows in any.
    void collect(probe_group const& from, event_target target, bool is_marked,
                 readings& into) const {
        std::optional<event_redirection> logging;
        if (target.phase == event_phase::sample && std::exchange(target.paused, false))
            logging.emplace(std::move(target));
        for (auto* const source : from.sources) {
            bool const is_body = source == &team_->body(0);
            metric_source& whole = is_body ? team_->merged() : *source;
            into.read(whole, is_body ? unset_by_body : unset_by_probe);
            if (auto* const row = is_marked ? nullptr : whole.row_for_trials()) {
                derived_keys{*row, whole.keys(), std::span{into.all}.last(whole.keys().size()),
                             static_cast<double>(into.about.iterations), is_body}
                    .fill(into);
            }
        }
    }

    /// They count even where its numbers are dropped, as that of a recompile in the warm-up.
    void keep_warnings(readings const& taken) {
        for (auto const& warning : taken.about.warnings) into_->warn(warning);
    }

    readings make_first_call() {
        // Set-up's error is cleared, or the same one from the body could not be told from it.
        if (unchecked_cuda_error() != 0) into_->warn(earlier_cuda_error_warning(take_cuda_error()));
        return take(pass::untraced, 1, event_phase::first_call);
    }

    void keep_first_call(readings const& taken) {
        for (auto next = taken.all.begin();
             auto const position : plan_of(pass::untraced).positions) {
            metric& key = into_->metrics[position];
            if (round_->index == 0) taken.pass_reason_to(key);
            untouched_.note(position, *next, true);
            key.has_first_call = true;
            key.first = (next++)->value;
        }
        keep_warnings(taken);
    }

    void keep_sample(pass which, readings const& taken) {
        auto const& positions = plan_of(which).positions;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            taken.pass_reason_to(into_->metrics[positions[i]]);
            untouched_.note(positions[i], taken.all[i], false);
            record_->keep(positions[i], taken.all[i]);
        }
        keep_warnings(taken);
        char const* const name = enumerator_name(which);
        auto const sample = pass_in(into_->passes, name).samples;
        add_samples(into_->passes, name, {taken.about.iterations, 1, cupti_has_attached()});
        if (mark_on(*into_, name, sample, trait::marks_disturbed) != nullptr) return;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            for (auto const& part : taken.all[i].buckets)
                into_->metrics[positions[i]].pool.add(part);
        }
    }

    void find_unset_gauges() try {
        for (int call = 0; call < 2 && untouched_.any(); ++call) {
            readings const marked =
                take(pass::untraced, 1, event_phase::warm_up, untouched_.marks(first_of_body_));
            for (std::size_t i = 0; i < marked.all.size(); ++i) {
                if (marked.all[i].is_untouched)
                    untouched_.make_null(plan_of(pass::untraced).positions[i]);
            }
            keep_warnings(marked);
        }
        untouched_.hold_to_limits();
    } catch (std::exception const&) { // NOLINT(bugprone-empty-catch): a body that minds a mark
                                      // keeps that gauge itself
    }

    [[nodiscard]] bool warms_up() const {
        return !round_->goes_on_after && (!rules_->iterations || !rules_->repeat);
    }

    /// Returns the iteration count, and what the last sample took with its set-up.
    std::pair<std::uint64_t, seconds> warm_up(seconds overhead,
                                              std::optional<std::uint64_t> fixed) {
        if (!warms_up()) return {fixed.value_or(1), {}};
        auto const rounds =
            static_cast<double>(planned_rounds() != 0 ? planned_rounds() : usual_rounds);
        // Threads take some microseconds to set off and to end together.
        if (team_->size() > 1) overhead = std::max(overhead, seconds{5e-6});
        // `ab` gives only a ratio, and both its sides are equally warm.
        calibration search{overhead, fixed, rules_->repeat ? seconds{0} : rules_->budget / rounds,
                           round_->is_for_ab};
        seconds whole{};
        while (!search.settled()) {
            auto const began = clock::now();
            readings const taken = take(pass::untraced, search.iterations(), event_phase::warm_up);
            whole = clock::now() - began;
            search.report(wall_of(taken), whole);
            keep_warnings(taken);
        }
        return {search.iterations(), whole};
    }

    /// Brings a round that takes turns in step with its company: the same count in a sample, unless
    /// one is over four times as fast, and the same calls before the first. Returns that count.
    std::uint64_t fall_in_step(std::uint64_t own, bool is_fixed) {
        std::uint64_t const most = turns_->await(stage::sizing, own);
        // Where a process costs much, a few long ones take the place of many.
        seconds const longest = round_->is_for_ab            ? 25 * usual_budget
                                : round_->budget_buys_rounds ? 25 * rules_->budget
                                                             : seconds{};
        rules_->budget = std::max(rules_->budget, std::min(20 * turns_->longest(), longest));
        std::uint64_t const iterations = is_fixed || most > 4 * own ? own : most;
        std::uint64_t const each = calls_ / team_->size();
        std::uint64_t const behind = turns_->await(stage::catching_up, each) - each;
        warm_again(iterations == most && behind <= 4 * each ? behind : 0, iterations);
        return iterations;
    }

    /// At most `iterations` at a time, since a set-up may prepare for no more.
    void warm_again(std::uint64_t calls, std::uint64_t iterations) {
        while (calls != 0) {
            std::uint64_t const next = std::min(calls, iterations);
            keep_warnings(take(pass::untraced, next, event_phase::warm_up));
            calls -= next;
        }
    }

    readings take_sample(pass which, std::uint64_t iterations) {
        if (turns_->has_company() && warms_up() && which == pass::untraced)
            warm_again(calls_to_warm(iterations, sample_time_, turns_->lot()), iterations);
        return take(which, iterations, event_phase::sample);
    }

    std::uint64_t sample_untraced(seconds overhead) {
        std::vector<double> references;
        // With no warm-up, it would cool a sample's caches.
        if (warms_up()) references.push_back(time_reference());
        auto const fixed = counts_.fixed(*into_);
        auto const [own, sample_cost] = warm_up(overhead, fixed);
        sample_time_ = sample_cost;
        if (planned_rounds() == 0)
            planned_rounds() = affordable_rounds(round_->age() + 3 * sample_cost, rules_->budget);
        std::uint64_t const iterations = fall_in_step(own, fixed.has_value());
        warm_again(round_->goes_on_after.value_or(0), iterations);
        into_->rounds.resize(1);
        round_description& described = into_->rounds.front();
        described.earlier_calls = calls_;
        seconds timed{};
        seconds waited{};
        handoff_watch const handoff;
        for (stopping_rule rule{*into_, pass::untraced, *rules_, planned_rounds(), *turns_};
             rule.wants_sample();) {
            readings const taken = take_sample(pass::untraced, iterations);
            timed += wall_of(taken);
            waited += watch_.source().wait_in(wall_of(taken));
            keep_sample(pass::untraced, taken);
            // A lone round is long, and the machine's speed changes within it.
            if (warms_up() && planned_rounds() == 1 && timed > seconds{0.01} * references.size())
                references.push_back(time_reference(3));
        }
        if (!round_->goes_on_after) references.push_back(time_reference());
        described.reference_time_s = mean(references);
        described.cpu_wait = waited / timed;
        if (!round_->goes_on_after) described.handoff_time_s = handoff.time();
        return iterations;
    }

    void sample_pass(pass which) {
        std::uint64_t const iterations = counts_.in(which, *into_, planned_rounds());
        pass_rules const how = rules_of(which);
        turns_->await(stage_of(which, false));
        if (how.has_one_sample)
            return keep_sample(which, take(which, iterations, event_phase::sample));
        // The first launch after a tracer attaches pays for its set-up, which only a short body
        // feels.
        if (!how.replays && warms_up() && wall_times(*into_).back() < 1)
            take(which, 1, event_phase::warm_up);
        stopping_rule rule{*into_, which, *rules_, how.in_every_round ? planned_rounds() : 1,
                           *turns_};
        for (bool measured = false; rule.wants_sample();) {
            readings const taken = take_sample(which, iterations);
            for (auto const& one : taken.all) measured = measured || !is_null(one.value);
            keep_sample(which, taken);
            if (!measured) return;
        }
    }

    thread_team* team_;
    requests const* asked_;
    sampling_rules* rules_;
    event_target const* log_;
    round_plan const* round_;
    turn_taker* turns_;
    round_record* record_;
    result* into_;
    erased_probe<wall_probe> wall_;
    erased_probe<cpu_probe> cpu_{{}};
    switch_for<preemption_watch> watch_{{}};
    thread_audit audit_;
    untouched_gauges untouched_{*record_};
    std::uint64_t calls_ = 0;       ///< Of the body so far, on all threads.
    seconds sample_time_{};         ///< Of the last of the warm-up.
    std::size_t first_of_body_ = 0; ///< Among the keys.
    std::array<plan, mp::mp_size<enumerators_in<pass>>::value> plans_;
    iteration_counts counts_{rules_, round_, asked_->set_up_serves_one_iteration};
};

} // namespace runsheet::detail
