#pragma once
// Axes whose values are types.
#include <runsheet/schema/type_name.hpp>
#include <runsheet/schema/walk/mistakes.hpp>
#include <runsheet/suite/benchmark.hpp>
#include <runsheet/suite/state.hpp>

#include <boost/hana/type.hpp>
#include <boost/mp11/algorithm.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet {
namespace detail {

/// An axis, with the type that each of its values stands for.
template <class... Types>
struct type_axis {
    std::string name;
    std::array<std::string, sizeof...(Types)> values;

    void add_to(benchmark_builder& benchmark) const {
        benchmark.add_axes({name}, nullptr);
        for (listed_value value : values) {
            value.rules = nullptr;
            benchmark.add_row({value});
        }
    }
};

template <class T>
concept axis_of_types = std::same_as<T, mp::mp_rename<T, type_axis>>;

/// Compilers spell these differently, and at length.
template <class T>
std::string short_type_name() {
    if constexpr (plain_number<T> && std::integral<T>) {
        return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T));
    } else {
        return std::string{std::same_as<T, std::string> ? "string" : type_name<T>()};
    }
}

template <class Function>
void call_with_types(state const& /*current*/, Function&& function) {
    function();
}

/// Calls `function` with this experiment's type on each of the axes.
template <class Function, class... Types, axis_of_types... Later>
void call_with_types(state const& current, Function&& function, type_axis<Types...> const& first,
                     Later const&... later) {
    auto const chosen = current.axis<std::string>(first.name);
    std::size_t position = 0;
    mp::mp_for_each<mp::mp_list<std::type_identity<Types>...>>([&](auto candidate) {
        if (first.values[position++] != chosen) return;
        using type = boost::hana::type<typename decltype(candidate)::type>;
        detail::call_with_types(
            current, [&function](auto... others) { function(type{}, others...); }, later...);
    });
}

} // namespace detail

/// An axis of types, for `suite::add`. With no `names`, an integer is called `int32` or `uint8`,
/// `std::string` is `string`, and any other type is as the compiler spells it.
template <class... Types, std::convertible_to<std::string_view>... Names>
[[nodiscard]] detail::type_axis<Types...> types(std::string axis_name, Names const&... names) {
    static_assert(sizeof...(Names) == 0 || sizeof...(Names) == sizeof...(Types),
                  "runsheet: an axis of types takes its own name, and then a name for each type "
                  "or for none");
    if constexpr (sizeof...(Names) == 0) {
        return {std::move(axis_name), {detail::short_type_name<Types>()...}};
    } else {
        return {std::move(axis_name), {std::string{std::string_view{names}}...}};
    }
}

} // namespace runsheet
