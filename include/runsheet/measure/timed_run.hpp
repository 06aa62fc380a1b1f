#pragma once
#include <runsheet/measure/body.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/measure/runner.hpp>
#include <runsheet/results/breaches.hpp>
#include <runsheet/schema/per_iteration.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

namespace runsheet {
namespace detail {

/// The probe's result, with a reason in `info` for each of its nulls.
template <meant_as_probe Probe>
result_of<Probe> collect_explained(Probe& source, sample_info& info) {
    auto row = collect_from(source, info);
    info.explain_nulls(row, unset_by_probe);
    return row;
}

} // namespace detail

/// Calls `body` exactly once, with a zeroed schema if it takes one, and returns that schema or the
/// one that it returned, wall and CPU time, and each probe's result. Times include waiting for the
/// GPU. If `body` throws, every probe is stopped and can be used again. Two equal keys are a
/// compile error.
template <class Body, detail::meant_as_probe... Probes>
auto timed_run(Body&& body, Probes&&... probes) {
    using namespace detail;
    using result = measurement<WallTime, CpuTime, metrics_of<Body>, result_of<Probes>...>;
    check_per_iteration_keys(counter_list<result>{});

    std::tuple<switch_for<Probes&>...> given{probes...};
    switch_for<only_with<Body, cpu_probe>> cpu{{}};
    switch_for<only_with<Body, wall_probe>> wall{{}};

    // A tracer starts and stops slowly, so it goes outside all others; the wall clock is innermost.
    std::array<probe_switch*, sizeof...(Probes) + 2> order{};
    std::size_t placed = 0;
    for (int const layer : {0, 1, 2}) {
        [[maybe_unused]] auto const place = [&](probe_switch& one_probe) {
            bool const slow = rules_of(one_probe.runs_in()).starts_slowly;
            if ((one_probe.sets_up() ? 2 : slow ? 0 : 1) == layer) order[placed++] = &one_probe;
        };
        std::apply([&](auto&... switches) { (place(switches), ...); }, given);
    }
    order[placed] = &cpu;
    order[placed + 1] = &wall;

    metrics_of<Body> metrics{};
    run_probed(order, [&] { repeat_body(body, metrics, 1, [] {}); });

    sample_info info;
    info.explain_nulls(metrics, unset_by_body);
    result measured{{{collect_from(wall.source(), info)},
                     {collect_from(cpu.source(), info)},
                     {std::move(metrics)},
                     {collect_explained(probes, info)}...},
                    std::move(info)};
    if constexpr (mp::mp_any_of<field_list<result>, is_rate>::value)
        measured.info.explain_nulls(measured, "its counter has no value");
    if constexpr (has_limits(field_list<result>{})) warn_of_breaches(measured, measured.info);
    return measured;
}

} // namespace runsheet
