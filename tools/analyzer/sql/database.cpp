#include "sql/database.hpp"

#include "model/names.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

constexpr std::int64_t database_version = 1;
constexpr std::int64_t database_mark = 0x72756E73; // "runs"

/// SQLite ignores case in names, so `n` becomes `n#2` beside `N`.
class sqlite_names {
public:
    void add(std::string const& name, std::string type) {
        known_[lower_case(name)] = {name, std::move(type)};
    }

    /// The first of `name`, `name#2`, ... that is free, or is there with a type that `fits`.
    template <std::predicate<std::string const&> Fits>
    std::string place(std::string const& name, Fits fits) const {
        for (int use = 1;; ++use) {
            std::string tried = use == 1 ? name : name + '#' + std::to_string(use);
            auto const found = known_.find(lower_case(tried));
            if (found == known_.end() ||
                (found->second.first == tried && fits(found->second.second)))
                return tried;
        }
    }

    [[nodiscard]] bool has(std::string const& name) const {
        return known_.contains(lower_case(name));
    }
    [[nodiscard]] std::size_t size() const { return known_.size(); }

private:
    std::map<std::string, std::pair<std::string, std::string>> known_;
};

/// Makes or widens one table of the database, and then adds rows to it.
class table_writer {
public:
    table_writer(connection const& database, std::string const& name, table const& rows)
        : database_{&database}, rows_{&rows} {
        sqlite_names tables;
        for (auto const& existing : database.run("select name from sqlite_master"))
            tables.add(cell_text(existing), "");
        name_ = tables.place(name, [](std::string const&) { return true; });
        auto described = database.prepare("select name, type from pragma_table_info(?)");
        described.bind(0, name_);
        while (described.step())
            columns_.add(cell_text(described.value(0)), cell_text(described.value(1)));

        for (auto const& column : rows.columns()) place(name, column);
        if (left_out_ != 0) {
            remark("SQLite has room for 2,000 columns, so results lacks " +
                   std::to_string(left_out_) + " statistics; the table samples has their values");
        }
        if (!tables.has(name_)) {
            database.run("create table " + sqlite_name(name_) + " (" + joined(definitions_) + ')');
            return;
        }
        for (auto const& definition : definitions_)
            database.run("alter table " + sqlite_name(name_) + " add column " + definition);
    }

    void insert(status_line& progress, bool only_new) const {
        auto note = database_->prepare("insert or ignore into runsheet_loaded values (?)");
        auto add = database_->prepare("insert into " + sqlite_name(name_) + " (" + joined(names_) +
                                      ") values (" +
                                      joined(std::vector<std::string>(names_.size(), "?")) + ')');
        std::size_t done = 0;
        rows_->each_row([&](std::span<shown_cell const> row) {
            if (++done % 1024 == 0 && progress.due())
                progress.show("runsheet: stored " + std::to_string(done) + " of " +
                              std::to_string(rows_->size()) + " rows of " + printable(name_));
            if (only_new) {
                note.bind(0, row.front().value);
                note.step();
                if (sqlite3_changes(database_->get()) == 0) return;
            }
            for (std::size_t i = 0; i < slots_.size(); ++i) add.bind(i, row[slots_[i]].value);
            add.step();
        });
    }

private:
    void place(std::string const& table_name, table_heading const& column) {
        if (column.name == row_id_column) return;
        auto const type = type_of(table_name, column);
        // A column's type would turn the text 007 into the number 7, or the reverse.
        std::string const name = columns_.place(column.name, [&](std::string const& held) {
            return held.empty() || column.types == 0 ||
                   (held == "TEXT") == (type == sql_type::text);
        });
        if (!columns_.has(name)) {
            if (table_name == "results" && columns_.size() >= 1900 && !key_in(name).empty()) {
                ++left_out_;
                return;
            }
            if (name != column.name) {
                remark(name_ + " has a column " + column.name +
                       " of another type or letter case, so this one is " + sqlite_name(name));
            }
            // With no type, a column keeps numbers and texts each as they are.
            bool const mixed =
                (column.holds_text() || column.huge) &&
                (column.holds<double>() || (column.holds_text() && column.holds<std::int64_t>()));
            std::string const spelling =
                mixed
                    ? ""
                    : std::array{"", "INTEGER", "REAL", "TEXT"}.at(static_cast<std::size_t>(type));
            columns_.add(name, spelling);
            definitions_.push_back(sqlite_name(name) + ' ' + spelling);
        }
        names_.push_back(sqlite_name(name));
        slots_.push_back(column.slot);
    }

    connection const* database_;
    table const* rows_;
    std::string name_;
    sqlite_names columns_;
    std::vector<std::string> definitions_;
    std::vector<std::string> names_;
    std::vector<std::size_t> slots_;
    std::size_t left_out_ = 0;
};

} // namespace

void check_database(connection const& database) {
    if (database.run("pragma application_id").at(0) != cell{database_mark}) {
        if (database.run("select 1 from sqlite_master").empty()) return;
        throw std::invalid_argument{"another program made it; name a new file"};
    }
    if (auto const version = database.run("pragma user_version").at(0);
        number_of(version) > database_version) {
        throw std::invalid_argument{"it has format version " + cell_text(version) +
                                    ", and this runsheet reads only up to " +
                                    json_of(database_version) + "; use a newer one"};
    }
}

void store(connection const& database, relations const& loaded, bool is_kept) {
    if (is_kept) database.run("pragma cache_size = -65536"); // In KiB. Ids come in no order.
    database.run("begin immediate");
    database.run("pragma application_id = " + json_of(database_mark));
    database.run("pragma user_version = " + json_of(database_version));
    database.run(
        "create table if not exists runsheet_loaded (row_id TEXT primary key) without rowid");
    status_line progress;
    for (auto const& [name, rows] : loaded.tables)
        table_writer{database, name, rows}.insert(progress, is_kept);
    database.run("commit");
}

} // namespace runsheet::detail::analyzer
