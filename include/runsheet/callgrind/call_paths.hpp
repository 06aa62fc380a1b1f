#pragma once
// Callgrind's chains of calls as the source has them, with the functions that were inlined.
#include <runsheet/callgrind/callgrind_file.hpp>
#include <runsheet/callgrind/inlined_calls.hpp>
#include <runsheet/format/symbols.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// Whose code a function is. A `loop` calls the body again and again.
enum class owner : std::uint8_t { user, library, harness, loop };

struct frame {
    std::string name;
    owner of;
};

using call_path = std::vector<frame const*>; ///< The outermost comes first.

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> ways) {
    return std::ranges::any_of(ways, [&](auto way) { return text.starts_with(way); });
}

/// The C and C++ libraries.
inline bool is_system_library(std::string const& path) {
    return starts_with_any(std::string_view{path}.substr(path.rfind('/') + 1),
                           {"libc.so", "libm.so", "libstdc++.", "libc++", "libgcc_s.", "ld-"});
}

/// Neither one of those, nor code that is in no file.
inline bool is_own_file(std::string const& path) {
    return path.starts_with('/') && !is_system_library(path);
}

class call_paths {
public:
    /// Calls `visit` with each path that did work of its own, and with that work.
    void
    each_in(callgrind_file const& file,
            callback<void(call_path const&, call_chain const&, instruction_cost)> const& visit) {
        look_up(file);
        known_.clear();
        for (auto const& [number, chain] : file.chains()) {
            std::map<call_path, instruction_cost> by_path;
            for (auto const& cost : chain.own) {
                instruction_cost& sum = by_path[inlined_at(chain, cost.address)];
                sum.instructions += cost.instructions;
                sum.estimated_cycles += cost.estimated_cycles;
            }
            for (auto const& [inner, cost] : by_path) {
                for (auto const& [outer, share] : ways_to(chain))
                    visit(joined(outer, inner), chain,
                          {0, cost.instructions * share, cost.estimated_cycles * share});
            }
        }
    }

    /// Of a function that was not inlined.
    frame const* frame_of(symbol_in_file const& call) {
        bool const has_symbol = !call.symbol.starts_with("0x");
        return frame_for(has_symbol
                             ? call.symbol
                             : concat({"(", call.file.substr(call.file.rfind('/') + 1), ")"}),
                         has_symbol, is_system_library(call.file));
    }

private:
    /// The paths that lead to a function, each with its share of that function's work.
    using ways = std::map<call_path, double>;

    frame const* frame_for(std::string const& symbol, bool is_symbol, bool is_of_library) {
        auto const [held, is_new] =
            frames_.emplace(concat({symbol, is_of_library ? "!" : ""}), frame{});
        if (!is_new) return &held->second;
        std::string name = is_symbol ? function_name(symbol) : symbol;
        // A loop's symbol has the body's type in it, and that of a generic lambda may not demangle.
        owner const of =
            starts_with_any(
                symbol, {"_ZN8runsheet6detail11erased_body", "_ZN8runsheet6detail11repeat_body"}) ||
                    (name.starts_with("benchmark::") && name.ends_with("::Run"))
                ? owner::loop
            : starts_with_any(name, {"runsheet::detail::", "benchmark::"}) ? owner::harness
            : is_of_library || starts_with_any(name, {"std::", "__gnu_cxx::", "operator new",
                                                      "operator delete"})
                ? owner::library
                : owner::user;
        held->second = {std::move(name), of};
        return &held->second;
    }

    void look_up(callgrind_file const& file) {
        std::map<std::string, inlined_calls> wanted;
        auto const want = [&](call_chain const& chain, std::uint64_t address) {
            std::string const& path = chain.calls.back()->file;
            if (is_own_file(path) && !inlined_[path].contains(address)) wanted[path][address];
        };
        for (auto const& [number, chain] : file.chains()) {
            for (auto const& cost : chain.own) want(chain, cost.address);
            for (auto const& site : chain.sites) want(*site.caller, site.cost.address);
        }
        for (auto& [path, calls] : wanted) {
            find_inlined_calls(path, calls);
            inlined_[path].merge(calls);
        }
    }

    /// A lambda has no name to give, and what a library's function inlined is that library's
    /// affair.
    call_path inlined_at(call_chain const& chain, std::uint64_t address) {
        call_path path;
        for (auto const& [symbol, source] : inlined_[chain.calls.back()->file][address]) {
            bool const is_ours = source.find("include/runsheet/") != std::string::npos;
            frame const* const call =
                frame_for(symbol, true, source.find("/include/c++/") != std::string::npos);
            bool const is_nameless =
                call->name == "operator()" || call->name.ends_with("lambda::operator()");
            bool const is_detail =
                call->of == owner::library && !path.empty() && path.back()->of == owner::library;
            if (!is_ours && !is_nameless && !is_detail && call->of <= owner::library)
                path.push_back(call);
        }
        return path;
    }

    /// A function that calls itself is there once.
    static call_path joined(call_path path, call_path const& more) {
        for (auto const* const call : more) {
            if (path.empty() || path.back()->name != call->name) path.push_back(call);
        }
        return path;
    }

    /// Callgrind tells callers apart, but not the places in one caller. So those share the callee's
    /// work as they share its whole cost, and one with under a hundredth is left out.
    ways const& ways_to(call_chain const& chain) {
        if (auto const found = known_.find(&chain); found != known_.end()) return found->second;
        ways all;
        double whole = 0;
        for (auto const& [caller, cost] : chain.sites) {
            if (caller->calls.size() + 1 != chain.calls.size()) continue;
            call_path inner = inlined_at(*caller, cost.address);
            inner.push_back(frame_of(*chain.calls.back()));
            whole += cost.instructions;
            for (auto const& [outer, share] : ways_to(*caller))
                all[joined(outer, inner)] += share * cost.instructions;
        }
        std::erase_if(all, [&](auto const& way) { return way.second <= whole / 100; });
        if (all.empty()) {
            call_path path;
            for (auto const* const call : chain.calls) path = joined(path, {frame_of(*call)});
            all[path] = 1;
        }
        whole = 0;
        for (auto const& [path, share] : all) whole += share;
        for (auto& [path, share] : all) share /= whole;
        return known_[&chain] = std::move(all);
    }

    std::map<std::string, frame> frames_;
    std::map<std::string, inlined_calls> inlined_; ///< By file.
    std::map<call_chain const*, ways> known_;      ///< Of the latest file.
};

} // namespace runsheet::detail
