#pragma once
// The steps that lead from a schema down to one stored value.
#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/list.hpp>
#include <memory>
#include <type_traits>

namespace runsheet::detail {

template <auto Member>
struct into_member {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return outer.*Member;
    }
};

/// Into a base class, or out of a wrapper.
template <class Inner>
struct into_base {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return static_cast<std::conditional_t<std::is_const_v<Outer>, Inner const, Inner>&>(outer);
    }
};

struct into_peak {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return outer.largest;
    }
};

struct into_optional {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return *outer; // NOLINT(bugprone-unchecked-optional-access): every caller checks
    }
};

template <class Step>
struct is_member_step : std::false_type {};
template <auto Member>
struct is_member_step<into_member<Member>> : std::true_type {};

template <class... Steps>
struct path;

template <>
struct path<> {
    static constexpr bool nullable = false;

    template <class Value>
    static constexpr Value* find(Value& value) {
        return std::addressof(value);
    }
    template <class Value>
    static constexpr Value& make(Value& value) {
        return value;
    }
};

template <class Step, class... Rest>
struct path<Step, Rest...> {
    using rest = path<Rest...>;
    static constexpr bool optional_here = std::is_same_v<Step, into_optional>;
    static constexpr bool nullable = optional_here || rest::nullable;

    /// The value, or nullptr where an optional on the way is empty.
    template <class Outer>
    static constexpr auto* find(Outer& outer) {
        if constexpr (optional_here) {
            return outer.has_value() ? rest::find(Step::enter(outer)) : nullptr;
        } else {
            return rest::find(Step::enter(outer));
        }
    }

    /// The value, after filling every empty optional on the way.
    template <class Outer>
    static constexpr auto& make(Outer& outer) {
        if constexpr (optional_here) {
            if (!outer.has_value()) outer = Outer{typename Outer::value_type{}};
        }
        return rest::make(Step::enter(outer));
    }

    /// Empties the innermost optional on the way.
    template <class Outer>
    static constexpr void clear(Outer& outer) {
        if constexpr (!rest::nullable) {
            outer.reset();
        } else if constexpr (optional_here) {
            if (outer.has_value()) rest::clear(Step::enter(outer));
        } else {
            rest::clear(Step::enter(outer));
        }
    }
};

/// The described members on a path, outermost first.
template <class Path>
using members_on =
    boost::mp11::mp_copy_if<boost::mp11::mp_rename<Path, boost::mp11::mp_list>, is_member_step>;

/// Whether the innermost member is itself optional, and not just a part of an optional schema.
template <class Path>
constexpr bool optional_itself = [] {
    namespace mp = boost::mp11;
    using inside_out = mp::mp_reverse<mp::mp_rename<Path, mp::mp_list>>;
    return mp::mp_find<inside_out, into_optional>::value <
           mp::mp_find_if<inside_out, is_member_step>::value;
}();

} // namespace runsheet::detail
