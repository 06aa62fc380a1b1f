#include "pairs/same_code.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/programs.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// An instruction as objdump prints it, less all that says where something lies. Empty for padding.
std::string without_places(std::string text) {
    text.erase(std::min({text.find(" # "), text.find("\t//"), text.size()}));
    if (auto const target = text.find(" <"); target != std::string::npos)
        text.erase(text.find_last_of(" \t", target - 1) + 1);
    if (auto const base = text.find("(%rip)"); base != std::string::npos) {
        auto const start = text.find_last_of(" ,*", base) + 1;
        text.erase(start, base - start);
    }
    text.erase(text.find_last_not_of(" \t") + 1);
    bool const is_padding = text.find("nop") != std::string::npos || text == "xchg   %ax,%ax";
    return is_padding ? "" : text;
}

/// Between two instructions that one call of objdump shows.
constexpr std::uint64_t widest_gap = 65'536;

using by_address = std::map<std::uint64_t, double>;
/// How often each instruction ran, known by its text and that of the one before it.
using by_text = std::map<std::pair<std::string, std::string>, double>;

/// For the instructions from `first` up to `end`. False if objdump could not show them all.
bool add_texts(by_text& to, std::string const& file, by_address::const_iterator first,
               by_address::const_iterator end) {
    child_result const listing =
        child_process{asking({"objdump", "-d", "--no-show-raw-insn",
                              concat({"--start-address=", first->first}),
                              concat({"--stop-address=", std::prev(end)->first + 16}), file})}
            .wait();
    std::string before;
    for (std::string_view lines = listing.reply; !lines.empty() && first != end;) {
        std::string const line{take_until(lines, "\n")};
        char* rest = nullptr;
        if (std::strtoull(line.c_str(), &rest, 16) != first->first || *rest != ':') {
            if (line.empty()) before.clear(); // Between two functions.
            continue;
        }
        if (std::string text = without_places(rest + 2); !text.empty()) {
            to[{before, text}] += first->second;
            before = std::move(text);
        }
        ++first;
    }
    return first == end;
}

/// Empty if some could not be read.
by_text texts_of(code_trace const& trace) {

    by_text all;
    for (auto const& [file, counts] : trace.executed) {
        for (auto first = counts.begin(); first != counts.end();) {
            auto end =
                std::adjacent_find(first, counts.end(), [](auto const& one, auto const& next) {
                    return next.first - one.first > widest_gap;
                });
            if (end != counts.end()) ++end;
            if (!add_texts(all, file, std::exchange(first, end), end)) return {};
        }
    }
    return all;
}

/// Of the instructions that matter.
std::set<std::uint64_t> places_of(code_trace const& trace) {
    std::set<std::uint64_t> places;
    for (auto const& [file, counts] : trace.executed) {
        for (auto const& [address, count] : counts) {
            if (count >= 0.5) places.insert(address);
        }
    }
    return places;
}

} // namespace

bool only_moved(code_trace const& before, code_trace const& after, double change) {
    double const cycles = std::log(after.estimated_cycles / before.estimated_cycles);
    // The heap's state decides which way malloc goes, so the libraries need only be close.
    double const by_libraries = std::abs(after.library_instructions - before.library_instructions);
    // Valgrind sees nothing of the kernel's work.
    if (before.calls_system || after.calls_system || cycles / change > 1.0 / 3 ||
        by_libraries > before.estimated_cycles / 100 || places_of(before) == places_of(after))
        return false;
    by_text const older = texts_of(before), newer = texts_of(after);
    if (!std::ranges::equal(older, newer, {}, &by_text::value_type::first,
                            &by_text::value_type::first))
        return false;
    double all = 0, unlike = 0;
    for (auto const& [text, count] : older) {
        all += count;
        unlike += std::abs(count - newer.at(text));
    }
    return unlike < all / 1000;
}

} // namespace runsheet::detail::analyzer
