#pragma once
// Finds the JSON objects among lines: one to a line, several, pretty-printed, in an array, or torn.
#include "input/json_parser.hpp"
#include "input/limits.hpp"

#include <runsheet/results/write_line.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Takes a file line by line, and passes on each object once it is whole.
class document_finder {
public:
    using on_object = std::function<void(json_node, std::size_t line)>;
    using on_skip = std::function<void(std::size_t line, std::string const& why)>;

    document_finder(on_object found, on_skip skipped)
        : found_{std::move(found)}, skipped_{std::move(skipped)} {}

    void add(std::string_view line, std::size_t number) {
        std::size_t const indent = line.find_first_not_of(blank);
        if (indent == std::string_view::npos) return;
        line = line.substr(indent, line.find_last_not_of(blank) + 1 - indent);
        if (open_ && indent <= open_->indent && line.starts_with('{') && !open_->awaits_item())
            close();
        if (open_) {
            open_->indented = open_->indented || indent > open_->indent;
        } else if (line.starts_with('{') && line.ends_with('}')) {
            if (auto const whole = parser_.parse(line)) return found_(*whole, number);
        }
        while (!line.empty()) {
            if (open_ || start(line, indent, number)) extend(line, number);
        }
    }

    void finish() {
        if (open_) close();
    }

private:
    static constexpr std::string_view blank{" \t\0\x1A", 4};

    /// An object in one of a document's own arrays, such as one of `benchmarks`.
    struct item {
        std::size_t array; ///< Where its array's first item could begin.
        std::size_t line;
        std::size_t begin;
        std::size_t end = 0;
    };

    /// An object whose end has not come yet.
    struct document {
        std::size_t line;
        std::size_t indent;
        bool spans_lines; ///< Its first line is not how a line of JSON Lines starts.
        bool indented = false;
        std::size_t last_line = 0;
        std::string text{};
        std::string brackets{};
        std::vector<item> items{};
        std::optional<std::pair<std::size_t, std::string>>
            not_utf8{};            ///< The first such line, and why.
        std::size_t array = 0;     ///< As an item of the latest array has it.
        std::size_t array_end = 0; ///< Of the array that holds the last item.

        [[nodiscard]] bool awaits_item() const {
            return !indented && brackets.ends_with('[') &&
                   (spans_lines || text.ends_with("[\n") || text.ends_with(",\n"));
        }
    };

    /// These begin a record wherever they stand, as when `cat` glues one to a torn line.
    static bool starts_record(std::string_view text) {
        constexpr std::array<std::string_view, 4> starts{line_start, R"({"runsheet":1,"table":)",
                                                         R"({"model": {"suite_name")",
                                                         R"({"model":{"suite_name")"};
        return std::ranges::any_of(starts, [&](auto opening) { return text.starts_with(opening); });
    }

    /// Drops what precedes the next object; false if that is all of `line`.
    bool start(std::string_view& line, std::size_t indent, std::size_t number) {
        // An array around records adds nothing to them.
        std::size_t at = std::min(line.find_first_not_of("[], \t\xEF\xBB\xBF"), line.size());
        if (std::cmp_greater(std::ranges::count(line.substr(0, at), '['), deepest_nesting))
            refuse_nesting();
        if (at < line.size() && line[at] != '{') {
            while (at < line.size() && (line[at] != '{' || !starts_record(line.substr(at)))) ++at;
            skipped_(number, at == line.size() ? "it is not JSON" : "the text before its JSON");
        }
        line.remove_prefix(at);
        if (line.empty()) return false;
        open_ = document{number, indent, line == "{"};
        return true;
    }

    /// Moves text from `line` to the open document, up to the end of either.
    void extend(std::string_view& line, std::size_t number) {
        document& open = *open_;
        bool in_string = false;
        bool escaped = false;
        std::size_t at = 0;
        for (; at < line.size() && (at == 0 || !open.brackets.empty()); ++at) {
            char const c = line[at];
            if (c == '{' && !open.brackets.empty() && starts_record(line.substr(at))) break;
            if (std::exchange(escaped, false)) continue;
            escaped = in_string && c == '\\';
            if (c == '"') in_string = !in_string;
            if (!in_string) note_bracket(open, c, open.text.size() + at, number);
        }
        if (open.text.size() + at > longest_document)
            throw refused_input{"the JSON document is past the limit of 256 MiB"};
        if (line.substr(0, at).find("\"benchmarks\"") != std::string_view::npos)
            open.spans_lines = true;
        if (auto why = why_not_json(line.substr(0, at), ""); !open.not_utf8 && !why.empty())
            open.not_utf8 = {number, std::move(why)};
        (open.text += line.substr(0, at)) += '\n';
        open.last_line = number;
        line.remove_prefix(at);
        if (open.brackets.empty() || !line.empty()) close();
    }

