#include "importers/pytorch/table.hpp"

#include "input/csv_row.hpp"
#include "model/names.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

namespace runsheet::detail::analyzer::pytorch {

bool table_importer::read_header(std::string_view line) {
    auto const lower = [](unsigned char c) { return std::tolower(c); };
    if (std::ranges::search(line, std::string_view{"batch_size"}, {}, lower).empty()) return false;
    for (char const separator : {',', ';', '\t'}) {
        auto names = csv_cells(lower_case(std::string{line}), separator);
        auto const has = [&](char const* name) { return std::ranges::count(names, name) == 1; };
        if (!has("dev") || !has("name") || !has("batch_size") ||
            !(has("speedup") || has("abs_latency") || has("accuracy")))
            continue;
        while (names.back().empty()) names.pop_back();
        columns_ = std::move(names);
        separator_ = separator;
        decimal_mark_ = 0;
        return true;
    }
    return false;
}

/// Empty for what is no number. A spreadsheet that separates cells by something else may write a
/// decimal comma.
std::optional<double> table_importer::number_in(std::string text, std::string const& column) {
    auto const mark = text.find_first_of(separator_ == ',' ? "." : ".,");
    char const own_mark = mark == std::string::npos ? decimal_mark_ : text[mark];
    std::string const given = text;
    if (mark != std::string::npos) text[mark] = '.';
    auto const number = parse_plain<double>(text);
    if (!number || !std::isfinite(*number)) return std::nullopt;
    if (auto const earlier = std::exchange(decimal_mark_, own_mark);
        earlier != 0 && earlier != own_mark) {
        throw refused_input{column + " is " + given + ", and other numbers have a " + earlier +
                            " in them; save the file with no separator between thousands"};
    }
    bool const is_count =
        column == "batch_size" || std::ranges::count(known_counters, column, &counter::name) != 0;
    return is_count && *number != std::floor(*number) ? std::nullopt : number;
}

std::optional<model_run> table_importer::read_row(std::string_view line) {
    auto cells = csv_cells(line, separator_);
    auto const is_empty = [](std::string const& text) { return text.empty(); };
    if (std::ranges::all_of(cells, is_empty)) return std::nullopt;
    while (cells.size() > columns_.size() && cells.back().empty()) cells.pop_back();
    std::map<std::string, std::string> row;
    for (std::size_t at = 0; at < std::min(cells.size(), columns_.size()); ++at)
        row.emplace(columns_[at], cells[at]);
    auto const take = [&](char const* column) {
        auto found = row.extract(column);
        return found ? std::move(found.mapped()) : "";
    };
    model_run made{.how = settings_,
                   .batch_size = number_in(take("batch_size"), "batch_size"),
                   .cache = settings_.is_of_dashboard ? given::cold_cache : given::nothing,
                   .accuracy = take("accuracy")};
    made.how.device = take("dev");
    made.known.benchmark = take("name");
    // The script fills every row up, but for the failures of its older versions.
    bool const has_failed = made.batch_size == 0;
    if (cells.size() != columns_.size() && !has_failed)
        throw bad_record{
            concat({"it has ", cells.size(), " cells, and the header ", columns_.size()})};
    if (made.known.benchmark.empty()) throw bad_record{"name is empty"};
    bool const has_accuracy = std::ranges::count(columns_, "accuracy") != 0;
    // A failure's row has no tag, so its status stands in that column.
    if (std::string const tag = take("tag"); !has_failed) {
        made.known.axes.push_back({"tag", text_cell(tag)});
    } else if (has_accuracy && !tag.empty() &&
               parse_plain<double>(made.accuracy).value_or(1) == 0) {
        made.accuracy = tag;
    }
    if (has_accuracy && made.accuracy.empty()) throw bad_record{"accuracy is empty"};
    for (auto const& column : columns_) {
        auto const found = row.extract(column);
        if (!found || column.empty()) continue;
        reading& read = made.readings.emplace_back(reading{column});
        if (auto const number = number_in(found.mapped(), column)) {
            read.values.push_back(*number);
        } else {
            read.text = found.mapped();
        }
    }
    auto const has_figure = [](reading const& read) {
        return !read.values.empty() && read.values.front() > 0;
    };
    if (has_failed && !has_accuracy && std::ranges::none_of(made.readings, has_figure))
        made.known.end_as(status::error, "it did not run");
    return made;
}

} // namespace runsheet::detail::analyzer::pytorch
