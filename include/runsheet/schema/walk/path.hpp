#pragma once
// The steps that lead from a schema down to one stored value.
#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/bind.hpp>
#include <boost/mp11/list.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>

namespace runsheet::detail {

template <auto Member>
struct into_member {
    static constexpr auto pointer = Member;

    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return outer.*Member;
    }
};

/// Into what a member function returns.
template <auto Function>
struct into_result {
    static constexpr auto pointer = Function;

    template <class Outer>
    static constexpr decltype(auto) enter(Outer const& outer) {
        return (outer.*Function)();
    }
};

template <class Inner>
struct into_base {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return static_cast<std::conditional_t<std::is_const_v<Outer>, Inner const, Inner>&>(outer);
    }
};

template <class Inner, class Tag>
struct into_wrapped : into_base<Inner> {
    using tag = Tag;
};

/// `Index` is `std::size_t` or an array's enum. The element's name stands in the key from `From`
/// to `To`, after an underscore unless it is the start.
template <std::size_t Position, class Index, std::size_t From, std::size_t To>
struct into_element {
    using index_type = Index;
    static constexpr std::size_t from = From, to = To;

    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        if constexpr (std::is_enum_v<Index>) {
            return outer.values[Position];
        } else {
            return outer[Position];
        }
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
template <auto Function>
struct is_member_step<into_result<Function>> : std::true_type {};

template <class Step>
using tag_of = typename Step::tag;

template <class Step>
using index_of = typename Step::index_type;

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
    template <class Value, class Visitor>
    static constexpr void follow(Value const& value, Visitor& visit) {
        visit(value);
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

    /// Calls `visit` with the value or `std::nullopt`, while a function's result on the way lives.
    template <class Outer, class Visitor>
    static constexpr void follow(Outer const& outer, Visitor& visit) {
        if constexpr (optional_here) {
            if (!outer.has_value()) return visit(std::nullopt);
        }
        rest::follow(Step::enter(outer), visit);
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

/// The steps of a path by their sort, outermost first.
template <class Path>
struct sorted_steps {
    using all = boost::mp11::mp_rename<Path, boost::mp11::mp_list>;
    template <template <class...> class Part>
    using having = boost::mp11::mp_copy_if_q<
        all, boost::mp11::mp_bind_front<boost::mp11::mp_valid_q, boost::mp11::mp_quote<Part>>>;

    using members = boost::mp11::mp_copy_if<all, is_member_step>;
    using tags = boost::mp11::mp_transform<tag_of, having<tag_of>>;
    using elements = having<index_of>;
};

// Most paths are of this form, and it saves them three searches.
template <auto... Members>
struct sorted_steps<path<into_member<Members>...>> {
    using members = boost::mp11::mp_list<into_member<Members>...>;
    using tags = boost::mp11::mp_list<>;
    using elements = boost::mp11::mp_list<>;
};

/// The described members on a path.
template <class Path>
using members_on = typename sorted_steps<Path>::members;

/// The tags of the wrappers on a path.
template <class Path>
using tags_on = typename sorted_steps<Path>::tags;

/// The steps into arrays.
template <class Path>
using elements_on = typename sorted_steps<Path>::elements;

/// Whether the innermost member is itself optional, and not just a part of an optional schema.
template <class Path>
constexpr bool optional_itself = [] {
    namespace mp = boost::mp11;
    using inside_out = mp::mp_reverse<mp::mp_rename<Path, mp::mp_list>>;
    return mp::mp_find<inside_out, into_optional>::value <
           mp::mp_find_if<inside_out, is_member_step>::value;
}();

} // namespace runsheet::detail