    static void note_bracket(document& open, char c, std::size_t at, std::size_t number) {
        if (c == '{' || c == '[') {
            if (c == '{' && open.brackets == "{[") open.items.push_back({open.array, number, at});
            if (c == '[' && open.brackets == "{") open.array = at + 1;
            open.brackets += c;
            if (open.brackets.size() > deepest_nesting) refuse_nesting();
        } else if (c == '}' || c == ']') {
            bool const has_items = !open.items.empty() && open.items.back().array == open.array;
            if (open.brackets == "{[{") open.items.back().end = at + 1;
            if (open.brackets == "{[" && has_items) open.array_end = at;
            open.brackets.pop_back();
        }
    }

    void close() {
        document const closed = std::move(*open_);
        open_.reset();
        bool const ended = closed.brackets.empty();
        auto whole = ended ? parser_.parse(closed.text) : std::nullopt;
        if (whole) return found_(*whole, closed.line);

        std::vector<std::size_t> lost;
        whole = parser_.parse(whole_items_of(closed, lost));
        bool const is_lost = !whole || !(*whole)["benchmarks"].is_array();
        // A line that was torn within a character is only cut short.
        if (closed.not_utf8 && ended) {
            skipped_(closed.not_utf8->first, closed.not_utf8->second);
            if (is_lost) return;
        }
        if (is_lost) {
            skipped_(closed.line, ended ? "it is not valid JSON" : "it is cut short");
            return rescue_last_line(closed);
        }
        for (auto const line : lost) skipped_(line, "this benchmark is damaged or cut short");
        if (lost.empty()) {
            skipped_(ended ? line_of_stray_text(closed) : closed.items.back().line,
                     ended ? "there is stray text among the benchmarks; only that was left out"
                           : "the document is cut short after this benchmark, which was kept");
        }
        found_(*whole, closed.line);
    }

    /// What seemed an item of a torn line may be the next whole line of JSON Lines.
    void rescue_last_line(document const& lost) {
        auto const before = lost.text.rfind('\n', lost.text.size() - 2);
        if (lost.indented || before == std::string::npos || lost.text[before + 1] != '{') return;
        if (auto const whole = parser_.parse(std::string_view{lost.text}.substr(before + 1)))
            found_(*whole, lost.last_line);
    }

    /// Of the first that lies between items, or else of the last item.
    static std::size_t line_of_stray_text(document const& in) {
        std::size_t gap = 0;
        for (auto const& element : in.items) {
            auto const stray = in.text.find_first_not_of(", \t\r\n", std::max(gap, element.array));
            if (stray < element.begin) {
                auto const rest = std::string_view{in.text}.substr(stray, element.begin - stray);
                return element.line - static_cast<std::size_t>(std::ranges::count(rest, '\n'));
            }
            gap = element.end;
        }
        return in.items.back().line;
    }

    /// The document with null for each broken item, and closed if it was not.
    std::string whole_items_of(document const& from, std::vector<std::size_t>& lost) {
        std::string_view const text = from.text;
        std::string mended;
        item previous{0, 0, 0};
        for (auto const& element : from.items) {
            mended += element.array == previous.array
                          ? ","
                          : text.substr(previous.end, element.array - previous.end);
            auto const own =
                text.substr(element.begin, std::max(element.end, element.begin) - element.begin);
            bool const good = !own.empty() && parser_.parse(own);
            if (!good) lost.push_back(element.line);
            mended += good ? own : "null";
            previous = element;
        }
        return mended += from.brackets.empty() ? text.substr(from.array_end) : "]}";
    }

    on_object found_;
    on_skip skipped_;
    json_parser parser_;
    std::optional<document> open_;
};

} // namespace runsheet::detail::analyzer
