#pragma once
// One template for each way to get a schema wrong. A C++20 static_assert message is a literal, so
// the template's arguments carry the user's member or struct into the error. The assertions are in
// function bodies, which lets the compiler go on without a cascade of further errors.
#include <boost/mp11/algorithm.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace runsheet {

/// Specialise as true for a struct whose description leaves members out on purpose.
template <class Schema>
inline constexpr bool partly_described = false;

namespace detail {

template <class...>
inline constexpr bool never = false;

template <class T>
concept mistake = requires { &T::report; };

template <class T>
using is_mistake = std::bool_constant<mistake<T>>;

template <class List>
inline constexpr bool any_mistake = boost::mp11::mp_any_of<List, is_mistake>::value;

template <class Member, class Type>
struct unsupported_type {
    static void report() {
        static_assert(
            never<Member>,
            "runsheet: this member's type is not supported; use a number, bool, "
            "std::string, duration, unit type, std::array, or a described enum or struct");
    }
};

template <class Struct>
struct not_described {
    static void report() {
        static_assert(never<Struct>, "runsheet: this struct has no description; put "
                                     "BOOST_DESCRIBE_STRUCT after it, in its own namespace");
    }
};

template <class Member, class Type>
struct needs_a_number {
    static void report() {
        static_assert(never<Member>,
                      "runsheet: a counter, rate, limit, peak, distribution or labelled value "
                      "needs a number, duration or unit type; remove the wrapper from this member");
    }
};

template <class Member>
struct labelled_gauge {
    static void report() {
        static_assert(never<Member>, "runsheet: labelled values are sums, and cannot be gauges; "
                                     "use an array or an enum_array of gauges");
    }
};

template <class Member>
struct unsuited_trait {
    static void report() {
        static_assert(never<Member>,
                      "runsheet: this member's trait does not suit its type; a device's time or a "
                      "mark is one number or bool, and a condition is a gauge");
    }
};

template <class Member>
struct unusable_percentiles {
    static void report() {
        static_assert(never<Member>, "runsheet: a distribution's percentiles lie above 0 and at "
                                     "most at 100; list them from the lowest, each once");
    }
};

template <class Member>
struct cannot_be_read {
    static void report() {
        static_assert(never<Member>, "runsheet: a std::string_view cannot keep the text that is "
                                     "read; make this member a std::string");
    }
};

template <class Member>
struct atomic_in_recorder {
    static void report() {
        static_assert(never<Member>, "runsheet: a recorder is safe from any thread, and takes no "
                                     "std::atomic; give this member the plain type");
    }
};

template <class Member>
struct unusable_name {
    static void report() {
        static_assert(
            never<Member>,
            "runsheet: this member's key, prefix or unit suffix is unusable; write it "
            "with letters, digits, '_', '.' and '-', and start with neither of the last two");
    }
};

template <class First, class Second>
struct same_key {
    static void report() {
        static_assert(never<First>, "runsheet: two members have the same key; rename one, or "
                                    "wrap it in runsheet::named or runsheet::prefixed");
    }
};

template <class First, class Second>
struct same_per_iteration_key {
    static void report() {
        static_assert(never<First>, "runsheet: two counters, x and total_x, would both be read as "
                                    "per_iter_x; rename one, or wrap it in runsheet::named");
    }
};

template <class Schema>
struct member_left_out {
    static void report() {
        static_assert(never<Schema>,
                      "runsheet: this struct has a member or base that its description leaves "
                      "out; list it, or specialise runsheet::partly_described as true");
    }
};

template <class Schema, class Base>
struct unusable_base {
    static void report() {
        static_assert(never<Schema>, "runsheet: a described base must be public and have a "
                                     "description of its own; describe it or stop listing it");
    }
};

template <class Member>
struct reserved_event_key {
    static void report() {
        static_assert(never<Member>,
                      "runsheet: every event row already has this member's key (runsheet, table, "
                      "run, experiment, attempt, phase, scope, time); rename the member");
    }
};

/// Raises the compile error of `T`, if it is a mistake.
template <class T>
constexpr void report_if_mistake() {
    if constexpr (mistake<T>) {
        [[maybe_unused]] auto* const instantiated = &T::report;
    }
}

/// Initializes a member of any type, so that the members of an aggregate can be counted.
struct any_initializer {
    template <class T>
    operator T() const;
};

template <std::size_t>
using initializer_at = any_initializer;

/// Whether aggregate `T` has at least as many bases and members as there are indices.
template <class T, std::size_t... Index>
constexpr bool takes_initializers(std::index_sequence<Index...> /*count*/) {
    return requires { T{initializer_at<Index>{}...}; };
}

/// Boost.Describe drops an unlisted member silently, so count. Only aggregates can be counted.
template <class T, std::size_t Described>
constexpr bool leaves_something_out() {
    if constexpr (std::is_aggregate_v<T> && !partly_described<T>) {
        return takes_initializers<T>(std::make_index_sequence<Described + 1>{});
    } else {
        return false;
    }
}

} // namespace detail
} // namespace runsheet
