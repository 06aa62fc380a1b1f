#pragma once
#include <runsheet/format/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// Builds a JSON object whose keys are known only at run time.
class json_object {
public:
    /// Adds a value that is JSON already.
    json_object& add_json(std::string_view key, std::string_view json) {
        return add_members(json_of(key) + ':' + std::string{json});
    }

    template <class T>
    json_object& add(std::string_view key, T const& value) {
        return add_json(key, json_of(value));
    }

    template <class T>
    json_object& add(std::string_view key, std::optional<T> const& value) {
        return value ? add(key, *value) : add(key, std::nullopt);
    }

    json_object& add(std::string_view key, json_object const& value) {
        return add_json(key, value.text());
    }

    /// Adds the `members()` of another object.
    json_object& add_members(std::string_view members) {
        if (!members_.empty() && !members.empty()) members_ += ',';
        members_ += members;
        return *this;
    }

    [[nodiscard]] std::string const& members() const { return members_; }
    [[nodiscard]] std::string text() const { return '{' + members_ + '}'; }

private:
    std::string members_;
};

/// A JSON array of `to_json(item)` for each item.
template <class Range, class ToJson>
std::string json_array(Range const& items, ToJson to_json) {
    std::string text = "[";
    for (auto const& item : items) {
        if (text.size() > 1) text += ',';
        text += to_json(item);
    }
    return text + ']';
}

} // namespace runsheet::detail
