#pragma once
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/fields.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet {
namespace detail {

template <class Field>
using is_counter = std::bool_constant<Field::kind == kind::counter>;

template <class Schema>
using counter_list = mp::mp_copy_if<field_list<Schema>, is_counter>;

inline constexpr fixed_string per_iteration_prefix{"per_iter_"};

/// What follows that prefix: `x` for both `x` and `total_x`.
constexpr std::string_view counted_thing(std::string_view key) {
    constexpr std::string_view total = "total_";
    return key.substr(key.starts_with(total) ? total.size() : 0);
}

template <class Field>
inline constexpr auto per_iteration_key =
    per_iteration_prefix + to_fixed<counted_thing(Field::key).size()>(counted_thing(Field::key));

/// The same for a key that is known only at run time.
inline std::string per_iteration_name(std::string_view key) {
    return concat({per_iteration_prefix.view(), counted_thing(key)});
}

template <class... Counters>
constexpr void check_per_iteration_keys(mp::mp_list<Counters...> /*counters*/) {
    constexpr auto repeat = first_repeat<sizeof...(Counters)>({counted_thing(Counters::key)...});
    report_pair<same_per_iteration_key, repeat.first, repeat.second, Counters...>();
}

} // namespace detail

/// One counter divided by the number of iterations, in the unit that its key names.
struct per_iteration_value {
    std::string_view key;
    std::optional<double> value;
};

/// An array with a `per_iteration_value` for each counter of `total`. A null counter stays null.
template <schema Schema>
[[nodiscard]] constexpr auto per_iteration(Schema const& total, std::uint64_t iterations) {
    if (iterations == 0) throw std::invalid_argument{"cannot divide counters by 0 iterations"};
    auto const divided = [&](std::optional<double> value) {
        return value ? std::optional{*value / static_cast<double>(iterations)} : std::nullopt;
    };
    return [&]<class... Counters>(detail::mp::mp_list<Counters...> counters) {
        detail::check_per_iteration_keys(counters);
        return std::array<per_iteration_value, sizeof...(Counters)>{per_iteration_value{
            detail::per_iteration_key<Counters>.view(), divided(Counters::number(total))}...};
    }(detail::counter_list<Schema>{});
}

} // namespace runsheet
