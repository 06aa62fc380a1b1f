#pragma once
// Takes a counting pass, in the process that was started for it. How often it calls the body
// depends as little as can be on the machine, so that two runs count the same work.
#include <runsheet/callgrind/function_profile.hpp>
#include <runsheet/harness/counting/heap_probe.hpp>
#include <runsheet/harness/counting/instruction_probe.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/requests.hpp>
#include <runsheet/harness/sampling/thread_team.hpp>
#include <runsheet/measure/runner.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/results/readings.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Adds a sample of `iterations` to a counting pass. `why_null` goes with any key that has no
/// value.
inline void add_count(result& to, pass which, metric_source&& row, std::uint64_t iterations,
                      std::string_view why_null) {
    readings taken;
    taken.read(row, why_null);
    for (auto next = taken.all.begin(); auto const& described : row.keys()) {
        if (to.find(described.key) == nullptr)
            add_key(to, described, enumerator_name(which),
                    next == taken.all.begin() ? origin::probe : origin::probe_detail);
        to.at(described.key).add((next++)->value);
        taken.pass_reason_to(to.at(described.key));
    }
    add_samples(to.passes, enumerator_name(which), {iterations, 1});
}

/// Where a counting process, whose body logs nothing, puts its tables.
inline event_target in_phase(event_target log, event_phase phase) {
    log.phase = phase;
    log.paused = false;
    return log;
}

class counting_pass {
public:
    counting_pass(thread_team& team, requests const& asked, sampling_rules const& rules,
                  result& into)
        : team_{&team}, asked_{&asked}, rules_{&rules}, into_{&into} {}

    /// For a pass that does not count it.
    void call_first() {
        struct {
            void start() {}
            void stop() {}
        } nothing;
        take(nothing, 1);
    }

    /// An iteration takes `time`.
    void count_allocations(seconds time) {
        heap_probe& probe = heap_probe::hooked();
        std::uint64_t const iterations = iterations_up_to(time < seconds{1e-5}   ? 10'000
                                                          : time < seconds{0.01} ? 100
                                                                                 : 1);
        std::vector<HeapUsage> rows;
        while (rows.size() < 3) {
            take(probe, iterations);
            rows.push_back(probe.collect());
        }
        for (auto const& row : rows)
            add_count(*into_, pass::allocations, row_source{row}, iterations * team_->size(), "");
    }

    /// With `by_function`, it also logs the tables to `log`.
    void count_instructions(std::string const& file_prefix, bool by_function,
                            event_target const& log) {
        instruction_probe probe{file_prefix};
        team_->count_no_waits(instruction_probe::toggle_this_thread);
        std::uint64_t const once = instructions_of(probe, 1);
        std::uint64_t const iterations = iterations_up_to(usual_sample / (once + 1));
        std::vector<InstructionCount> rows;
        std::vector<int> files;
        auto const keep = [&](std::uint64_t count) {
            rows.push_back({count});
            files.push_back(probe.latest_file());
        };
        std::uint64_t const samples = once > 50 * usual_sample ? 2 : once > usual_sample ? 3 : 5;
        if (samples == 2) keep(once);
        while (rows.size() < samples) keep(instructions_of(probe, iterations));
        probe.finish();

        std::uint64_t const in_all = iterations * team_->size();
        function_profile profile;
        for (int const file : by_function ? files : std::vector<int>{})
            profile.add(callgrind_file{read_file(probe.path_of(file).data())},
                        1 / static_cast<double>(in_all * samples));
        if (profile.found_body()) {
            for (auto& row : rows) row.top_function = profile.top_function();
            event_redirection const logging{in_phase(log, event_phase::sample)};
            log_rows<"functions">(profile.functions());
            log_rows<"stacks">(profile.stacks());
        }
        for (auto const& row : rows) {
            add_count(*into_, pass::instructions, row_source{row}, in_all,
                      "the program has no symbols; do not strip it");
        }
    }

    /// A power of ten, so that a small change to the body seldom changes it.
    [[nodiscard]] std::uint64_t iterations_up_to(std::uint64_t most) const {
        if (asked_->set_up_serves_one_iteration) return 1;
        most = std::min<std::uint64_t>(
            {most, rules_->iterations.value_or(most), asked_->set_up ? 100U : 10'000U});
        std::uint64_t iterations = 1;
        while (iterations * 10 <= most) iterations *= 10;
        return iterations;
    }

    /// Calls the body between the `start` and the `stop` of a probe.
    template <class Probe>
    void take(Probe& probe, std::uint64_t iterations) {
        if (asked_->set_up) asked_->set_up(iterations * team_->size());
        watch(probe, iterations, &any_body::run);
        if (asked_->tear_down) asked_->tear_down();
    }

    [[nodiscard]] result& taken() const { return *into_; }

private:
    static constexpr std::uint64_t usual_sample = 2'000'000; ///< In instructions.

    /// Less those of the same loop around nothing.
    std::uint64_t instructions_of(instruction_probe& probe, std::uint64_t iterations) {
        watch(probe, iterations, &any_body::run_empty);
        std::uint64_t const loop = probe.latest_count();
        take(probe, iterations);
        return std::max(probe.latest_count(), loop) - loop;
    }

    /// The probe is inside the device sync, whose waiting would be counted too. It is not inlined,
    /// so that both loops are reached by the same instructions.
    template <class Probe>
    [[gnu::noinline]] void watch(Probe& probe, std::uint64_t iterations, thread_team::loop run) {
        team_->get_ready();
        run_probed({}, [&] {
            probe.start();
            team_->run(iterations, run);
            probe.stop();
        });
    }

    thread_team* team_;
    requests const* asked_;
    sampling_rules const* rules_;
    result* into_;
};

} // namespace runsheet::detail
