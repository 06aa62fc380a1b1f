#pragma once

#include <runsheet/schema/callback.hpp>
#include <runsheet/suite/axis_type.hpp>
#include <runsheet/suite/sources.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace runsheet {
namespace detail {

/// Not a `std::exception`, so that a benchmark's own handlers let it pass.
struct skip_signal {};

/// The harness's side of a `state`, whose members say what each call does.
class experiment_control {
public:
    [[nodiscard]] virtual plain_value axis(std::string_view name,
                                           value_rules const& rules) const = 0;
    virtual void measure(body_maker const& make) = 0;
    virtual void check(callback<bool()> is_right) = 0;
    /// The caller then leaves the benchmark.
    virtual void skip(std::string const& why) = 0;
    virtual void before_each_sample(callback<void(std::uint64_t)> set_up, bool takes_count) = 0;
    virtual void after_each_sample(callback<void()> tear_down) = 0;
    virtual void warn(std::string const& text) = 0;
    virtual void set_items(double per_iteration) = 0;
    virtual void set_bytes(double per_iteration) = 0;
    virtual void peak_rate(std::string const& key, double most) = 0;
    virtual void report(metric_source& row) = 0;
    virtual void label(std::string const& name, std::string const& value) = 0;

protected:
    experiment_control() = default;
    experiment_control(experiment_control const&) = default;
    experiment_control& operator=(experiment_control const&) = default;
    ~experiment_control() = default;
};

} // namespace detail

/// One experiment, as its benchmark sees it. Only `measure` is timed.
class state {
public:
    /// The harness makes these.
    explicit state(detail::experiment_control& control) : control_{&control} {}
    state(state const&) = delete;
    state& operator=(state const&) = delete;

    /// This experiment's value on an axis. Throws if there is no such axis or the value is not a
    /// `T`.
    template <detail::axis_type T>
    [[nodiscard]] T axis(std::string_view name) const {
        return detail::from_plain<T>(control_->axis(name, detail::rules_for<T>));
    }

    /// Samples `body`, which may take a schema by reference or return one. Whatever else it returns
    /// is kept from the optimiser. Call it exactly once. With `threads`, all of them call this one
    /// body.
    template <class Body>
    void measure(Body&& body) {
        control_->measure([&body](std::size_t /*thread*/) {
            return new detail::erased_body<Body&>{[&]() -> Body& { return body; }};
        });
    }

    /// As `measure`, with a body of its own for each thread. `make_body(index)` returns it, and is
    /// called on that thread, untimed, for one thread after another from 0.
    template <class MakeBody>
    void measure_per_thread(MakeBody&& make_body) {
        constexpr bool makes_body =
            requires { requires std::is_class_v<decltype(make_body(std::size_t{}))>; };
        static_assert(makes_body, "runsheet: measure_per_thread takes a function of the thread's "
                                  "index that returns the body; write [&](std::size_t thread) "
                                  "{ return [&, thread] { ... }; }");
        if constexpr (makes_body) {
            control_->measure([&make_body](std::size_t thread) {
                return new detail::erased_body<decltype(make_body(thread))>{
                    [&] { return make_body(thread); }};
            });
        }
    }

    /// Runs `is_right` untimed, after the first call and after each sample. If it returns false or
    /// throws, the experiment is an error and keeps no time. Call it before `measure`.
    template <std::invocable Check>
    void check(Check is_right) {
        if constexpr (std::is_void_v<std::invoke_result_t<Check&>>) {
            control_->check([is_right]() mutable {
                is_right();
                return true;
            });
        } else {
            static_assert(std::same_as<std::invoke_result_t<Check&>, bool>,
                          "runsheet: a check returns a bool, or returns nothing and throws; "
                          "compare the answer with what it should be");
            control_->check(std::move(is_right));
        }
    }

    /// Leaves the benchmark, and gives the experiment the status `skipped`.
    [[noreturn]] void skip(std::string const& why) {
        control_->skip(why);
        throw detail::skip_signal{};
    }

    /// Runs untimed before each sample. Give it a `std::uint64_t` parameter to prepare for that
    /// many iterations, of all threads together. With none, a sample is one iteration on each
    /// thread, since a second would find its input used.
    template <class SetUp>
        requires std::invocable<SetUp&> || std::invocable<SetUp&, std::uint64_t>
    void before_each_sample(SetUp set_up) {
        if constexpr (std::invocable<SetUp&>) {
            control_->before_each_sample([set_up](std::uint64_t) mutable { set_up(); }, false);
        } else {
            control_->before_each_sample(std::move(set_up), true);
        }
    }

    /// Runs untimed after each sample that did not throw.
    void after_each_sample(detail::callback<void()> tear_down) {
        control_->after_each_sample(std::move(tear_down));
    }

    /// Adds to the result's warnings.
    void warn(std::string const& text) { control_->warn(text); }

    /// Adds the key `items_per_s`.
    template <detail::plain_number Count>
    void items_per_iteration(Count count) {
        control_->set_items(static_cast<double>(count));
    }

    /// Adds the key `bytes_per_s`.
    template <detail::plain_number Count>
    void bytes_per_iteration(Count count) {
        control_->set_bytes(static_cast<double>(count));
    }

    /// Says what the rate `key` could be at most. `flops_per_s` then gives `flops_of_peak_percent`.
    void peak_rate(std::string const& key, double most) { control_->peak_rate(key, most); }

    /// Adds metrics that are worked out once, before or after `measure`. They count as those of one
    /// iteration.
    template <detail::meant_as_schema Schema>
    void report(Schema const& row) {
        if constexpr (schema<Schema>) {
            detail::check_beside_clocks<Schema>();
            detail::row_source<Schema> source{row};
            control_->report(source);
        } else {
            detail::report_if_mistake<detail::not_described<Schema>>();
        }
    }

    /// Adds a label to this result, and a column to its row, unless the run has one of that name.
    void label(std::string const& name, std::string const& value) { control_->label(name, value); }

    /// For another language, whose schemas are not types.
    friend detail::experiment_control& control_of(state& of) { return *of.control_; }

private:
    detail::experiment_control* control_;
};

} // namespace runsheet
