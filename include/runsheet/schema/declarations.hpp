#pragma once
// Wrappers for the members of a struct whose types cannot be changed.
#include <runsheet/schema/members/wrappers.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/list.hpp>
#include <type_traits>

namespace runsheet {

/// Stands for a member's type inside the wrappers that are given to `declare`.
template <auto Member>
struct member {};

/// Each argument is a `member` inside wrappers or `peak`, as in `gauge<member<&Stats::depth>>`.
template <class... Declarations>
using declare = boost::mp11::mp_list<Declarations...>;

/// Specialise this before the schema is first used. Each member that it declares is then taken as
/// if its type had those wrappers. It is a class, in which nvcc too finds our names unqualified.
template <class Schema>
struct declarations {
    using members = declare<>;
};

namespace detail {

/// A `T` that the field table takes for a `tagged<T, Tag>`.
template <class T, class Tag>
struct as_if_tagged;

/// The `subject` of a declaration, and `applied_to` the type that this has.
template <class Declaration>
struct declaration_parts {
    using subject = Declaration;
    template <class T>
    using applied_to = T;
};

template <class Inner, class Tag>
struct declaration_parts<tagged<Inner, Tag>> {
    using subject = typename declaration_parts<Inner>::subject;
    template <class T>
    using applied_to = as_if_tagged<typename declaration_parts<Inner>::template applied_to<T>, Tag>;
};

template <class Inner>
struct declaration_parts<peak<Inner>> : declaration_parts<tagged<Inner, kind_tag<kind::peak>>> {};

template <class Declaration>
using subject_of = typename declaration_parts<Declaration>::subject;

template <class Schema>
using declarations_of = typename declarations<Schema>::members;

template <auto Member>
struct apply_declaration {
    template <class T, class Declaration>
    using fn =
        std::conditional_t<std::is_same_v<subject_of<Declaration>, member<Member>>,
                           typename declaration_parts<Declaration>::template applied_to<T>, T>;
};

/// `T`, the type of a member of `Schema`, with all that is declared of that member.
template <class Schema, auto Member, class T>
using as_declared = boost::mp11::mp_fold_q<declarations_of<Schema>, T, apply_declaration<Member>>;

} // namespace detail
} // namespace runsheet
