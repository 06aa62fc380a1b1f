#pragma once
// One template for each way to get a schema wrong. A C++20 static_assert message is a literal, so
// the template's arguments carry the user's member or struct into the error. The assertions are in
// function bodies, which lets the compiler go on without a cascade of further errors. Those are
// constexpr, or g++ would stop at the second.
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
    static constexpr void report() {
        using element = std::remove_cv_t<std::remove_pointer_t<std::decay_t<Type>>>;
        if constexpr (std::is_const_v<Type>) {
            static_assert(never<Member>, "runsheet: this member's type is not supported, since it "
                                         "is const; remove the const, or leave the member out");
        } else if constexpr (std::is_same_v<element, char>) {
            static_assert(never<Member>,
                          "runsheet: this member's type is not supported; for a text use "
                          "std::string or std::string_view, or leave the member out");
        } else if constexpr (requires { typename Type::mapped_type; }) {
            static_assert(never<Member>,
                          "runsheet: this member's type is not supported; use a map from "
                          "std::string to a number or duration, or leave the member out");
        } else if constexpr (requires(Type& many) { many.begin(); }) {
            static_assert(never<Member>,
                          "runsheet: this member's type is not supported; for many values use "
                          "std::array, runsheet::distribution or a map from std::string, or leave "
                          "the member out");
        } else if constexpr (std::is_enum_v<Type>) {
            static_assert(never<Member>, "runsheet: this member's type is not supported until it "
                                         "is described; put BOOST_DESCRIBE_ENUM after the enum");
        } else if constexpr (std::is_class_v<Type> && std::is_aggregate_v<Type>) {
            static_assert(
                never<Member>,
                "runsheet: this member's type is not supported until it is described; "
                "put BOOST_DESCRIBE_STRUCT after the struct, or make it a runsheet::unit");
        } else {
            static_assert(never<Member>,
                          "runsheet: this member's type is not supported; use a number, bool, "
                          "std::string, duration or described struct, or leave the member out");
        }
    }
};

template <class Schema, class Member>
struct stray_declaration {
    static constexpr void report() {
        static_assert(
            never<Member>,
            "runsheet: this declaration names no member that the struct's description "
            "lists; write member<&Struct::name>, and declare a base's members for the base");
    }
};

template <class Struct>
struct not_described {
    static constexpr void report() {
        static_assert(never<Struct>, "runsheet: this struct has no description; put "
                                     "BOOST_DESCRIBE_STRUCT after it, in its own namespace");
    }
};

template <class Member, class Type>
struct needs_a_number {
    static constexpr void report() {
        static_assert(never<Member>,
                      "runsheet: a counter, rate, limit, peak, distribution or labelled value "
                      "needs a number, duration or unit type; remove the wrapper from this member");
    }
};

template <class Member>
struct labelled_gauge {
    static constexpr void report() {
        static_assert(never<Member>,
                      "runsheet: labelled values are sums, and cannot be gauges or peaks; "
                      "use an array or an enum_array of those");
    }
};

template <class Member>
struct unsuited_trait {
    static constexpr void report() {
        static_assert(never<Member>,
                      "runsheet: this member's trait does not suit its type; a device's time or a "
                      "mark is one number or bool, and a condition is a gauge");
    }
};

template <class Member>
struct unusable_percentiles {
    static constexpr void report() {
        static_assert(never<Member>, "runsheet: a distribution's percentiles lie above 0 and at "
                                     "most at 100; list them from the lowest, each once");
    }
};

template <class Member>
struct cannot_be_read {
    static constexpr void report() {
        static_assert(never<Member>, "runsheet: a std::string_view cannot keep the text that is "
                                     "read; make this member a std::string");
    }
};

template <class Member>
struct atomic_in_recorder {
    static constexpr void report() {
        static_assert(never<Member>, "runsheet: a recorder is safe from any thread, and takes no "
                                     "std::atomic; give this member the plain type");
    }
};

template <class Member>
struct unusable_name {
    static constexpr void report() {
        static_assert(
            never<Member>,
            "runsheet: this member's key, prefix or unit suffix is unusable; write it "
            "with letters, digits, '_', '.' and '-', and start with neither of the last two");
    }
};

template <class First, class Second>
struct same_key {
    static constexpr void report() {
        static_assert(never<First>, "runsheet: two members have the same key; rename one, or "
                                    "wrap it in runsheet::named or runsheet::prefixed");
    }
};

template <class First, class Second>
struct same_per_iteration_key {
    static constexpr void report() {
        static_assert(never<First>, "runsheet: two counters, x and total_x, would both be read as "
                                    "per_iter_x, and every timed run has total_time and "
                                    "total_cpu_time; rename one, or wrap it in runsheet::named");
    }
};

template <class Schema>
struct member_left_out {
    static constexpr void report() {
        static_assert(never<Schema>,
                      "runsheet: this struct has a member or base that its description leaves "
                      "out; list it, or specialise runsheet::partly_described as true");
    }
};

template <class Schema, class Base>
struct unusable_base {
    static constexpr void report() {
        static_assert(never<Schema>, "runsheet: a described base must be public and have a "
                                     "description of its own; describe it or stop listing it");
    }
};

template <class Member>
struct reserved_event_key {
    static constexpr void report() {
        static_assert(never<Member>,
                      "runsheet: every event row already has this member's key (runsheet, table, "
                      "run, experiment, attempt, phase, scope, time); rename the member");
    }
};

/// Raises the compile error of `T`, if it is a mistake.
template <class T>
constexpr void report_if_mistake() {
    if constexpr (mistake<T>) T::report();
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
