#pragma once
// Any value as JSON: what a schema's member can be, and lists, maps and structs of those.
#include <runsheet/format/json.hpp>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Values under their names, in the order in which they were added. It is written as an object.
template <class T>
using by_name = std::vector<std::pair<std::string, T>>;

/// An empty optional and `std::monostate` are null. A type may have a `put_json` of its own.
template <class T>
void put_json(text_buffer& out, T const& value) {
    [[maybe_unused]] std::string_view separator;
    [[maybe_unused]] auto const put_member = [&](std::string_view name, auto const& member) {
        out.put(std::exchange(separator, ","));
        json_format::put_text(out, name);
        out.put(":");
        put_json(out, member);
    };
    if constexpr (requires { value.put_json(out); }) {
        value.put_json(out);
    } else if constexpr (single_value<T> || std::convertible_to<T, std::string_view>) {
        put_value<json_format>(out, value);
    } else if constexpr (std::is_empty_v<T>) {
        out.put(json_format::null);
    } else if constexpr (requires { value.has_value(); }) {
        value ? put_json(out, *value) : out.put(json_format::null);
    } else if constexpr (requires { value.index(); }) {
        visit([&](auto const& held) { put_json(out, held); }, value);
    } else if constexpr (requires { std::string_view{value.begin()->first}; }) {
        out.put("{");
        for (auto const& [name, member] : value) put_member(name, member);
        out.put("}");
    } else if constexpr (requires { value.begin(); }) {
        out.put("[");
        for (auto const& item : value) out.put(std::exchange(separator, ",")), put_json(out, item);
        out.put("]");
    } else {
        out.put("{");
        using namespace boost::describe;
        mp::mp_for_each<describe_members<T, mod_public | mod_inherited>>(
            [&](auto member) { put_member(member.name, value.*member.pointer); });
        out.put("}");
    }
}

template <class T>
std::string json_of(T const& value) {
    std::string text;
    text_buffer out{text};
    put_json(out, value);
    out.flush();
    return text;
}

} // namespace runsheet::detail
