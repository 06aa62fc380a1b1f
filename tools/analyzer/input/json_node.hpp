#pragma once
// Parsed JSON, where what is absent reads as null and what has the wrong type is a `bad_record`.
#include "input/limits.hpp"
#include "model/cell.hpp"

#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/sha256.hpp>

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// A value in parsed JSON, or its absence. Valid until its parser parses again.
class json_node {
public:
    json_node() = default;
    explicit json_node(simdjson::dom::element element, std::string_view name = "the record")
        : element_{element}, name_{name} {}

    /// `key` must outlive the node.
    [[gnu::flatten]] json_node operator[](std::string_view key) const {
        json_node member;
        member.name_ = key;
        if (simdjson::dom::element found; element_ && (*element_)[key].get(found) == 0)
            member.element_ = found;
        return member;
    }

    [[nodiscard]] bool exists() const { return element_.has_value(); }
    [[nodiscard]] bool is_null() const { return !element_ || element_->is_null(); }
    [[nodiscard]] bool is_object() const { return element_ && element_->is_object(); }
    [[nodiscard]] bool is_array() const { return element_ && element_->is_array(); }
    [[nodiscard]] bool is_text() const { return element_ && element_->is_string(); }
    [[nodiscard]] bool is_true() const { return value() == cell{true}; }

    /// The members of an object, and 0 for anything else.
    [[nodiscard]] std::size_t size() const {
        return is_object() ? element_->get_object().value_unsafe().size() : 0;
    }

    [[nodiscard]] std::string_view view() const {
        if (!is_text()) wrong("text");
        return element_->get_string().value_unsafe();
    }
    [[nodiscard]] std::string text() const { return std::string{view()}; }

    /// Empty for null.
    [[nodiscard]] std::string text_or_empty() const { return is_null() ? "" : text(); }

    /// Takes a number in quotes too. Empty for null, NaN and infinity.
    [[nodiscard]] std::optional<double> number() const {
        if (is_null()) return std::nullopt;
        auto const found = is_text() ? parse_plain<double>(text()) : number_of(value());
        if (!found) wrong("a number");
        return std::isfinite(*found) ? found : std::nullopt;
    }

    [[nodiscard]] cell value() const {
        using type = simdjson::dom::element_type;
        switch (element_ ? element_->type() : type::NULL_VALUE) {
        case type::BOOL: return element_->get_bool().value_unsafe();
        case type::INT64: return element_->get_int64().value_unsafe();
        case type::UINT64: return element_->get_uint64().value_unsafe();
        case type::DOUBLE: return real_cell(element_->get_double().value_unsafe());
        case type::STRING: return text();
        case type::ARRAY:
        case type::OBJECT: return json_text{simdjson::minify(*element_)};
        default: return {};
        }
    }

    template <std::invocable<std::string_view, json_node> Visitor>
    void each_member(Visitor&& visit, std::size_t most = most_keys) const {
        if (is_null()) return;
        if (!is_object()) wrong("an object");
        auto const object = element_->get_object().value_unsafe();
        if (object.size() > most)
            throw refused_input{std::string{name_} + " is past the limit of 5,000 keys"};
        for (auto const member : object) visit(member.key, json_node{member.value, member.key});
    }

    template <std::invocable<json_node> Visitor>
    void each_item(Visitor&& visit) const {
        if (is_null()) return;
        if (!is_array()) wrong("an array");
        auto const array = element_->get_array().value_unsafe();
        for (auto const item : array) visit(json_node{item, name_});
    }

    /// False, with `out` untouched, unless this is an array of numbers that doubles hold exactly.
    [[gnu::flatten]] bool read_numbers(std::vector<double>& out) const {
        if (!is_array()) return false;
        auto const array = element_->get_array().value_unsafe();
        std::vector<double> all;
        all.reserve(array.size());
        for (auto const item : array) {
            double number = 0;
            if (item.get(number) != 0 || !(std::abs(number) < exact_integers)) return false;
            all.push_back(number);
        }
        out = std::move(all);
        return true;
    }

    [[nodiscard]] entries members() const {
        entries all;
        if (is_object())
            all.reserve(std::min(element_->get_object().value_unsafe().size(), most_keys));
        each_member([&](std::string_view key, json_node member) {
            all.push_back({std::string{key}, member.value()});
        });
        return all;
    }

    /// 32 hex digits, whatever the order of the keys and the spelling of the numbers.
    [[nodiscard]] std::string digest() const {
        sha256 hash;
        add_to(hash);
        return hash.short_hex();
    }

private:
    [[noreturn]] void wrong(std::string const& wanted) const {
        throw bad_record{std::string{name_} + (exists() ? " is not " + wanted : " is missing")};
    }

    void add_to(sha256& hash) const {
        if (is_object()) {
            std::map<std::string_view, json_node> sorted;
            auto const object = element_->get_object().value_unsafe();
            for (auto const member : object) sorted.emplace(member.key, member.value);
            for (auto const& [key, member] : sorted) member.add_to(hash.add(json_of(key)));
        } else if (is_array()) {
            each_item([&](json_node item) { item.add_to(hash); });
        } else {
            cell const held = value();
            auto const* const real = std::get_if<double>(&held);
            hash.add(json_of(real != nullptr ? whole_cell(*real) : held));
        }
        hash.add(",");
    }

    std::optional<simdjson::dom::element> element_;
    std::string_view name_;
};

} // namespace runsheet::detail::analyzer
