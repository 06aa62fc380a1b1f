#pragma once
// Each experiment's rows of `compiles` and `graph_breaks`, from its latest attempt.
#include "model/selection.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// What PyTorch did in one attempt at an experiment, or in one process of a log.
struct compile_record {
    std::vector<entries> compiles{};
    std::vector<entries> breaks{};
    std::string run{};
    /// The least number of rows that there should be; null where nothing says.
    std::optional<double> counted_compiles{};
    std::optional<double> counted_breaks{};

    [[nodiscard]] bool has_all_compiles() const {
        return static_cast<double>(compiles.size()) >= counted_compiles.value_or(0);
    }

    /// Where nothing has counted them, a table with no rows may just not have been written.
    [[nodiscard]] bool has_all_breaks() const {
        return static_cast<double>(breaks.size()) >= counted_breaks.value_or(1);
    }

    [[nodiscard]] bool records(std::string_view key) const {
        return compiles.empty() || std::ranges::any_of(compiles, [&](entries const& row) {
                   return !is_null(value_in(row, key));
               });
    }
};

/// Gathers results and events, in any order.
class compile_rows {
public:
    /// `chosen` is for rows that have no result: a log's, or those of a process that was killed.
    explicit compile_rows(selection chosen) : chosen_{std::move(chosen)} {}

    /// A result that was watched and compiled nothing still hides the attempts before it.
    void add(result const& measured) {
        // A user's own key of that name lacks the trait.
        metric const* const compiles = measured.find("torch_compiles");
        if (compiles == nullptr || !has(compiles->traits, trait::zero_is_worst)) return;
        attempt& its =
            attempts_[measured.id][attempt_name(measured.run, measured.id, measured.attempt)];
        its.is_chosen = true;
        its.order = number_of(measured.attempt).value_or(0);
        its.record.run = measured.run;
        auto const counted = [&](char const* key) {
            metric const* const found = measured.find(key);
            return found != nullptr ? number_of(found->first) : std::nullopt;
        };
        its.record.counted_compiles = counted("torch_compiles");
        its.record.counted_breaks = counted("torch_graph_breaks");
    }

    void add(event const& row) {
        auto const value = [&](char const* name) { return value_in(row.values, name); };
        bool const is_compile = row.table == "compiles";
        // A table of the user's own may have either name.
        if ((!is_compile && row.table != "graph_breaks") ||
            std::ranges::count(row.values, "compile_id", &entry::name) == 0)
            return;
        result stand_in{.run = cell_text(value("run")),
                        .id = cell_text(value("experiment")),
                        .how = status::crashed};
        bool const is_log = stand_in.id.empty();
        if (is_log)
            stand_in.id = is_null(value("rank")) ? "log" : "log/rank=" + cell_text(value("rank"));
        attempt& its =
            attempts_[stand_in.id][attempt_name(stand_in.run, stand_in.id, value("attempt"))];
        its.is_chosen = its.is_chosen || chosen_.keeps(stand_in);
        its.order = number_of(value("attempt"))
                        .value_or(std::max(its.order, number_of(value("time")).value_or(0) * 1e6));
        its.record.run = stand_in.run;
        if (is_log) its.record.counted_breaks = 0;
        (is_compile ? its.record.compiles : its.record.breaks).push_back(row.values);
    }

    [[nodiscard]] bool shares_an_attempt_with(compile_rows const& other) const {
        return std::ranges::any_of(attempts_, [&](auto const& own) {
            auto const theirs = other.attempts_.find(own.first);
            return theirs != other.attempts_.end() &&
                   std::ranges::any_of(own.second, [&](auto const& tried) {
                       return theirs->second.contains(tried.first);
                   });
        });
    }

    /// Adds another part of the same input. A row that both have counts once.
    void merge(compile_rows other) {
        for (auto& [id, tries] : other.attempts_) {
            for (auto& [name, more] : tries) attempts_[id][name].merge(std::move(more));
        }
    }

    /// By id.
    [[nodiscard]] std::map<std::string, compile_record const*> latest() const {
        std::map<std::string, compile_record const*> found;
        for (auto const& [id, tries] : attempts_) {
            attempt const* last = nullptr;
            for (auto const& [name, one] : tries) {
                if (one.is_chosen && (last == nullptr || one.order > last->order)) last = &one;
            }
            if (last != nullptr) found[id] = &last->record;
        }
        return found;
    }

    /// The runs of the chosen attempts that `latest` leaves out.
    [[nodiscard]] std::set<std::string> earlier_runs() const {
        auto const shown = latest();
        std::set<std::string> runs;
        for (auto const& [id, tries] : attempts_) {
            for (auto const& [name, one] : tries) {
                if (one.is_chosen && &one.record != shown.at(id)) runs.insert(one.record.run);
            }
        }
        return runs;
    }

private:
    static void add_lacking(std::vector<entries>& to, std::vector<entries> more) {
        std::multiset<std::string> held;
        for (auto const& row : to) held.insert(json_of(values_of(row)));
        for (auto& row : more) {
            if (!held.extract(json_of(values_of(row)))) to.push_back(std::move(row));
        }
    }

    struct attempt {
        bool is_chosen = false;
        double order = 0;
        compile_record record{};

        void merge(attempt more) {
            is_chosen = is_chosen || more.is_chosen;
            order = std::max(order, more.order);
            record.run = more.record.run;
            add_lacking(record.compiles, std::move(more.record.compiles));
            add_lacking(record.breaks, std::move(more.record.breaks));
            record.counted_compiles =
                std::max(record.counted_compiles, more.record.counted_compiles);
            record.counted_breaks = std::max(record.counted_breaks, more.record.counted_breaks);
        }
    };

    selection chosen_;
    std::map<std::string, std::map<std::string, attempt>> attempts_; ///< By id.
};

} // namespace runsheet::detail::analyzer
