#pragma once
// What PyTorch's timed events add to a row of `compiles`, from a live PyTorch or from its log.
#include <runsheet/metrics/compiles.hpp>

#include <chrono>
#include <concepts>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// Takes the events of one compile, by PyTorch's names for them.
class compile_phases {
    using nanoseconds = std::chrono::nanoseconds;

public:
    static bool is_wanted(std::string_view event) {
        return event == guards_event || event == compiler_event || event == autograd_hit_event ||
               event == fx_graph_hit_event;
    }

    /// Events of one name may overlap, as compilers on several threads do. That time counts once.
    void begin(std::string_view event, nanoseconds at) {
        phase* const which = phase_of(event);
        if (which != nullptr && which->running++ == 0) which->began = at;
    }
    void end(std::string_view event, nanoseconds at) {
        phase* const which = phase_of(event);
        if (which == nullptr || which->running == 0) return;
        if (--which->running == 0) add(which->total, at - which->began);
    }

    /// `figure(name)` gives a number of the event's metadata, if it has that.
    template <std::invocable<char const*> Figure>
    void add_instant(std::string_view event, Figure figure) {
        bool const is_autograd = event == autograd_hit_event;
        if (!is_autograd && event != fx_graph_hit_event) return;
        if (auto const saved = figure(is_autograd ? "time_saved_ms" : "time_saved_ns")) {
            add(is_autograd ? saved_by_autograd_ : saved_by_fx_graph_,
                nanoseconds{static_cast<nanoseconds::rep>(*saved * (is_autograd ? 1e6 : 1))});
        }
    }

    /// Gives `row` all that has come since the last.
    void settle(CompileEvent& row) {
        row.guard_build_time = std::exchange(guards_.total, {});
        row.cpp_compile_time = std::exchange(compiler_.total, {});
        // An entry of AOTAutograd's holds Inductor's.
        row.cache_saved_time = saved_by_autograd_ ? saved_by_autograd_ : saved_by_fx_graph_;
        saved_by_autograd_ = saved_by_fx_graph_ = {};
    }

private:
    static constexpr std::string_view guards_event = "build_guards";
    static constexpr std::string_view compiler_event = "compile_file";
    static constexpr std::string_view autograd_hit_event = "autograd_cache_hit";
    static constexpr std::string_view fx_graph_hit_event = "fx_graph_cache_hit";

    struct phase {
        int running = 0;
        nanoseconds began{};
        CompileEvent::span total{};
    };

    static void add(CompileEvent::span& sum, nanoseconds more) {
        sum = sum.value_or(nanoseconds{}) + more;
    }

    phase* phase_of(std::string_view event) {
        return event == guards_event ? &guards_ : event == compiler_event ? &compiler_ : nullptr;
    }

    phase guards_;
    phase compiler_;
    CompileEvent::span saved_by_autograd_;
    CompileEvent::span saved_by_fx_graph_;
};

} // namespace runsheet::detail
