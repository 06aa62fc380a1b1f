#pragma once
// One line of a TORCH_TRACE log, and the fields of a compile in it.
#include "input/json_node.hpp"
#include "input/limits.hpp"
#include "model/cell.hpp"

#include <runsheet/metrics/compilation_metrics.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// A time or a count of the log, which must fit an integer.
inline std::optional<double> in_range(char const* name, std::optional<double> number) {
    if (number && (*number < 0 || *number >= exact_integers))
        throw bad_record{std::string{name} + " is out of range"};
    return number;
}

/// `V1225 07:42:21.610000 9654 torch/_dynamo/utils.py:2009] {...}`
struct trace_line {
    std::string_view when;
    std::string_view process;
    std::string_view json;

    static std::optional<trace_line> split(std::string_view line) {
        constexpr std::string_view shape = "V0000 00:00:00.000000 ";
        if (line.starts_with("[rank")) line.remove_prefix(std::min(line.find('V'), line.size()));
        auto const fits = [](char wanted, char c) {
            return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
        };
        if (!std::ranges::equal(shape, line.substr(0, shape.size()), fits)) return std::nullopt;
        auto const end = line.find("] {");
        if (end == std::string_view::npos) return std::nullopt;
        auto const rest = line.substr(line.find_first_not_of(' ', shape.size()));
        return trace_line{line.substr(1, 13), rest.substr(0, rest.find(' ')), line.substr(end + 2)};
    }
};

/// The fields of one line of the log.
class trace_record {
public:
    trace_record(json_node line, json_node fields) : line_{line}, fields_{fields} {}

    CompileEvent::text text(char const* name) {
        // An older PyTorch has the id only in its parts, beside the fields.
        if (name == std::string_view{"compile_id"} && fields_[name].is_null() &&
            !line_["frame_id"].is_null())
            return cell_text(line_["frame_id"].value()) + '/' +
                   cell_text(line_["frame_compile_id"].value());
        auto const held = field(name).value();
        return is_null(held) ? std::nullopt : std::optional{cell_text(held)};
    }

    template <std::integral T>
    std::optional<T> value(char const* name) {
        auto const number = in_range(name, field(name).number());
        return number ? std::optional{static_cast<T>(*number)} : std::nullopt;
    }

    /// Before PyTorch 2.6, times are in seconds under other names.
    CompileEvent::span span(char const* name) {
        static std::map<std::string_view, char const*> const older{
            {"start_time_us", "start_time"},
            {"duration_us", "entire_frame_compile_time_s"},
            {"dynamo_cumulative_compile_time_us", "entire_frame_compile_time_s"},
            {"aot_autograd_cumulative_compile_time_us", "backend_compile_time_s"},
            {"inductor_cumulative_compile_time_us", "inductor_compile_time_s"},
            {"inductor_code_gen_cumulative_compile_time_us", "code_gen_time_s"}};
        bool const old = !fields_[name].exists() && older.contains(name);
        auto number = field(old ? older.at(name) : name).number();
        if (number && old) *number *= 1e6;
        if (!in_range(name, number)) return std::nullopt;
        return std::chrono::microseconds{std::llround(number.value_or(0))};
    }

    /// PyTorch leaves a count that it never raised at None.
    CompileEvent::count count(char const* name) {
        auto const counted = value<std::uint64_t>(name);
        return fields_[name].exists() ? CompileEvent::count{counted.value_or(0)} : std::nullopt;
    }

    [[nodiscard]] CompileEvent::text lacking() const {
        return absent_.empty() ? std::nullopt : std::optional{"the log lacks " + absent_};
    }

private:
    json_node field(char const* name) {
        if (!fields_[name].exists()) (absent_ += absent_.empty() ? "" : ", ") += name;
        return fields_[name];
    }

    json_node line_;
    json_node fields_;
    std::string absent_;
};

} // namespace runsheet::detail::analyzer
