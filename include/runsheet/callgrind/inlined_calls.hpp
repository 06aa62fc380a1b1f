#pragma once
// Asks addr2line which functions the compiler inlined at an address.
#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/programs.hpp>
#include <runsheet/posix/work_folder.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// A function, and the source file that it is in.
struct inlined_call {
    std::string symbol;
    std::string source;
};

/// By address, with the outermost first.
using inlined_calls = std::map<std::uint64_t, std::vector<inlined_call>>;

/// Fills in each address that `at` has. Without debug information, or addr2line, all stay empty.
inline void find_inlined_calls(std::string const& file, inlined_calls& at) {
    std::string addresses;
    for (auto const& [address, unknown] : at) {
        std::array<char, 40> text{};
        // The first time that it meets a static function, it gives the name of what inlined that.
        auto const number = static_cast<unsigned long long>(address);
        std::snprintf(text.data(), text.size(), "%llx\n%llx\n", number, number);
        addresses += text.data();
    }
    work_folder const folder{"runsheet-addresses", ""};
    std::string const list = concat({folder.path(), "/list"});
    write_all(create_file(list, O_WRONLY).get(), addresses, list);
    child_command question = asking({"addr2line", "-afi", "-e", file, concat({"@", list})});
    question.time_limit = std::chrono::minutes{2};
    child_result const answer = child_process{std::move(question)}.wait();
    if (!answer.ended_well()) return;
    for (std::string_view text = answer.reply; text.starts_with("0x");) {
        auto& calls = at[std::strtoull(std::string{take_until(text, "\n")}.c_str(), nullptr, 16)];
        calls.clear();
        while (!text.empty() && !text.starts_with("0x")) {
            std::string symbol{take_until(text, "\n")};
            calls.insert(calls.begin(), {std::move(symbol), std::string{take_until(text, "\n")}});
        }
        if (!calls.empty()) calls.erase(calls.begin()); // The function that holds the code.
    }
}

} // namespace runsheet::detail
