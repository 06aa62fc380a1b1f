#pragma once
// Reads what Callgrind writes with `callgrind_words`, where each "function" is a chain of calls.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/take_until.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// A function, and the program or library that holds it.
struct symbol_in_file {
    std::string symbol;
    std::string file;
};

/// What the instruction at one address of a file did, or the calls that it made.
struct instruction_cost {
    std::uint64_t address = 0;
    double instructions = 0;
    double estimated_cycles = 0;
    double system_calls = 0;
};

/// What the last function of a chain of calls did itself.
struct call_chain {
    /// A place from which that function was called, and what it cost from there.
    struct call_site {
        call_chain const* caller;
        instruction_cost cost;
    };

    std::vector<symbol_in_file*> calls; ///< The outermost comes first.
    std::vector<instruction_cost> own;
    std::vector<call_site> sites;
};

class callgrind_file {
public:
    explicit callgrind_file(std::string_view text) {
        while (!text.empty()) {
            auto line = take_until(text, "\n");
            bool const is_in_function = current_ != nullptr && !current_->calls.empty();
            if (line.starts_with("events: ")) {
                read_events(line.substr(line.find(' ') + 1));
            } else if (line.starts_with("calls=")) {
                instruction_cost const call = read_costs(take_until(text, "\n"));
                if (is_in_function && callee_ != nullptr)
                    callee_->sites.push_back({current_, call});
            } else if (line.starts_with('0')) {
                if (is_in_function) current_->own.push_back(read_costs(line));
            } else if (auto const label = take_until(line, "="); line.starts_with('(')) {
                read_name(label, line);
            }
        }
    }
    callgrind_file(callgrind_file const&) = delete;
    callgrind_file& operator=(callgrind_file const&) = delete;

    /// By Callgrind's number for each. They point into this object.
    [[nodiscard]] std::map<std::string, call_chain> const& chains() const { return chains_; }

private:
    static constexpr double system_call_cycles = 1000;

    /// Cycles for one event. Those of misses and branches are the ones that KCachegrind takes.
    static double cycles_for(std::string_view event) {
        if (event == "Ir") return 1;
        if (event == "sysCount") return system_call_cycles;
        if (event.find("Lm") == 1) return 100;
        return event.find("1m") == 1 || event == "Bcm" || event == "Bim" ? 10 : 0;
    }

    void read_events(std::string_view names) {
        while (!names.empty()) cycles_.push_back(cycles_for(take_until(names, " ")));
    }

    /// A number stands for a name from its first use on: `(4) main`, or `(9) (7)'(4)` for a chain.
    void read_name(std::string_view label, std::string_view text) {
        std::string const number{take_until(text, " ")};
        if (label == "ob" || label == "cob") {
            if (!text.empty()) files_[number] = text;
            if (label == "ob") file_ = files_[number];
        } else if (label == "fn" || label == "cfn") {
            if (!text.empty()) define(number, text);
            (label == "fn" ? current_ : callee_) = &chains_[number];
            if (label == "fn" && !current_->calls.empty()) current_->calls.back()->file = file_;
        }
    }

    void define(std::string const& number, std::string_view text) {
        auto& calls = chains_[number].calls;
        if (text.find(")'") == std::string_view::npos) {
            // A second level of recursion is `name'2`.
            calls = {&(functions_[number] = {std::string{take_until(text, "'")}, {}})};
            return;
        }
        while (!text.empty()) {
            std::string const part{take_until(text, "'")};
            if (part.starts_with('(')) calls.insert(calls.begin(), &functions_[part]);
        }
    }

    [[nodiscard]] instruction_cost read_costs(std::string_view line) const {
        instruction_cost cost{
            std::strtoull(std::string{take_until(line, " ")}.c_str(), nullptr, 16)};
        for (std::size_t event = 0; event < cycles_.size() && !line.empty(); ++event) {
            double const count = parse_plain<double>(take_until(line, " ")).value_or(0);
            if (event == 0) cost.instructions = count;
            if (cycles_[event] == system_call_cycles) cost.system_calls = count;
            cost.estimated_cycles += count * cycles_[event];
        }
        return cost;
    }

    std::vector<double> cycles_;
    std::map<std::string, std::string> files_;
    std::map<std::string, symbol_in_file> functions_;
    std::map<std::string, call_chain> chains_;
    std::string file_;
    call_chain* current_ = nullptr;
    call_chain* callee_ = nullptr;
};

} // namespace runsheet::detail
