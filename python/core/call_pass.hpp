#pragma once
// The counting pass of `--profile-functions`, for a body in Python.
#include "call_tree.hpp"
#include "call_watch.hpp"
#include "errors.hpp"

#include <runsheet/harness/counting/counting_pass.hpp>
#include <runsheet/harness/round.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class call_pass {
public:
    /// Whatever ran before, a compile then finds its cache empty, and does its work on this thread.
    static std::vector<std::string> environment(std::string const& folder) {
        return {"PYTHONHASHSEED=0", "TORCHINDUCTOR_COMPILE_THREADS=1",
                "TORCHINDUCTOR_CACHE_DIR=" + folder + "/inductor",
                "TRITON_CACHE_DIR=" + folder + "/triton"};
    }

    static void count(counting_pass& body, round_plan const& round, event_target const& log) {
        in_python([] {
            py::module_::import("gc").attr("disable")(); // It would run finalizers at any moment.
            if (auto const autograd = imported("torch.autograd"); !autograd.is_none())
                autograd.attr("set_multithreading_enabled")(false);
        });
        call_pass first;
        body.take(first, 1);
        if (round.index == 0) {
            first.log_tables(in_phase(log, event_phase::first_call), 1);
            count_iterations(body, seconds{round.iteration_time},
                             in_phase(log, event_phase::sample));
        } else {
            add_count(body.taken(), pass::calls, row_source{CallCount{}}, 1, "");
        }
        metric& calls = body.taken().metrics.front();
        calls.has_first_call = true;
        calls.first = count_cell(first.tree_.total());
    }

    void start() { watch_.emplace(tree_); }
    void stop() {
        bool const was_replaced = watch_ && !watch_->is_in_place();
        watch_.reset();
        if (was_replaced) throw std::runtime_error{"the body set a profiler of its own"};
    }

private:
    static constexpr std::uint64_t usual_sample = 100'000; ///< In calls.
    static constexpr std::uint64_t samples = 3;

    /// An iteration takes `time`.
    static void count_iterations(counting_pass& body, seconds time, event_target const& log) {
        // A second call may still finish what the first began, as by recording a CUDA graph.
        call_pass later;
        body.call_first();
        body.take(later, 1);
        std::uint64_t const iterations = body.iterations_up_to(
            std::min(usual_sample / (later.tree_.total() + 1),
                     static_cast<std::uint64_t>(seconds{0.1} / std::max(time, seconds{1e-9}))));
        call_pass all;
        std::vector<std::uint64_t> counts;
        for (std::uint64_t before = 0; counts.size() < samples; before = all.tree_.total()) {
            body.take(all, iterations);
            counts.push_back(all.tree_.total() - before);
        }
        all.log_tables(log, static_cast<double>(iterations * samples));
        for (std::uint64_t const count : counts)
            add_count(body.taken(), pass::calls,
                      row_source{CallCount{count, all.tree_.top_function()}}, iterations, "");
    }

    void log_tables(event_target const& log, double iterations) const {
        event_redirection const logging{log};
        log_rows<"functions">(tree_.functions(iterations));
        log_rows<"stacks">(tree_.stacks(iterations));
    }

    call_tree tree_;
    std::optional<call_watch<call_tree>> watch_;
};

inline constexpr call_counting python_call_counting{call_pass::count, call_pass::environment};

} // namespace runsheet::detail
#pragma GCC visibility pop
