#include "sql/sql.hpp"

#include "model/names.hpp"
#include "sql/aggregates.hpp"
#include "sql/database.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/posix/file.hpp>

#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace runsheet::detail::analyzer {
namespace {

answer run_query(connection const& database, std::string_view query) try {
    answer reply;
    while (!query.empty()) {
        statement running{database.get(), query};
        if (!running) continue;
        auto const names = running.names();
        table& rows = reply.tables.emplace_back(names);
        std::vector<shown_cell> row(names.size());
        while (running.step()) {
            for (std::size_t i = 0; i < row.size(); ++i)
                row[i] = {running.value(i), {}, notation::exact};
            rows.add_in_order(row);
        }
    }
    return reply;
} catch (sqlite_error const& error) {
    std::string message = std::string{"the query failed: "} + error.what();
    if (message.find("no such table") != std::string::npos) {
        auto const names =
            database.run("select name from sqlite_master where type in ('table', 'view') "
                         "and name != 'runsheet_loaded' order by name");
        message += "; there are " + joined(names | ranges::views::transform(cell_text));
    } else if (message.find("no such column") != std::string::npos) {
        message += "; text goes in 'single quotes', and `pragma table_info(TABLE)` lists a "
                   "table's columns";
    }
    throw std::invalid_argument{message};
}

} // namespace

answer run_sql(std::string const& query, std::vector<std::string> const& paths,
               std::string const& file) {
    // Samples are most of the work, and a query cannot reach them without one of these words.
    std::string const words = lower_case(query);
    bool const with_samples =
        !file.empty() || std::ranges::any_of(std::array{"samples", "sqlite_", "pragma", "vacuum"},
                                             [&](char const* word) {
                                                 return words.find(word) != std::string::npos;
                                             });
    relations const loaded{paths, with_samples, !file.empty()};
    std::optional<connection> database;
    try {
        // SQLite gives some relative names, such as :memory:, a meaning of their own.
        database.emplace(file.empty() ? "" : absolute_path(file), !paths.empty());
        check_database(*database);
        if (!paths.empty()) store(*database, loaded, !file.empty());
    } catch (std::exception const& error) {
        throw std::runtime_error{"cannot use " +
                                 (file.empty() ? "a temporary database" : "the database " + file) +
                                 ": " + error.what()};
    }
    add_statistics_to(*database);
    return run_query(*database, query);
}

} // namespace runsheet::detail::analyzer
