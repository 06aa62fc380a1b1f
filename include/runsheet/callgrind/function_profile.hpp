#pragma once
// Sums Callgrind's chains of calls into the tables `stacks` and `functions`.
#include <runsheet/callgrind/call_paths.hpp>
#include <runsheet/callgrind/options.hpp>
#include <runsheet/metrics/cpu_details.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

class function_profile {
public:
    /// With `is_all_body`, all that ran is the body's, whether or not a loop is seen to call it.
    explicit function_profile(bool is_all_body = false) : is_all_body_{is_all_body} {}

    /// `weight` turns the file's counts into its share of one iteration's.
    void add(callgrind_file const& file, double weight) {
        paths_.each_in(file, [&](call_path path, call_chain const& chain, instruction_cost cost) {
            if (cost.instructions != 0 && start_at_body(path, chain.calls.size() >= most_callers))
                add_stack(path, cost.instructions * weight, cost.estimated_cycles * weight);
        });
    }

    /// False for a program that was stripped of its symbols.
    [[nodiscard]] bool found_body() const { return found_body_; }

    /// The costliest come first. Past the limit, a path keeps only its ends.
    [[nodiscard]] std::vector<StackEvent> stacks() const {
        auto rows = ranked(stacks_, &StackEvent::estimated_cycles);
        std::map<std::string, StackEvent> rest;
        for (; rows.size() > most_rows; rows.pop_back()) {
            StackEvent row = rows.back();
            row.path = concat({row.path.substr(0, row.path.find(';')), ";...;", row.function,
                               row.library_call ? ';' + *row.library_call : ""});
            add_to(rest, row);
        }
        for (auto const& [path, row] : rest) rows.push_back(row);
        return rows;
    }

    [[nodiscard]] std::vector<FunctionEvent> functions() const {
        auto rows = ranked(functions_, &FunctionEvent::inclusive_share);
        rows.resize(std::min(rows.size(), most_rows));
        for (auto& row : rows) row.own_share /= cycles_, row.inclusive_share /= cycles_;
        return rows;
    }

    /// The one that costs the most, with its calls of the C and C++ libraries.
    [[nodiscard]] std::optional<std::string> top_function() const {
        std::map<std::string, StackEvent> sums;
        for (auto [path, row] : stacks_) row.path = row.function, add_to(sums, row);
        if (sums.empty()) return std::nullopt;
        return ranked(sums, &StackEvent::estimated_cycles).front().function;
    }

private:
    static constexpr std::size_t most_rows = 1000;

    /// Replaces the harness's part of the path with one frame. False if it is all the harness's.
    bool start_at_body(call_path& path, bool is_cut) {
        static frame const body{"the body", owner::user};
        static frame const elsewhere{"other threads", owner::user};
        static frame const deep{"deep calls", owner::user};
        auto const is = [](owner whose) {
            return [whose](frame const* call) { return call->of == whose; };
        };
        auto const loop = std::find_if(path.rbegin(), path.rend(), is(owner::loop));
        if (loop == path.rend() && !is_all_body_) {
            path.insert(path.begin(), is_cut ? &deep : &elsewhere);
            return std::ranges::none_of(path, is(owner::harness));
        }
        found_body_ = true;
        path.erase(path.begin(), loop.base());
        // A body that was not inlined is a lambda, which clang calls `$_0`.
        if (!path.empty() && (path.front()->name.ends_with("lambda::operator()") ||
                              path.front()->name.find("::$_") != std::string::npos))
            path.erase(path.begin());
        path.insert(path.begin(), &body);
        return true;
    }

    void add_stack(call_path const& path, double instructions, double cycles) {
        StackEvent row{.instructions = instructions, .estimated_cycles = cycles};
        std::set<std::string_view> counted;
        for (auto const* const call : path) {
            (row.path += row.path.empty() ? "" : ";") += call->name;
            if (call->of == owner::user) {
                row.function = call->name;
                row.library_call.reset();
            } else if (!row.library_call) {
                row.library_call = call->name;
            }
            if (!counted.insert(call->name).second) continue;
            FunctionEvent& function = functions_[call->name];
            function.name = call->name;
            function.inclusive_share += cycles;
            function.inclusive_instructions += instructions;
        }
        functions_[path.back()->name].own_share += cycles;
        functions_[path.back()->name].own_instructions += instructions;
        cycles_ += cycles;
        add_to(stacks_, row);
    }

    static void add_to(std::map<std::string, StackEvent>& sums, StackEvent const& row) {
        auto const [held, is_new] = sums.emplace(row.path, row);
        if (is_new) return;
        held->second.instructions += row.instructions;
        held->second.estimated_cycles += row.estimated_cycles;
    }

    template <class Row>
    static std::vector<Row> ranked(std::map<std::string, Row> const& rows, double Row::* cost) {
        std::multimap<double, Row const*> by_cost;
        for (auto const& [name, row] : rows) by_cost.emplace(-(row.*cost), &row);
        std::vector<Row> in_order;
        in_order.reserve(rows.size());
        for (auto const& [unused, row] : by_cost) in_order.push_back(*row);
        return in_order;
    }

    bool is_all_body_;
    call_paths paths_;
    std::map<std::string, StackEvent> stacks_;
    std::map<std::string, FunctionEvent> functions_; ///< Their shares are still cycles.
    double cycles_ = 0;
    bool found_body_ = false;
};

} // namespace runsheet::detail
