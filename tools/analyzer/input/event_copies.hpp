#pragma once
// Tells an event that was read before from one that only looks like it.
#include "model/result.hpp"
#include "sql/sqlite.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// Equal events in one file are separate events. In two files they are copies.
class event_copies {
public:
    void begin_file() { ++file_; }

    /// Gives `row` its identity.
    bool is_fresh(event& row) {
        row.identity = digest_of(row);
        if (!store_) store_ = std::make_unique<store>();
        store& seen = *store_;
        seen.add.bind(0, row.identity), seen.add.bind(1, file_);
        seen.add.step();
        if (sqlite3_changes(seen.database.get()) != 0) return true;

        seen.repeat.bind(0, row.identity), seen.repeat.bind(1, file_);
        seen.repeat.step();
        auto const earlier = std::get<std::int64_t>(seen.repeat.value(0)) - 1;
        bool const is_copy = earlier < std::get<std::int64_t>(seen.repeat.value(1));
        seen.repeat.step();
        if (earlier != 0) row.identity += '/' + std::to_string(earlier);
        return !is_copy;
    }

private:
    /// The same whatever the order of the keys and the spelling of the numbers.
    static std::string digest_of(event const& row) {
        std::vector<std::pair<std::string_view, cell>> sorted;
        sorted.reserve(row.values.size());
        for (auto const& one : row.values) {
            bool const is_real = std::holds_alternative<double>(one.value);
            sorted.emplace_back(one.name, is_real ? whole_cell(number_of(one.value)) : one.value);
        }
        std::ranges::sort(sorted, {}, [](auto const& member) { return member.first; });
        return short_digest(json_of(row.table) + json_of(sorted));
    }

    /// In a temporary database, so that memory is bounded. `here` counts a row
    /// in the latest file that had it, and `most` in whichever earlier file had the most.
    struct store {
        connection database = opened();
        statement add = database.prepare("insert or ignore into seen values (?1, ?2, 1, 0)");
        statement repeat = database.prepare(
            "update seen set most = iif(file = ?2, most, max(most, here)), "
            "here = iif(file = ?2, here + 1, 1), file = ?2 where digest = ?1 returning here, most");

        static connection opened() {
            connection fresh{"", true};
            fresh.run("pragma journal_mode = off");
            fresh.run("pragma cache_size = -65536"); // In KiB. Digests come in no order.
            fresh.run("create table seen (digest primary key, file, here, most) without rowid");
            fresh.run("begin");
            return fresh;
        }
    };

    std::unique_ptr<store> store_;
    std::int64_t file_ = 0;
};

} // namespace runsheet::detail::analyzer
