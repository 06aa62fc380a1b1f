#pragma once
#include <runsheet/schema/fixed_string.hpp>
#include <runsheet/schema/members/units.hpp>

#include <boost/describe/enum.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace runsheet {

/// How two values of a key combine. Labelled values are of the kind `tally`.
BOOST_DEFINE_ENUM_CLASS(kind, counter, gauge, peak, tally)

/// Which way a key is better.
BOOST_DEFINE_ENUM_CLASS(direction, lower, higher)

namespace detail {

template <class T>
concept atomic_value = requires(T const& held) {
    T::is_always_lock_free;
    { held.load() } -> std::same_as<typename T::value_type>;
};

template <class Value, class Atomic>
concept storable_in =
    atomic_value<Atomic> && std::convertible_to<Value, typename Atomic::value_type>;

/// Lets a wrapper derive from a number, bool or enum and still be used like one.
template <class T>
struct boxed {
    T value{};

    constexpr boxed() = default;
    constexpr boxed(T initial) : value{initial} {}
    constexpr operator T&() { return value; }
    constexpr operator T const&() const { return value; }
    // Templates, or `+= 1` would be as good a match for the built-in operator.
    constexpr T& operator+=(plain_number auto more) {
        return value = static_cast<T>(value + static_cast<T>(more));
    }
    constexpr T& operator-=(plain_number auto less) {
        return value = static_cast<T>(value - static_cast<T>(less));
    }
    template <class U>
    constexpr T& operator+=(boxed<U> const& more) {
        return *this += more.value;
    }
    constexpr T& operator--() { return --value; }
    constexpr T& operator++() { return ++value; }
    constexpr T operator++(int) { return value++; }
};

template <class T>
using wrapped_base = std::conditional_t<std::is_class_v<T>, T, boxed<T>>;

/// A `T` in every use, with a `Tag` that the field table reads.
template <class T, class Tag>
struct tagged : wrapped_base<T> {
    using base = wrapped_base<T>;
    using base::base;
    constexpr tagged() : base() {}
    constexpr tagged(base const& initial) : base(initial) {}

    /// An atomic cannot be assigned by way of a temporary, as any other type is.
    template <class Value>
        requires storable_in<Value, T>
    tagged& operator=(Value value) {
        this->store(static_cast<decltype(this->load())>(value));
        return *this;
    }

    // A template, so that `wrapped == 3` converts the wrapper and not the 3.
    template <std::same_as<tagged> Same>
        requires std::equality_comparable<T>
    friend constexpr bool operator==(Same const& left, Same const& right) {
        return static_cast<T const&>(left) == static_cast<T const&>(right);
    }
};

/// The tag of `counter` and `gauge`. Each of those that follow is of the wrapper with a like name.
template <kind Kind>
struct kind_tag {
    static constexpr kind combines_as = Kind;
};
struct rate_tag : kind_tag<kind::counter> {};
struct higher_tag {};
// nvcc cannot write out a template argument of class type once an alias has been resolved, so these
// take characters and integers.
template <char... Name>
struct name_tag {
    static constexpr fixed_string<sizeof...(Name)> name{{Name..., '\0'}};
};
template <char... Text>
struct help_tag {
    static constexpr fixed_string<sizeof...(Text)> help{{Text..., '\0'}};
};
template <std::uint64_t Bits, std::uint64_t Unit, bool IsLeast, bool IsMost>
struct limit_tag {
    static constexpr double bound = constant{Bits, Unit}.value();
    static constexpr std::uint64_t bound_unit = Unit;
    static constexpr bool is_least = IsLeast, is_most = IsMost;
};

template <template <char...> class Tag, fixed_string Text>
struct spelt {
    template <class Places>
    struct at;
    template <std::size_t... Place>
    struct at<std::index_sequence<Place...>> {
        using type = Tag<Text.text[Place]...>;
    };
    using type = typename at<std::make_index_sequence<Text.view().size()>>::type;
};

/// Says something to a probe, and nothing to the field table.
template <fixed_string Text>
struct note_tag {
    static constexpr auto text = Text;
};

} // namespace detail

/// Makes a floating-point member add up, like an integer.
template <class T>
using counter = detail::tagged<T, detail::kind_tag<kind::counter>>;

/// Makes an integer, duration or `bytes` member keep its last write, like a float.
template <class T>
using gauge = detail::tagged<T, detail::kind_tag<kind::gauge>>;

/// A counter that also gives `<key>_per_s` in a timed run.
template <class T>
using rate = detail::tagged<T, detail::rate_tag>;

/// Gives the member's keys a help text.
template <detail::fixed_string Text, class T>
using with_help = detail::tagged<T, typename detail::spelt<detail::help_tag, Text>::type>;

/// These fail an experiment in which an iteration is past `Bound`, a number in the key's unit or a
/// value such as `5ms`.
template <detail::constant Bound, class T>
using at_most = detail::tagged<T, detail::limit_tag<Bound.bits, Bound.unit, false, true>>;
template <detail::constant Bound, class T>
using at_least = detail::tagged<T, detail::limit_tag<Bound.bits, Bound.unit, true, false>>;
template <detail::constant Bound, class T>
using exactly = detail::tagged<T, detail::limit_tag<Bound.bits, Bound.unit, true, true>>;

/// Tells comparisons that a rise is an improvement.
template <class T>
using higher_is_better = detail::tagged<T, detail::higher_tag>;

/// Writes the member under `Name` instead of its own name. The unit suffix still follows.
template <detail::fixed_string Name, class T>
using named = detail::tagged<T, typename detail::spelt<detail::name_tag, Name>::type>;

/// Writes each key of the schema `T` after `Prefix` and `_`. An empty prefix adds nothing.
template <detail::fixed_string Prefix, class T>
using prefixed = named<Prefix, T>;

/// The largest value observed; null until there is one.
template <class T>
struct peak {
    std::optional<T> largest;
    bool saw_nan = false; ///< NaN has no place in the order, but it breaks a limit.

    constexpr void observe(T const& value) {
        auto const number = detail::to_number(value);
        if (detail::is_nan(number)) {
            saw_nan = true;
        } else if (!largest || detail::to_number(*largest) < number) {
            largest = value;
        }
    }
    friend constexpr bool operator==(peak const& left, peak const& right) {
        return left.largest == right.largest;
    }
};

} // namespace runsheet
