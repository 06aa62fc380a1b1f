#pragma once
// One benchmark of a suite: its axes, its probes and its settings.
#include <runsheet/schema/if_used.hpp>
#include <runsheet/suite/axis_type.hpp>
#include <runsheet/suite/ranges.hpp>
#include <runsheet/suite/sources.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace runsheet {

struct CudaProfile;

namespace detail {

inline constexpr std::string_view threads_axis = "threads";

/// What both a benchmark and the command line can set. Times are in seconds.
struct sampling_settings {
    std::optional<std::uint64_t> iterations{};
    std::optional<double> time_budget{};
    std::optional<double> timeout{};
};

/// Takes what a handle is told. `benchmark_definition` keeps it, out of a benchmark file's sight.
class benchmark_builder {
public:
    sampling_settings settings{};
    bool has_threads = false;

    /// Adds axes whose values go together row by row. With no `rules`, the first row gives them.
    virtual void add_axes(std::initializer_list<std::string_view> names,
                          value_rules const* rules) = 0;
    /// Gives a value to each of the axes that were added last.
    virtual void add_row(std::initializer_list<listed_value> row) = 0;
    virtual void set_baseline(std::string const& axis_name, plain_value const& value) = 0;
    virtual void set_fit(std::string const& axis_name) = 0;
    virtual void set_clock(std::string_view key, bool is_gpu) = 0;
    /// It takes ownership.
    virtual void add_probe(any_probe* made_with_new) = 0;

protected:
    benchmark_builder() = default;
    benchmark_builder(benchmark_builder const&) = default;
    benchmark_builder& operator=(benchmark_builder const&) = default;
    ~benchmark_builder() = default;
};

template <class Fields>
concept one_summed_duration =
    mp::mp_size<Fields>::value == 1 && duration<typename mp::mp_front<Fields>::value_type> &&
    mp::mp_front<Fields>::kind == kind::counter;

} // namespace detail

/// What `suite::add` returns. It is valid for as long as the suite.
class benchmark_handle {
public:
    explicit benchmark_handle(detail::benchmark_builder& builder) : builder_{&builder} {}

    /// Runs the benchmark at each value, for every combination with its other axes. Values are
    /// integers, floats, durations, bools, strings or described enums.
    template <detail::axis_type T>
    benchmark_handle axis(std::string_view name, std::initializer_list<T> values) const {
        return axis<std::initializer_list<T>, T>(name, values);
    }

    /// For a list that mixes types of number, such as `{0, 0.5, 1}`.
    template <detail::if_used* = nullptr> // Not a type, or `axis<float>` could name it.
    benchmark_handle axis(std::string_view name, std::initializer_list<double> values) const {
        return axis<double>(name, values);
    }

    /// For a list that mixes types of duration, such as `{500us, 1ms}`.
    template <detail::if_used* = nullptr>
    benchmark_handle axis(std::string_view name,
                          std::initializer_list<std::chrono::nanoseconds> values) const {
        return axis<std::chrono::nanoseconds>(name, values);
    }

    template <class Range, detail::axis_type T = std::iter_value_t<
                               decltype(std::begin(std::declval<Range const&>()))>>
        requires(!std::convertible_to<Range, std::string_view>)
    benchmark_handle axis(std::string_view name, Range const& values) const {
        builder_->add_axes({name}, &detail::rules_for<T>);
        for (auto const& value : values) builder_->add_row({static_cast<T const&>(value)});
        return *this;
    }

    /// Adds several axes, and runs only these combinations of their values.
    benchmark_handle
    combinations(std::initializer_list<std::string_view> names,
                 std::initializer_list<std::initializer_list<detail::listed_value>> rows) const {
        builder_->add_axes(names, nullptr);
        for (auto const row : rows) builder_->add_row(row);
        return *this;
    }

    /// The same, from a range of tuples, pairs or arrays.
    template <class Rows>
        requires requires(Rows const& rows) { std::get<0>(*std::begin(rows)); }
    benchmark_handle combinations(std::initializer_list<std::string_view> names,
                                  Rows const& rows) const {
        builder_->add_axes(names, nullptr);
        for (auto const& row : rows)
            std::apply([&](auto const&... values) { builder_->add_row({values...}); }, row);
        return *this;
    }

    /// Adds the axis `threads`, and runs the body on that many at once.
    template <class Range = std::initializer_list<int>>
    benchmark_handle threads(Range const& counts) const {
        builder_->has_threads = true;
        return axis(detail::threads_axis, counts);
    }

    /// Runs the values of an axis in turn, and gives each its speedup over `value`.
    template <detail::axis_type T>
    benchmark_handle baseline(std::string const& axis_name, T const& value) const {
        builder_->set_baseline(axis_name, detail::plain(value));
        return *this;
    }

    /// Says how time grows with a numeric axis, once all its values have run.
    benchmark_handle fit(std::string const& axis_name) const {
        builder_->set_fit(axis_name);
        return *this;
    }

    /// Takes this duration of the body's or a probe's schema as the time, in place of wall time.
    /// For a nested one, list the members from the outermost. One of `CudaProfile` turns on
    /// tracing, and its `total_cuda_time` stands for `cuda_busy_time`.
    template <auto Member, auto... Inner>
    benchmark_handle timed_by() const {
        using owner = detail::owner_of<Member>;
        using found = detail::fields_at<owner, Member, Inner...>;
        static_assert(detail::one_summed_duration<found>,
                      "runsheet: timed_by takes a described duration that is added to, and not a "
                      "gauge, peak, array or distribution; name it as &Metrics::member");
        if constexpr (detail::one_summed_duration<found>) {
            builder_->set_clock(detail::mp::mp_front<found>::key, std::same_as<owner, CudaProfile>);
        }
        return *this;
    }

    /// These are for this benchmark what `--iterations-per-run`, `--time-budget` and
    /// `--subprocess-timeout` are for all. A flag that is given wins.
    benchmark_handle iterations(std::uint64_t count) const {
        builder_->settings.iterations = count;
        return *this;
    }
    benchmark_handle time_budget(std::chrono::duration<double> budget) const {
        builder_->settings.time_budget = budget.count();
        return *this;
    }
    benchmark_handle timeout(std::chrono::duration<double> limit) const {
        builder_->settings.timeout = limit.count();
        return *this;
    }

    /// Attaches a copy of `source` to this benchmark.
    template <detail::meant_as_probe Probe>
    benchmark_handle probe(Probe source) const {
        builder_->add_probe(new detail::erased_probe<Probe>{std::move(source)});
        return *this;
    }

private:
    detail::benchmark_builder* builder_;
};

} // namespace runsheet
