#pragma once
// SQLite's C interface, with owners and exceptions. SQLiteCpp would not replace it: its statement
// drops the rest of a query that has several, and hides the handle that would give it.
#include "model/cell.hpp"

#include <runsheet/format/parse_numbers.hpp>

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// A connection's last error.
struct sqlite_error : std::runtime_error {
    explicit sqlite_error(sqlite3* connection) : std::runtime_error{sqlite3_errmsg(connection)} {}
};

inline std::string sqlite_name(std::string_view name) {
    std::string quoted = "\"";
    for (char const c : name) quoted.append(c == '"' ? 2 : 1, c == '\0' ? '?' : c);
    return quoted + '"';
}

/// One prepared statement.
class statement {
public:
    /// Takes one statement from the front of `text`. It is false if that had only comments.
    statement(sqlite3* connection, std::string_view& text) : connection_{connection} {
        sqlite3_stmt* prepared = nullptr;
        char const* rest = nullptr;
        check(sqlite3_prepare_v2(connection, text.data(), static_cast<int>(text.size()), &prepared,
                                 &rest));
        handle_.reset(prepared);
        text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
    }

    explicit operator bool() const { return handle_ != nullptr; }

    /// An integer past 63 bits is kept as a blob of its digits, which SQLite would otherwise round.
    void bind(std::size_t index, cell const& value) {
        int const at = static_cast<int>(index) + 1;
        sqlite3_stmt* const to = handle_.get();
        if (is_null(value)) return check(sqlite3_bind_null(to, at));
        if (auto const* const real = std::get_if<double>(&value))
            return check(sqlite3_bind_double(to, at, *real));
        if (auto const* const whole = std::get_if<std::int64_t>(&value))
            return check(sqlite3_bind_int64(to, at, *whole));
        if (auto const* const flag = std::get_if<bool>(&value))
            return check(sqlite3_bind_int(to, at, *flag ? 1 : 0));
        std::string const text = cell_text(value);
        check(std::holds_alternative<std::uint64_t>(value)
                  ? sqlite3_bind_blob64(to, at, text.data(), text.size(), SQLITE_TRANSIENT)
                  : sqlite3_bind_text64(to, at, text.data(), text.size(), SQLITE_TRANSIENT,
                                        SQLITE_UTF8));
    }

    /// False after the last row, and then ready to run again.
    bool step() {
        int const code = sqlite3_step(handle_.get());
        if (code == SQLITE_ROW) return true;
        if (code != SQLITE_DONE) throw sqlite_error{connection_};
        sqlite3_reset(handle_.get());
        return false;
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        all.reserve(static_cast<std::size_t>(sqlite3_column_count(handle_.get())));
        for (int i = 0; i < sqlite3_column_count(handle_.get()); ++i)
            all.emplace_back(sqlite3_column_name(handle_.get(), i));
        return all;
    }

    [[nodiscard]] cell value(std::size_t index) const {
        int const at = static_cast<int>(index);
        sqlite3_stmt* const from = handle_.get();
        int const type = sqlite3_column_type(from, at);
        if (type == SQLITE_NULL) return {};
        if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(from, at)};
        if (type == SQLITE_FLOAT) return real_cell(sqlite3_column_double(from, at));
        auto const* const bytes = reinterpret_cast<char const*>(sqlite3_column_text(from, at));
        std::string text{bytes != nullptr ? bytes : "",
                         static_cast<std::size_t>(sqlite3_column_bytes(from, at))};
        auto const big = type == SQLITE_BLOB ? parse_plain<std::uint64_t>(text) : std::nullopt;
        return big > INT64_MAX ? cell{*big} : cell{std::move(text)};
    }

private:
    void check(int code) const {
        if (code != SQLITE_OK) throw sqlite_error{connection_};
    }

    sqlite3* connection_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

/// An open database, for one thread.
class connection {
public:
    /// An empty path gives a temporary database. Closing rolls back what was not committed.
    connection(std::string const& path, bool may_create) {
        sqlite3* opened = nullptr;
        int const code = sqlite3_open_v2(path.c_str(), &opened,
                                         SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                                             (may_create ? SQLITE_OPEN_CREATE : 0),
                                         nullptr);
        handle_.reset(opened);
        if (code != SQLITE_OK) throw sqlite_error{opened};
        sqlite3_busy_timeout(opened, 60'000);
        // Otherwise a misspelt "name" is a string, and the query gives a wrong answer.
        sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    }

    [[nodiscard]] sqlite3* get() const { return handle_.get(); }

    [[nodiscard]] statement prepare(std::string_view text) const { return {get(), text}; }

    /// Returns the first column of each row.
    std::vector<cell> run(std::string const& text) const {
        statement running = prepare(text);
        std::vector<cell> values;
        while (running.step()) values.push_back(running.value(0));
        return values;
    }

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

} // namespace runsheet::detail::analyzer
