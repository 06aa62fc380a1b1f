#pragma once
// The `state` of a benchmark that is written in Python.
#include "dataclass_keys.hpp"
#include "errors.hpp"
#include "in_process.hpp"
#include "pytorch_round.hpp"

#include <runsheet/harness/round.hpp>
#include <runsheet/measure/totals/trial_row.hpp>
#include <runsheet/suite/state.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// A `Body` of `_body.py`. The loop is in Python, where a call of a Python function is cheapest.
class python_body final : public any_body, public trial_row {
public:
    explicit python_body(py::object const& body)
        : keys_{body.attr("members")}, body_{body}, run_{body.attr("run")} {}

    void begin_sample(std::span<gauge_mark const> marks) override {
        in_python([&] {
            py::dict by_member;
            for (auto const& mark : marks)
                by_member[py::int_{keys_.member_of(mark.key)}] = mark.value;
            sample_ = body_.attr("begin_sample")(by_member);
        });
    }
    void run(std::uint64_t iterations) override {
        in_python([&] { run_(iterations); });
    }
    void run_empty(std::uint64_t iterations) override {
        for (; iterations != 0; --iterations) asm volatile("" : : : "memory");
    }
    void absorb(any_body& /*other*/) override {
        throw std::logic_error{"a body in Python runs on one thread"};
    }

    [[nodiscard]] std::span<column const> keys() const override { return keys_.keys(); }
    void collect(reading_sink& out) override {
        if (!sample_.is_none()) in_python([&] { keys_.put(sample_.attr("figures")(), out, true); });
    }

    trial_row* row_for_trials() override {
        if (std::ranges::none_of(keys(), &column::is_derived)) return nullptr;
        in_python([&] { sample_.attr("ready_for_trials")(); });
        return this;
    }
    double put(std::size_t key, std::string_view label, double value) override {
        in_python([&] {
            value = sample_.attr("put")(keys_.member_of(key), label, value).cast<double>();
        });
        return value;
    }
    void double_spreads(bool twice) override {
        in_python([&] { sample_.attr("double_spreads")(twice); });
    }
    bool read_derived(std::size_t key, reading_sink& out, bool is_trial) override {
        in_python([&] {
            for (auto const value : sample_.attr("derived")(keys_.member_of(key), is_trial))
                dataclass_keys::put_value(value, out);
        });
        return out.next_key() == nullptr;
    }

private:
    dataclass_keys keys_;
    py::object sample_ = py::none{};
    py::object body_;
    py::object run_;
};

/// What `state.report` is given.
class reported_row final : public metric_source {
public:
    reported_row(py::iterable const& members, py::list figures)
        : keys_{members}, figures_{std::move(figures)} {}

    [[nodiscard]] std::span<column const> keys() const override { return keys_.keys(); }
    void collect(reading_sink& out) override { keys_.put(figures_, out, false); }

private:
    dataclass_keys keys_;
    py::list figures_;
};

/// Python may keep this after its benchmark has returned, so it knows when that was.
class python_state {
public:
    /// Calls `benchmark` with one of these.
    static void run(py::object const& benchmark, state& current) {
        auto const lent = std::make_shared<python_state>();
        std::unique_ptr<python_state, void (*)(python_state*)> const loan{
            lent.get(), [](python_state* ended) {
                ended->current_ = nullptr;
                ended->pytorch_.reset();
            }};
        lent->current_ = &current;
        if (!imported("torch").is_none() && !lent->is_brief()) lent->pytorch_.emplace();
        try {
            benchmark(lent);
        } catch (py::error_already_set& error) {
            // The harness has the cause of a failed measurement, with its own type.
            if (!lent->measuring_failed_) throw python_failure{std::move(error)};
        }
    }

    [[nodiscard]] state& get() const {
        if (current_ == nullptr) throw std::logic_error{"this state's benchmark has returned"};
        return *current_;
    }

    /// Whether it only counts, or goes on with another round. Then nothing need be reported.
    [[nodiscard]] bool is_brief() const {
        return plan_of(get()).is_counting() || plan_of(get()).goes_on_after;
    }

    [[nodiscard]] requests& asked() const { return static_cast<requests&>(control_of(get())); }

    void measure(py::object const& body) {
        state& current = get();
        measuring_failed_ = true;
        try {
            control_of(current).measure([&](std::size_t) { return new python_body{body}; });
            if (python_body again{body}; pytorch_) pytorch_->report(asked(), again);
        } catch (python_failure const& failure) {
            throw py::error_already_set{failure.original};
        }
        measuring_failed_ = false;
    }

    void report(py::iterable const& members, py::list const& figures) const {
        reported_row row{members, figures};
        control_of(get()).report(row);
    }

    /// The caller then leaves the benchmark.
    void skip(std::string const& why) const { control_of(get()).skip(why); }

private:
    state* current_ = nullptr;
    bool measuring_failed_ = false;
    std::optional<pytorch_round> pytorch_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
