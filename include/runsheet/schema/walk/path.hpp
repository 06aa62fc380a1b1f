#pragma once
// The steps that lead from a schema down to one stored value.
#include <boost/mp11/list.hpp>
#include <cstddef>
#include <optional>
#include <type_traits>

namespace runsheet::detail {

/// Into a data member of a struct.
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

/// From a struct into one of its bases.
template <class Inner>
struct into_base {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return static_cast<std::conditional_t<std::is_const_v<Outer>, Inner const, Inner>&>(outer);
    }
};

/// From a wrapper, such as `gauge`, into what it wraps.
template <class Inner, class Tag>
struct into_wrapped : into_base<Inner> {};

/// A declaration from outside the struct, which leaves the value where it is.
template <class Tag>
struct into_wrapped<void, Tag> {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return outer; // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the walk
    }
};

/// Into an element of an array. `Index` is `std::size_t` or the array's enum. The element's name
/// stands in the key from `From` to `To`, after an underscore unless it is the start.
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

/// Into the largest value that a `peak` has seen.
struct into_peak {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return outer.largest;
    }
};

/// Into the value of an optional that has one.
struct into_optional {
    template <class Outer>
    static constexpr auto& enter(Outer& outer) {
        return *outer; // NOLINT(bugprone-unchecked-optional-access): every caller checks
    }
};

template <class Step>
using index_of = typename Step::index_type;

template <class... Steps>
struct path;

template <class Path>
struct sorted_steps;

template <>
struct path<> {
    static constexpr bool nullable = false;

    template <class Value>
    static constexpr Value* find(Value& value) {
        return __builtin_addressof(value);
    }
    template <class Value>
    static constexpr Value& make(Value& value) {
        return value;
    }
    template <class Value, class Visitor>
    static constexpr void follow(Value const& value, Visitor& visit) {
        visit(value);
    }
    template <class Value>
    static constexpr void restore(Value& value, Value const& model) {
        value = model;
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

    /// Makes the value as it is in `model`, and empties an optional on the way that is empty there.
    /// It fills no optional schema.
    template <class Outer>
    static constexpr void restore(Outer& outer, Outer const& model) {
        if constexpr (optional_here) {
            if (!model.has_value()) return outer.reset();
            if constexpr (sorted_steps<path>::ends_optional && !rest::nullable) {
                if (!outer.has_value()) outer.emplace();
            }
            if (!outer.has_value()) return;
        }
        rest::restore(Step::enter(outer), Step::enter(model));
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

/// The steps of a path by their sort, outermost first. Each case builds on the rest of the path,
/// which the compiler has often met before.
template <class Path>
struct sorted_steps {
    using members = boost::mp11::mp_list<>;
    using tags = boost::mp11::mp_list<>;
    using elements = boost::mp11::mp_list<>;
    static constexpr bool ends_optional = false;
};

template <class Step, class... Rest>
struct sorted_steps<path<Step, Rest...>> : sorted_steps<path<Rest...>> {};

template <template <auto> class Into, auto Member, class... Rest>
struct sorted_steps<path<Into<Member>, Rest...>> : sorted_steps<path<Rest...>> {
    using members =
        boost::mp11::mp_push_front<typename sorted_steps<path<Rest...>>::members, Into<Member>>;
};

template <class Inner, class Tag, class... Rest>
struct sorted_steps<path<into_wrapped<Inner, Tag>, Rest...>> : sorted_steps<path<Rest...>> {
    using tags = boost::mp11::mp_push_front<typename sorted_steps<path<Rest...>>::tags, Tag>;
};

template <std::size_t Position, class Index, std::size_t From, std::size_t To, class... Rest>
struct sorted_steps<path<into_element<Position, Index, From, To>, Rest...>>
    : sorted_steps<path<Rest...>> {
    using elements = boost::mp11::mp_push_front<typename sorted_steps<path<Rest...>>::elements,
                                                into_element<Position, Index, From, To>>;
};

template <class... Rest>
struct sorted_steps<path<into_optional, Rest...>> : sorted_steps<path<Rest...>> {
    static constexpr bool ends_optional =
        boost::mp11::mp_empty<typename sorted_steps<path<Rest...>>::members>::value ||
        sorted_steps<path<Rest...>>::ends_optional;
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
constexpr bool optional_itself = sorted_steps<Path>::ends_optional;

} // namespace runsheet::detail
