#pragma once
// Under C++26, describes a struct or enum that has the annotation, with no macro.
#include <boost/mp11/list.hpp>
#include <type_traits>

#ifdef __cpp_impl_reflection
#include <meta>
#include <vector>
#endif

namespace runsheet {
namespace detail {

/// The type of `runsheet::reflect`.
struct reflect_annotation {};

/// Has the lists that `description` has, if `T` has the annotation.
template <class T>
struct reflection : std::false_type {};

#ifdef __cpp_impl_reflection
// clang-format off
/// This and the next two have the shape of Boost.Describe's descriptors.
template <std::meta::info Base>
struct reflected_base {
    using type = [:std::meta::type_of(Base):];
};

template <std::meta::info Member>
struct reflected_member {
    static constexpr auto pointer = &[:Member:];
    static constexpr char const* name = std::define_static_string(std::meta::identifier_of(Member));
};

template <std::meta::info Enumerator>
struct reflected_enumerator {
    static constexpr auto value = [:Enumerator:];
    static constexpr char const* name = std::define_static_string(std::meta::identifier_of(Enumerator));
};

/// An `mp_list` of `descriptor<part>` for each part.
consteval std::meta::info list_of(std::meta::info descriptor, std::vector<std::meta::info> parts) {
    for (auto& part : parts) part = substitute(descriptor, {std::meta::reflect_constant(part)});
    return substitute(^^boost::mp11::mp_list, parts);
}

inline constexpr auto only_public = std::meta::access_context::unprivileged();

consteval std::vector<std::meta::info> named_const_functions(std::meta::info type) {
    auto all = members_of(type, only_public);
    std::erase_if(all, [](std::meta::info member) consteval {
        return !is_function(member) || !has_identifier(member) || !is_const(member) || is_deleted(member);
    });
    return all;
}

template <class T>
concept annotated = !annotations_of_with_type(dealias(^^T), ^^reflect_annotation).empty();

template <class T>
    requires std::is_class_v<T> && annotated<T>
struct reflection<T> : std::true_type {
    using bases = [:list_of(^^reflected_base, bases_of(^^T, only_public)):];
    using data = [:list_of(^^reflected_member, nonstatic_data_members_of(^^T, only_public)):];
    using functions = [:list_of(^^reflected_member, named_const_functions(^^T)):];
};

template <class T>
    requires std::is_enum_v<T> && annotated<T>
struct reflection<T> : std::true_type {
    using enumerators = [:list_of(^^reflected_enumerator, enumerators_of(^^T)):];
};
// clang-format on
#endif

} // namespace detail

/// Under C++26, `struct [[=runsheet::reflect]] Name {...};` needs no description. It serves an
/// enum too.
inline constexpr detail::reflect_annotation reflect{};

} // namespace runsheet
