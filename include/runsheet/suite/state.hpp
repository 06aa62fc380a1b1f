#pragma once
#include <runsheet/schema/if_used.hpp>
#include <runsheet/suite/axis.hpp>
#include <runsheet/suite/sources.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace runsheet {
namespace detail {

/// What a benchmark has asked of the harness through its `state`.
struct requests {
    std::function<void(std::uint64_t)> set_up;
    bool set_up_serves_one_iteration = false;
    std::function<void()> tear_down;
    std::vector<std::function<bool()>> checks;
    std::optional<double> items_per_iteration;
    std::optional<double> bytes_per_iteration;
    by_name<double> peak_rates;
    std::vector<column> reported_keys;
    std::vector<reading> reported;
    sample_info reported_info;
    by_name<std::string> labels;
    std::optional<std::string> skipped;
    std::vector<std::string> warnings;
    bool measuring_began = false;
};

/// Not a `std::exception`, so that a benchmark's own handlers let it pass.
struct skip_signal {};

/// For another language, whose schemas are not types.
struct state_access;

} // namespace detail

/// One experiment, as its benchmark sees it. Only `measure` is timed.
class state {
public:
    /// The harness makes these.
    template <class = detail::if_used>
    state(std::vector<detail::coordinate> const& at, detail::requests& asked,
          std::function<void(detail::body_maker const&)> measure)
        : at_{&at}, asked_{&asked}, measure_{std::move(measure)} {}
    state(state const&) = delete;
    state& operator=(state const&) = delete;

    /// This experiment's value on an axis. Throws if there is no such axis or the value is not a
    /// `T`.
    template <detail::axis_type T>
    [[nodiscard]] T axis(std::string_view name) const {
        return detail::read_axis<T>(*at_, name);
    }

    /// Samples `body`, which may take a schema by reference or return one. Whatever else it returns
    /// is kept from the optimiser. Call it exactly once. With `threads`, all of them call this one
    /// body.
    template <class Body>
    void measure(Body&& body) {
        measure_([&body](std::size_t /*thread*/) -> std::unique_ptr<detail::any_body> {
            return std::make_unique<detail::erased_body<Body&>>([&]() -> Body& { return body; });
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
            measure_([&make_body](std::size_t thread) -> std::unique_ptr<detail::any_body> {
                return std::make_unique<detail::erased_body<decltype(make_body(thread))>>(
                    [&] { return make_body(thread); });
            });
        }
    }

    /// Runs `is_right` untimed, after the first call and after each sample. If it returns false or
    /// throws, the experiment is an error and keeps no time. Call it before `measure`.
    template <std::invocable Check>
    void check(Check is_right) {
        if (asked_->measuring_began)
            throw std::logic_error{"state.check must be called before state.measure"};
        if constexpr (std::is_void_v<std::invoke_result_t<Check&>>) {
            asked_->checks.emplace_back([is_right]() mutable { return is_right(), true; });
        } else {
            static_assert(std::same_as<std::invoke_result_t<Check&>, bool>,
                          "runsheet: a check returns a bool, or returns nothing and throws; "
                          "compare the answer with what it should be");
            asked_->checks.emplace_back([is_right]() mutable { return !!is_right(); });
        }
    }

    /// Leaves the benchmark, and gives the experiment the status `skipped`.
    [[noreturn]] void skip(std::string why) {
        asked_->skipped = std::move(why);
        throw detail::skip_signal{};
    }

    /// Runs untimed before each sample. Give it a `std::uint64_t` parameter to prepare for that
    /// many iterations, of all threads together. With none, a sample is one iteration on each
    /// thread, since a second would find its input used.
    template <class SetUp>
        requires std::invocable<SetUp&> || std::invocable<SetUp&, std::uint64_t>
    void before_each_sample(SetUp set_up) {
        require_first("before_each_sample", asked_->set_up != nullptr);
        asked_->set_up_serves_one_iteration = std::invocable<SetUp&>;
        if constexpr (std::invocable<SetUp&>) {
            asked_->set_up = [set_up](std::uint64_t) mutable { set_up(); };
        } else {
            asked_->set_up = std::move(set_up);
        }
    }

    /// Runs untimed after each sample that did not throw.
    void after_each_sample(std::function<void()> tear_down) {
        require_first("after_each_sample", asked_->tear_down != nullptr);
        asked_->tear_down = std::move(tear_down);
    }

    /// Adds to the result's warnings.
    template <class = detail::if_used>
    void warn(std::string text) {
        asked_->warnings.push_back(std::move(text));
    }

    /// Adds the key `items_per_s`.
    template <detail::plain_number Count>
    void items_per_iteration(Count count) {
        asked_->items_per_iteration = static_cast<double>(count);
    }

    /// Adds the key `bytes_per_s`.
    template <detail::plain_number Count>
    void bytes_per_iteration(Count count) {
        asked_->bytes_per_iteration = static_cast<double>(count);
    }

    /// Says what the rate `key` could be at most. `flops_per_s` then gives `flops_of_peak_percent`.
    template <class = detail::if_used>
    void peak_rate(std::string key, double most) {
        asked_->peak_rates.emplace_back(std::move(key), most);
    }

    /// Adds metrics that are worked out once, before or after `measure`. They count as those of one
    /// iteration.
    template <detail::meant_as_schema Schema>
    void report(Schema const& row) {
        if constexpr (schema<Schema>) {
            detail::check_beside_clocks<Schema>();
            for (auto const& key : detail::columns<Schema>) asked_->reported_keys.push_back(key);
            detail::append_readings(asked_->reported, row, asked_->reported_info);
        } else {
            detail::report_if_mistake<detail::not_described<Schema>>();
        }
    }

    /// Adds a label to this result, and a column to its row, unless the run has one of that name.
    template <class = detail::if_used>
    void label(std::string name, std::string value) {
        std::erase_if(asked_->labels, [&](auto const& earlier) { return earlier.first == name; });
        asked_->labels.emplace_back(std::move(name), std::move(value));
    }

private:
    friend detail::state_access;

    void require_first(std::string const& call, bool made_before) const {
        if (made_before || asked_->measuring_began) {
            throw std::logic_error{"state." + call + " must be called once, before state.measure"};
        }
    }

    std::vector<detail::coordinate> const* at_;
    detail::requests* asked_;
    std::function<void(detail::body_maker const&)> measure_;
};

} // namespace runsheet
