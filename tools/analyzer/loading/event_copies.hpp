#pragma once
// Tells an event that was read before from one that only looks like it.
#include "model/result.hpp"
#include "storage/sqlite.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// Equal events in one file are separate events. In two files they are copies.
///
/// A digest costs more than loading an event, and only files that share a table of one run can
/// have copies. So a file's events get no digests until a later file turns out to be such a one.
class event_copies {
public:
    using visitor = std::function<void(event)>;
    /// Passes a file's events to the visitor once more.
    using rereader = std::function<void(visitor const&)>;

    /// With no `reread`, each event of this file gets its identity. A file that `continues` the
    /// last is a part of it, and holds no copies of its events.
    void begin_file(rereader reread, bool continues) {
        std::size_t const whole =
            continues && !files_.empty() ? files_.back().whole : files_.size();
        // A rereader holds its file open.
        if (!files_.empty() && files_.back().put_off == 0) files_.back().reread = nullptr;
        if (!files_.empty() && files_.back().reread) ++held_open_;
        files_.push_back({held_open_ < most_held_open ? std::move(reread) : nullptr, whole});
    }

    bool is_fresh(event& row) {
        std::size_t const here = files_.size() - 1;
        std::size_t const first = first_file_of(row, files_[here].whole);
        if (first == files_[here].whole && files_[here].reread) {
            ++files_[here].put_off;
            return true;
        }
        for (auto part = first; part <= here && files_[part].whole == first; ++part) catch_up(part);
        return note(row, here);
    }

private:
    static constexpr std::size_t most_held_open = 100;

    struct file {
        rereader reread;
        std::size_t whole;         ///< The index of its first part.
        std::uint64_t put_off = 0; ///< Its events that have no digest yet.
    };

    /// The first file that had this event's table and run. `here` if there has been none.
    std::size_t first_file_of(event const& row, std::size_t here) {
        auto const named = std::ranges::find(row.values, std::string_view{"run"}, &entry::name);
        auto const* const run =
            named != row.values.end() ? std::get_if<std::string>(&named->value) : nullptr;
        (group_ = row.table) += '\0';
        if (run != nullptr) group_ += *run;
        return first_files_.try_emplace(group_, here).first->second;
    }

    /// What was appended to the file since it was read is left out.
    void catch_up(std::size_t index) {
        auto left = std::exchange(files_[index].put_off, 0);
        if (left == 0) return;
        std::size_t const whole = files_[index].whole;
        std::exchange(files_[index].reread, nullptr)([&](event row) {
            if (left == 0 || first_file_of(row, whole) != whole) return;
            note(row, index);
            --left;
        });
        --held_open_;
        if (left != 0)
            throw std::runtime_error{
                "a file of events was cut short while it was being read; try again"};
    }

    /// Gives `row` its identity, and returns false if it is a copy.
    bool note(event& row, std::size_t index) {
        cell const place = count_cell(files_[index].whole);
        row.identity = digest_of(row);
        if (!store_) store_ = std::make_unique<store>();
        store& seen = *store_;
        seen.add.bind(0, row.identity), seen.add.bind(1, place);
        seen.add.step();
        if (sqlite3_changes(seen.database.get()) != 0) return true;

        seen.repeat.bind(0, row.identity), seen.repeat.bind(1, place);
        seen.repeat.step();
        auto const earlier = std::get<std::int64_t>(seen.repeat.value(0)) - 1;
        bool const is_copy = earlier < std::get<std::int64_t>(seen.repeat.value(1));
        seen.repeat.step();
        if (earlier != 0) row.identity += '/' + std::to_string(earlier);
        return !is_copy;
    }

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
    std::vector<file> files_;
    std::size_t held_open_ = 0;
    std::map<std::string, std::size_t> first_files_;
    std::string group_; ///< A key of that, kept for its memory.
};

} // namespace runsheet::detail::analyzer
