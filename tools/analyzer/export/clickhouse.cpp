#include "export/clickhouse.hpp"

#include "model/names.hpp"
#include "output/output.hpp"
#include "output/rows.hpp"
#include "tables/relations.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string_view>
#include <variant>

namespace runsheet::detail::analyzer {
namespace {

/// A row of the answer, which lists what was written.
struct exported_table {
    std::string table;
    std::size_t rows;
};
BOOST_DESCRIBE_STRUCT(exported_table, (), (table, rows))

/// A name that is safe in SQL, a shell and a path. One that had to change ends in a hash of itself,
/// so that it stays apart from every other.
std::string clickhouse_name(std::string const& name) {
    std::string plain = name.substr(0, 100);
    std::ranges::replace_if(
        plain, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '_');
    return plain == name && !name.empty() ? name : plain + '_' + short_digest(name).substr(0, 8);
}

/// Empty for a column of nulls whose type is not known, which can wait until it has a value.
std::string clickhouse_type(std::string const& table_name, table_heading const& column) {
    if (column.name == row_id_column) return "String";
    switch (type_of(table_name, column)) {
    case sql_type::text: return "Nullable(String)";
    case sql_type::real: return "Nullable(Float64)";
    case sql_type::integer:
        return !column.holds<std::uint64_t>() ? "Nullable(Int64)"
               : column.negative              ? "Nullable(String)"
                                              : "Nullable(UInt64)";
    default: return {};
    }
}

void write_clickhouse_table(std::string const& folder, std::string const& name, table const& rows,
                            output& schema, output& alter) {
    struct typed_column {
        std::size_t slot;
        std::string key;
        bool is_text;
    };
    std::vector<typed_column> columns;
    std::string const table_name = clickhouse_name(name);
    schema << "CREATE TABLE IF NOT EXISTS `" << table_name << "` (";
    for (auto const& column : rows.columns()) {
        std::string const type = clickhouse_type(name, column);
        if (type.empty()) continue;
        std::string const definition = '`' + clickhouse_name(column.name) + "` " + type;
        schema << (columns.empty() ? "\n    " : ",\n    ") << definition;
        alter << "ALTER TABLE `" << table_name << "` ADD COLUMN " << definition << ";\n";
        columns.push_back(
            {column.slot,
             (columns.empty() ? "{" : ",") + json_of(clickhouse_name(column.name)) + ':',
             type.find("String") != std::string::npos});
    }
    schema << "\n) ENGINE = ReplacingMergeTree ORDER BY row_id;\n";

    output lines{folder + '/' + table_name + ".jsonl"};
    rows.each_row([&](std::span<shown_cell const> row) {
        for (auto const& heading : columns) {
            cell const& value = row[heading.slot].value;
            if (is_null(value)) continue;
            lines << heading.key
                  << (heading.is_text                       ? json_of(cell_text(value))
                      : std::holds_alternative<bool>(value) ? json_of(number_of(value).value())
                                                            : json_of(value));
        }
        lines << "}\n";
    });
    lines.commit();
}

} // namespace

answer export_clickhouse(std::vector<std::string> const& paths, std::string const& folder,
                         std::string_view loader) {
    namespace fs = std::filesystem;
    std::vector<fs::path> drafts; // Of an export that was cut off.
    std::error_code absent;
    for (auto const& file : fs::directory_iterator{folder, absent}) {
        if (name_matches("*.[0-9]*.part", file.path().filename())) drafts.push_back(file.path());
    }
    auto const is_ours = [](fs::path const& draft) {
        return name_matches("schema.sql.*", draft.filename()) ||
               name_matches("alter.sql.*", draft.filename());
    };
    // Its results.jsonl would replace a run's.
    bool const is_export =
        (fs::exists(folder + "/alter.sql") || std::ranges::any_of(drafts, is_ours)) &&
        !fs::exists(folder + "/.results.jsonl.lock");
    if (folder == "-" ||
        (fs::exists(folder) && !is_export && !(fs::is_directory(folder) && fs::is_empty(folder))))
        throw std::invalid_argument{
            "-o must name a new folder, an empty one or an earlier export, which " + folder +
            " is not"};
    relations const loaded{paths, true, true};
    for (auto const& draft : drafts) fs::remove(draft);
    answer reply;
    table& written = reply.tables.emplace_back();
    output schema{folder + "/schema.sql"};
    output alter{folder + "/alter.sql"};
    for (auto const& [name, rows] : loaded.tables) {
        write_clickhouse_table(folder, name, rows, schema, alter);
        written.add(entries_of(exported_table{clickhouse_name(name), rows.size()}));
    }
    schema.commit();
    alter.commit();
    (output{folder + "/load.sh"} << loader).commit();
    fs::permissions(folder + "/load.sh",
                    fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
    reply.notes.push_back("To load these, run " + folder +
                          "/load.sh with the flags of clickhouse-client.");
    return reply;
}

} // namespace runsheet::detail::analyzer
