#pragma once
// Values as bytes that only this same program reads back, from a temporary file.
#include <runsheet/results/metric.hpp>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail {

/// A view is left out, and so is a described struct, which may hold one. So is a pair, of which
/// compilers disagree whether it is trivial.
template <class T>
concept plain_bytes =
    std::is_trivially_copyable_v<T> && !std::same_as<T, std::string_view> &&
    !boost::describe::has_describe_members<T>::value && !requires(T pair) { pair.second; };

BOOST_DESCRIBE_STRUCT(json_text, (), (text))
BOOST_DESCRIBE_STRUCT(label_amounts, (), (amounts))
BOOST_DESCRIBE_STRUCT(metric, (),
                      (key, unit, type, combines_as, higher_is_better, direction_is_guessed, traits,
                       pass, iterations, numbers, cells, first, later_first_calls, pooled,
                       round_sizes, round_pooled, reported, why_missing, imported_as, convention,
                       left_out, from, has_first_call, is_percentile, pool, total, labelled))
static_assert(!leaves_something_out<metric, mp::mp_size<public_members<metric>>::value>());

template <class T>
concept list_of_plain_bytes =
    plain_bytes<typename T::value_type> && requires(T const& list) { list.data(); };

/// A list is its size and a variant its index, and then their contents.
template <class T>
void encode(std::string& out, T const& value) {
    if constexpr (plain_bytes<T>) {
        out.append(reinterpret_cast<char const*>(&value), sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        encode(out, std::size_t{value.has_value()});
        if (value) encode(out, *value);
    } else if constexpr (requires { value.second; }) {
        encode(out, value.first), encode(out, value.second);
    } else if constexpr (requires { value.size(); }) {
        encode(out, value.size());
        if constexpr (list_of_plain_bytes<T>) {
            out.append(reinterpret_cast<char const*>(value.data()), value.size() * sizeof value[0]);
        } else {
            for (auto const& item : value) encode(out, item);
        }
    } else if constexpr (requires { value.index(); }) {
        encode(out, value.index());
        std::visit([&](auto const& held) { encode(out, held); }, value);
    } else {
        boost::mp11::mp_for_each<public_members<T>>(
            [&](auto member) { encode(out, value.*member.pointer); });
    }
}

inline bool decode_bytes(std::string_view& in, void* to, std::size_t size) {
    if (size > in.size()) return false;
    in.remove_prefix(in.copy(static_cast<char*>(to), size));
    return true;
}

/// Takes one value from the front of `in`. False where that is cut short.
template <class T>
bool decode(std::string_view& in, T& value) {
    [[maybe_unused]] std::size_t count = 0;
    [[maybe_unused]] bool whole = true;
    if constexpr (plain_bytes<T>) {
        whole = decode_bytes(in, &value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        value.reset();
        whole = decode(in, count) && (count == 0 || decode(in, value.emplace()));
    } else if constexpr (requires { value.second; }) {
        whole = decode(in, value.first) && decode(in, value.second);
    } else if constexpr (requires { typename T::mapped_type; }) {
        std::vector<std::pair<typename T::key_type, typename T::mapped_type>> items;
        whole = decode(in, items);
        value = {items.begin(), items.end()};
    } else if constexpr (requires { value.size(); }) {
        if (!decode(in, count) || count > in.size()) return false;
        value.resize(count);
        if constexpr (list_of_plain_bytes<T>) {
            whole = decode_bytes(in, value.data(), count * sizeof value[0]);
        } else {
            for (auto& item : value) whole = whole && decode(in, item);
        }
    } else if constexpr (requires { value.index(); }) {
        if (!decode(in, count) || count >= std::variant_size_v<T>) return false;
        whole = boost::mp11::mp_with_index<std::variant_size_v<T>>(
            count, [&](auto index) { return decode(in, value.template emplace<index>()); });
    } else {
        boost::mp11::mp_for_each<public_members<T>>(
            [&](auto member) { whole = whole && decode(in, value.*member.pointer); });
    }
    return whole;
}

} // namespace runsheet::detail
