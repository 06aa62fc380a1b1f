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

// None of this is inlined, or each type would have its own copy of the writers.

[[gnu::noinline]] inline void put_raw(text_buffer& out, std::string_view json) { out.put(json); }

[[gnu::noinline]] inline void put_quoted(text_buffer& out, std::string_view text) {
    json_format::put_text(out, text);
}

/// Puts an array or an object, between its construction and `close`.
class json_group {
public:
    /// `brackets` is `[]` or `{}`.
    json_group(text_buffer& out, std::string_view brackets) : out_{&out}, brackets_{brackets} {
        put_raw(out, brackets.substr(0, 1));
    }

    /// Where the next item of an array goes.
    [[gnu::noinline]] text_buffer& item() {
        if (!std::exchange(is_empty_, false)) put_raw(*out_, ",");
        return *out_;
    }

    /// Where the value of an object's next member goes.
    [[gnu::noinline]] text_buffer& member(std::string_view name) {
        put_quoted(item(), name);
        put_raw(*out_, ":");
        return *out_;
    }

    void close() { put_raw(*out_, brackets_.substr(1)); }

private:
    text_buffer* out_;
    std::string_view brackets_;
    bool is_empty_ = true;
};

/// An empty optional and `std::monostate` are null. A type may have a `put_json` of its own.
template <class T>
[[gnu::noinline]] void put_json(text_buffer& out, T const& value) {
    if constexpr (requires { value.put_json(out); }) {
        value.put_json(out);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
        put_quoted(out, value);
    } else if constexpr (described_enum<T>) {
        char const* const name = enumerator_name(value);
        name != nullptr ? put_quoted(out, name) : put_value<json_format>(out, value);
    } else if constexpr (single_value<T>) {
        put_value<json_format>(out, value);
    } else if constexpr (std::is_empty_v<T>) {
        put_raw(out, json_format::null);
    } else if constexpr (requires { value.has_value(); }) {
        value ? put_json(out, *value) : put_raw(out, json_format::null);
    } else if constexpr (requires { value.index(); }) {
        visit([&](auto const& held) { put_json(out, held); }, value);
    } else if constexpr (requires { std::string_view{value.begin()->first}; }) {
        json_group object{out, "{}"};
        for (auto const& [name, member] : value) put_json(object.member(name), member);
        object.close();
    } else if constexpr (requires { value.begin(); }) {
        json_group array{out, "[]"};
        for (auto const& item : value) put_json(array.item(), item);
        array.close();
    } else {
        using namespace boost::describe;
        json_group object{out, "{}"};
        mp::mp_for_each<describe_members<T, mod_public | mod_inherited>>(
            [&](auto member) { put_json(object.member(member.name), value.*member.pointer); });
        object.close();
    }
}

template <class T>
[[gnu::noinline]] std::string json_of(T const& value) {
    std::string text;
    text_buffer out{text};
    put_json(out, value);
    out.flush();
    return text;
}

} // namespace runsheet::detail
