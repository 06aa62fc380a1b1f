#pragma once
// The event tables of a page, with the artifacts that their rows link to.
#include <runsheet/record/sha256.hpp>
#include <runsheet/report/load.hpp>
#include <runsheet/report/table.hpp>

#include <deque>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace runsheet::detail::report {

/// `{"columns": [...], "rows": [[...]]}`. An integer that JavaScript would round becomes text.
inline json_object page_table(table const& rows) {
    auto const columns = rows.columns();
    std::string lines;
    rows.each_row([&](std::span<shown_cell const> row) {
        lines += (lines.empty() ? "" : ",") + json_array(columns, [&](table_heading const& each) {
                     cell const& value = row[each.slot].value;
                     bool const as_text =
                         std::holds_alternative<json_text>(value) ||
                         (!std::holds_alternative<double>(value) &&
                          std::abs(number_of(value).value_or(0)) >= exact_integers);
                     return as_text ? json_of(cell_text(value)) : cell_json(value);
                 });
    });
    return json_object{}
        .add_json("columns",
                  json_array(columns, [](auto const& each) { return json_of(each.name); }))
        .add_json("rows", '[' + lines + ']');
}

class page_events {
public:
    /// Links are relative to `page_folder`.
    explicit page_events(std::filesystem::path page_folder)
        : page_folder_{std::move(page_folder)} {}

    void add(event each, source const& where) {
        auto& kept = tables_[each.table];
        ++kept.total;
        kept.rows.emplace_back(std::move(each.values),
                               std::filesystem::path{where.path}.parent_path());
        if (kept.rows.size() > most_rows) kept.rows.pop_front();
    }

    /// Adds the members `events` and `artifacts`.
    void write(json_object& into) {
        into.add_json("events", json_array(tables_, [&](auto const& named) {
                          table rows;
                          for (auto const& [values, folder] : named.second.rows) {
                              rows.add(values);
                              for (auto const& each : values) add_artifact(each.value, folder);
                          }
                          return page_table(rows)
                              .add("name", named.first)
                              .add("total", named.second.total)
                              .text();
                      }));
        into.add("artifacts", artifacts_);
    }

private:
    static constexpr std::size_t most_rows = 5000;

    struct kept_rows {
        std::deque<std::pair<entries, std::string>> rows;
        std::size_t total = 0;
    };

    void add_artifact(cell const& value, std::filesystem::path const& folder) {
        namespace fs = std::filesystem;
        constexpr std::string_view prefix = "artifacts/";
        auto const* const link = std::get_if<std::string>(&value);
        if (link == nullptr || !link->starts_with(prefix) ||
            !is_artifact_name(link->substr(prefix.size())))
            return;
        fs::path const path = absolute_path(folder / *link);
        std::error_code absent;
        if (!fs::is_regular_file(path, absent) || !linked_.insert(*link).second) return;
        json_object about;
        about.add("path", path.lexically_normal().lexically_relative(page_folder_).string());
        if (auto const size = fs::file_size(path, absent);
            size <= room_ && access(path.c_str(), R_OK) == 0) {
            // The page may be sent on, so it takes only a text that is what its name says.
            std::string const text = read_file(path);
            if (link->substr(prefix.size(), 32) == short_digest(text)) {
                about.add("text", text);
                room_ -= size;
            }
        }
        artifacts_.add(*link, about);
    }

    std::filesystem::path page_folder_;
    std::map<std::string, kept_rows> tables_;
    std::set<std::string> linked_;
    json_object artifacts_;
    std::size_t room_ = std::size_t{8} << 20U;
};

} // namespace runsheet::detail::report
