#pragma once
// Rows whose columns become known as they arrive.
#include "input/limits.hpp"
#include "model/cell.hpp"
#include "storage/spool.hpp"
#include "storage/wire.hpp"

#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// A column, and what its values have been.
struct table_heading {
    std::string name;
    std::size_t slot;               ///< Where a row holds this column.
    std::string unit{};             ///< Of its first entry that had one.
    notation as = notation::scaled; ///< Likewise.
    unsigned types = 0;             ///< A bit for each alternative of `cell` that it holds.
    bool huge = false;              ///< It has an integer that a double would round.
    bool nonzero = false;
    bool negative = false;

    template <class T>
    [[nodiscard]] bool holds() const {
        return (types >> boost::mp11::mp_find<cell, T>::value & 1U) != 0;
    }
    [[nodiscard]] bool is_aligned_left() const {
        return as == notation::note || (as != notation::figure && holds_text());
    }

    [[nodiscard]] bool holds_text() const {
        return holds<std::string>() || holds<json_text>() || holds<label_amounts>();
    }
};

/// A value with the unit that people see it in.
struct shown_cell {
    cell value;
    std::string_view unit;
    notation as = notation::scaled;
};

/// Its rows are kept in a spool, so it can be larger than memory.
class table {
public:
    table() = default;

    /// For a table whose columns are fixed, and may share names.
    explicit table(std::vector<std::string> const& names) {
        for (auto const& name : names) add_column(name, order_.size());
    }

    /// A new column goes after the one that precedes it in `row`.
    void add(entries const& row) {
        std::size_t previous = none;
        for (auto const& given : row) {
            // Rows are mostly alike, so the column that came next last time saves a lookup.
            std::size_t const guess = previous == none ? 0 : next_[previous];
            if (guess < columns_.size() && columns_[guess].name == given.name) {
                previous = guess;
            } else {
                auto const found = slots_.find(given.name);
                std::size_t const slot =
                    found != slots_.end() ? found->second : add_column(given.name, after(previous));
                if (previous != none) next_[previous] = slot;
                previous = slot;
            }
            put(previous, given.value, given.unit, given.as);
        }
        end_row();
    }

    /// Has a value for each fixed column, in order.
    void add_in_order(std::span<shown_cell const> row) {
        for (std::size_t slot = 0; slot < row.size(); ++slot)
            put(slot, row[slot].value, row[slot].unit, row[slot].as);
        end_row();
    }

    void remove_row(std::size_t position) { removed_.insert(position); }
    [[nodiscard]] std::size_t size() const { return rows_ - removed_.size(); }

    [[nodiscard]] std::vector<table_heading> columns() const {
        std::vector<table_heading> shown;
        shown.reserve(order_.size());
        for (auto const slot : order_) shown.push_back(columns_[slot]);
        return shown;
    }

    /// From now on the table has just these of its columns, in this order.
    void show_only(std::vector<table_heading> const& columns) {
        order_.clear();
        for (auto const& column : columns) order_.push_back(column.slot);
    }

    /// Each row is indexed by a column's `slot`.
    template <std::invocable<std::span<shown_cell const>> Visitor>
    void each_row(Visitor&& visit) const {
        std::vector<shown_cell> row(columns_.size());
        std::size_t position = 0;
        bytes_.each_piece([&](std::string_view piece) {
            while (!piece.empty()) {
                for (auto& slot : row) {
                    slot.value.emplace<0>();
                    slot.unit = {};
                }
                for (cell_mark mark{}; decode(piece, mark) && mark.type != 0;)
                    row[mark.slot] = {take_value(piece, mark.type), units_[mark.unit], mark.as};
                if (!removed_.contains(position++)) visit(std::span<shown_cell const>{row});
            }
        });
    }

private:
    static constexpr std::size_t none = ~std::size_t{};

    /// Comes before each value that is not null. One with type 0 ends the row.
    struct cell_mark {
        std::uint32_t slot;
        std::uint16_t unit;
        std::uint16_t type;
        notation as;
    };

    [[nodiscard]] std::size_t after(std::size_t slot) const {
        auto const found = std::find(order_.rbegin(), order_.rend(), slot);
        return static_cast<std::size_t>(order_.rend() - found);
    }

    std::size_t add_column(std::string const& name, std::size_t place) {
        std::size_t const slot = columns_.size();
        if (slot >= most_columns)
            throw std::length_error{"a table is past the limit of 100,000 columns"};
        columns_.push_back({name, slot});
        slots_.emplace(name, slot);
        next_.push_back(none);
        last_units_.push_back(0);
        order_.insert(order_.begin() + static_cast<std::ptrdiff_t>(place), slot);
        return slot;
    }

    std::uint16_t unit_number(std::string_view unit) {
        auto const found = std::ranges::find(units_, unit);
        if (found != units_.end()) return static_cast<std::uint16_t>(found - units_.begin());
        if (units_.size() >= 256) return 0;
        units_.emplace_back(unit);
        return static_cast<std::uint16_t>(units_.size() - 1);
    }

    [[gnu::flatten]] void put(std::size_t slot, cell const& value, std::string_view unit,
                              notation as) {
        table_heading& column = columns_[slot];
        if (column.unit.empty()) column.unit = unit;
        if (column.as == notation::scaled) column.as = as;
        if (is_null(value)) return;
        column.types |= 1U << value.index();
        if (units_[last_units_[slot]] != unit) last_units_[slot] = unit_number(unit);
        cell_mark const mark{static_cast<std::uint32_t>(slot), last_units_[slot],
                             static_cast<std::uint16_t>(value.index()), as};
        encode(bytes_.tail(), mark);
        std::visit(
            [&]<class T>(T const& held) {
                encode(bytes_.tail(), held);
                if constexpr (std::is_arithmetic_v<T>) {
                    auto const size = std::abs(static_cast<double>(held));
                    column.huge = column.huge || (std::is_integral_v<T> && size >= exact_integers);
                    column.nonzero = column.nonzero || size != 0;
                    column.negative = column.negative || static_cast<double>(held) < 0;
                } else {
                    column.nonzero = true;
                }
            },
            value);
    }

    [[gnu::flatten]] static cell take_value(std::string_view& from, std::size_t type) {
        cell value;
        mp::mp_with_index<std::variant_size_v<cell>>(
            type, [&](auto index) { decode(from, value.emplace<index>()); });
        return value;
    }

    void end_row() {
        encode(bytes_.tail(), cell_mark{});
        bytes_.end_record();
        ++rows_;
    }

    std::vector<table_heading> columns_;
    std::vector<std::size_t> order_;
    std::vector<std::size_t> next_; ///< By slot, as is the next.
    std::vector<std::uint16_t> last_units_;
    std::unordered_map<std::string, std::size_t> slots_;
    std::vector<std::string> units_{""};
    spool bytes_;
    std::size_t rows_ = 0;
    std::set<std::size_t> removed_;
};

/// What a command has to say.
struct answer {
    std::vector<table> tables{};
    std::vector<std::string> notes{};
    int exit_status = 0;
    std::string headline{}; ///< It comes first.
    /// In Markdown the last table and the notes are folded away under this title, if there is one.
    std::string fold_title{};
    std::string last_word{}; ///< What to do next, with the `command` that does it.
    std::string command{};

    /// All that is no table.
    [[nodiscard]] std::vector<std::string> sentences() const {
        std::vector<std::string> all = notes;
        if (!headline.empty()) all.insert(all.begin(), headline);
        if (!last_word.empty()) all.push_back(last_word + ' ' + command);
        return all;
    }
};

} // namespace runsheet::detail::analyzer
