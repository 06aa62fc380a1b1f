#pragma once
// A row of the table `graph_breaks`, from the texts that a live PyTorch and its log both give.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/take_until.hpp>

#include <boost/describe/class.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// One place at which Dynamo stopped tracing, in one compile.
struct GraphBreakEvent {
    std::optional<std::string> compile_id{};
    std::optional<std::string> file{};
    std::optional<std::uint64_t> line{};
    std::optional<std::string> function{};
    std::string reason{};
    std::string stack{}; ///< As Python prints one, with the break last.
};
BOOST_DESCRIBE_STRUCT(GraphBreakEvent, (), (compile_id, file, line, function, reason, stack))

/// What follows a break is compiled as `torch_dynamo_resume_in_NAME_at_LINE`.
inline std::string_view function_resumed_by(std::string_view name) {
    constexpr std::string_view prefix = "torch_dynamo_resume_in_";
    while (name.starts_with(prefix))
        name = name.substr(prefix.size(), name.rfind("_at_") - prefix.size());
    return name;
}

/// Whether a file of Python's is installed or generated, or is one of PyTorch's or runsheet's.
inline bool is_library_file(std::string_view path) {
    return path.starts_with('<') ||
           std::ranges::any_of(
               std::array{"-packages/", "/lib/python3", "/torch/", "/runsheet/_",
                          "/runsheet-torch"},
               [&](char const* part) { return path.find(part) != std::string_view::npos; });
}

/// Python's `<function f at 0x7fa8>` differs from one process to the next.
inline std::string without_addresses(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        kept += take_until(text, " at 0x");
        text.remove_prefix(std::min(text.find_first_not_of("0123456789abcdef"), text.size()));
    }
    return kept;
}

/// The kind of break, and the start of its explanation. Of breaks that it caused, only the kind.
inline std::string one_line_reason(std::string_view message) {
    constexpr std::string_view explained = "  Explanation: ";
    std::string reason;
    std::string_view kind;
    std::string_view first;
    while (!message.empty()) {
        auto const line = take_until(message, "\n");
        if (line.starts_with(explained)) {
            reason += reason.empty()
                          ? std::string{kind}.append(": ").append(line.substr(explained.size()))
                          : std::string{" Then: "}.append(kind);
        } else if (!line.empty() && line.front() != ' ') {
            kind = line;
            if (first.empty() && !line.ends_with(':')) first = line;
        }
    }
    return without_addresses(reason.empty() ? first : reason);
}

/// The frames of runsheet itself, and all before the first of them, are left out of `stack`.
inline GraphBreakEvent graph_break_of(std::string_view message, std::string_view stack) {
    constexpr std::string_view frame_start = "  File \"";
    GraphBreakEvent row{.reason = one_line_reason(message)};
    bool is_ours = false;
    bool met_ours = false;
    while (!stack.empty()) {
        auto const line = take_until(stack, "\n");
        if (line.starts_with(frame_start)) {
            auto rest = line.substr(frame_start.size());
            auto const file = take_until(rest, "\", line ");
            row.file = file;
            row.line = parse_plain<std::uint64_t>(take_until(rest, ", in "));
            row.function = function_resumed_by(rest);
            is_ours = file.find("/runsheet/_") != std::string_view::npos;
            if (is_ours && !std::exchange(met_ours, true)) row.stack.clear();
        } else if (!line.starts_with("    ")) {
            break;
        }
        if (!is_ours) row.stack.append(line).append("\n");
    }
    return row;
}

} // namespace runsheet::detail
