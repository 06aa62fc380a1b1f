#pragma once
// The event tables of a page, with the artifacts that their rows link to.
#include "loading/sources.hpp"
#include "model/result.hpp"
#include "output/table.hpp"
#include "page/page_data.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

page_table table_for_page(table const& rows);

/// Keeps the last rows of each event table.
class page_events {
public:
    /// Links are relative to `page_folder`.
    explicit page_events(std::filesystem::path page_folder)
        : page_folder_{std::move(page_folder)} {}

    void add(event row, source const& where) {
        auto& kept = tables_[row.table];
        ++kept.total;
        kept.rows.emplace_back(std::move(row.values),
                               std::filesystem::path{where.path}.parent_path());
        if (kept.rows.size() > most_rows) kept.rows.pop_front();
    }

    /// For a table that the page shows as totals. It stays if a row lacks `column`, as those of a
    /// user's own table would.
    void leave_out(std::string const& name, std::string_view column) {
        auto const has_it = [&](auto const& row) {
            return std::ranges::count(row.first, column, &entry::name) != 0;
        };
        if (tables_.contains(name) && std::ranges::all_of(tables_.at(name).rows, has_it))
            tables_.erase(name);
    }

    /// Fills `events` and `artifacts`.
    void write(page_data& into) {
        for (auto const& [name, kept] : tables_) {
            table rows;
            std::set<std::string> columns;
            for (auto const& [values, folder] : kept.rows) {
                rows.add(within_columns(values, columns));
                for (auto const& field : values) add_artifact(field.value, folder);
            }
            into.events.push_back({table_for_page(rows), name, kept.total});
        }
        into.artifacts = std::move(artifacts_);
    }

private:
    static constexpr std::size_t most_rows = 5000;

    struct kept_rows {
        std::deque<std::pair<entries, std::string>> rows;
        std::size_t total = 0;
    };

    /// Every row has a cell for each column, so keys past the hundredth share one.
    static entries within_columns(entries const& row, std::set<std::string>& columns) {
        entries kept, others;
        for (auto const& field : row) {
            if (columns.size() < 100) columns.insert(field.name);
            (columns.contains(field.name) ? kept : others)
                .push_back({field.name, field.value, std::string{unit_of_event_key(field.name)}});
        }
        if (!others.empty())
            kept.push_back({"(other keys)", json_text{json_of(values_of(others))}});
        return kept;
    }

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
        page_artifact about{path.lexically_normal().lexically_relative(page_folder_).string()};
        if (auto const size = fs::file_size(path, absent);
            size <= room_ && access(path.c_str(), R_OK) == 0) {
            // The page may be sent on, so it takes only a text that is what its name says.
            std::string const text = read_file(path);
            if (link->substr(prefix.size(), 32) == short_digest(text)) {
                about = {std::nullopt, text};
                room_ -= size;
            }
        }
        artifacts_.emplace_back(*link, std::move(about));
    }

    std::filesystem::path page_folder_;
    std::map<std::string, kept_rows> tables_;
    std::set<std::string> linked_;
    by_name<page_artifact> artifacts_;
    std::size_t room_ = std::size_t{8} << 20U;
};

} // namespace runsheet::detail::analyzer
