#pragma once
// Calling a user's body: finding its schema, and repeating it so that nothing is optimised away.
#include <runsheet/measure/do_not_optimize.hpp>
#include <runsheet/schema/combined.hpp>
#include <runsheet/schema/fields.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

using no_metrics = combined<>;

template <class Result, class Parameter>
std::type_identity<Parameter> parameter_of(Result (*)(Parameter));
template <class Result, class Class, class Parameter>
std::type_identity<Parameter> parameter_of(Result (Class::*)(Parameter));
template <class Result, class Class, class Parameter>
std::type_identity<Parameter> parameter_of(Result (Class::*)(Parameter) const);
template <class Result, class Class, class Parameter>
std::type_identity<Parameter> parameter_of(Result (Class::*)(Parameter) &);
template <class Result, class Class, class Parameter>
std::type_identity<Parameter> parameter_of(Result (Class::*)(Parameter) const&);

template <class Body>
using function_parameter = typename decltype(detail::parameter_of(std::declval<Body>()))::type;
template <class Body>
using operator_parameter = function_parameter<decltype(&Body::operator())>;

/// The one parameter of a body, or void if it has none or is generic.
template <class Body>
using body_parameter =
    mp::mp_eval_or<mp::mp_eval_or<void, function_parameter, Body>, operator_parameter, Body>;

template <class Parameter>
concept writable_struct =
    std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>> &&
    meant_as_schema<std::remove_reference_t<Parameter>>;

/// The mistake of a body whose parameter cannot take its metrics.
template <class Parameter>
struct unusable_body {
    static constexpr void report() {
        static_assert(never<Parameter>,
                      "runsheet: a body takes nothing, or one described struct by non-const "
                      "reference; write [&](Metrics& m)");
    }
};

/// What a body that takes nothing returns, or void.
template <class Body>
using returned_by = std::remove_cvref_t<mp::mp_eval_or<void, std::invoke_result_t, Body&>>;

/// A timed run's result is a schema too, but its times would clash with those of the caller.
template <class Body>
concept returns_schema = schema<returned_by<Body>> && !combination<returned_by<Body>>;

template <class Body>
constexpr auto find_metrics() {
    using parameter = body_parameter<std::decay_t<Body>>;
    using metrics = std::remove_reference_t<parameter>;
    if constexpr (writable_struct<parameter> && schema<metrics>) { // NOLINT(bugprone-branch-clone)
        return std::type_identity<metrics>{};
    } else if constexpr (writable_struct<parameter>) {
        report_if_mistake<not_described<metrics>>();
        return std::type_identity<no_metrics>{};
    } else if constexpr (returns_schema<Body>) {
        return std::type_identity<returned_by<Body>>{};
    } else {
        if constexpr (!std::invocable<Body&>) report_if_mistake<unusable_body<parameter>>();
        return std::type_identity<no_metrics>{};
    }
}

/// The schema that `Body` fills or returns.
template <class Body>
using metrics_of = typename decltype(find_metrics<Body>())::type;

template <class Body, class... Metrics>
[[gnu::always_inline]] inline void call_and_keep(Body& body, Metrics&... metrics) {
    if constexpr (std::is_void_v<std::invoke_result_t<Body&, Metrics&...>>) {
        body(metrics...);
    } else {
        do_not_optimize(body(metrics...));
    }
}

/// Calls `after_each` after each call, and a barrier before that. The barrier covers only memory
/// whose address has escaped, so the body, and through it all that it captures, escapes first.
template <class Body, class AfterEach>
void repeat_body(Body& body, [[maybe_unused]] metrics_of<Body>& metrics, std::uint64_t iterations,
                 AfterEach after_each) {
    using row = metrics_of<Body>;
    do_not_optimize(__builtin_addressof(body));
    do_not_optimize(__builtin_addressof(metrics));
    for (; iterations != 0; --iterations) {
        if constexpr (std::same_as<row, no_metrics>) {
            if constexpr (std::invocable<Body&>) call_and_keep(body);
        } else if constexpr (std::invocable<Body&, row&>) {
            call_and_keep(body, metrics);
        } else if constexpr (std::is_move_assignable_v<row>) {
            metrics = body();
        } else {
            copy_stored_values<row>(metrics, body());
        }
        asm volatile("" : : : "memory");
        after_each();
    }
}

} // namespace runsheet::detail
