#pragma once
// Bodies and probes with their types erased, so that sampling is compiled once and not per schema.
#include <runsheet/measure/body.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/measure/totals/sample_row.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/schema/reading_sink.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

/// A `T` only for a schema that has a derived key, so that no other pays to compile it.
template <class Schema, class T>
using if_derived = std::conditional_t<has_derived<Schema>, T, std::nullptr_t>;

/// A probe of any type, which gives readings.
class any_probe : public probe_switch, public metric_source {};

/// Any probe behind the interface that the harness uses.
template <meant_as_probe Probe>
class erased_probe final : public switch_for<Probe, any_probe> {
public:
    using switch_for<Probe, any_probe>::switch_for;

    [[nodiscard]] std::span<column const> keys() const override {
        return columns<result_of<Probe>>;
    }
    void collect(reading_sink& out) override {
        if constexpr (has_derived<row>) {
            last_.emplace(*this, out.info());
            put_row(out, last_->held);
        } else {
            put_row(out, collect_from(this->source(), out.info()));
        }
    }

    trial_row* row_for_trials() override {
        if constexpr (has_derived<row>) return trials_.take(last_->held);
        return nullptr;
    }

private:
    using row = result_of<Probe>;

    /// A row need not be movable.
    struct collected {
        collected(erased_probe& from, sample_info& info)
            : held(collect_from(from.source(), info)) {}
        row held;
    };

    if_derived<row, std::optional<collected>> last_;
    if_derived<row, trial_row_of<row>> trials_;
};

/// A body of any type, with the schema that it fills.
class any_body : public metric_source {
public:
    virtual void begin_sample(std::span<gauge_mark const> marks) = 0;
    virtual void run(std::uint64_t iterations) = 0;
    /// The same loop around nothing, compiled as the body was.
    virtual void run_empty(std::uint64_t iterations) = 0;
    /// Adds the metrics of another thread's body, which has this type. The gauges that it set win.
    virtual void absorb(any_body& other) = 0;
};

/// Makes the body of one thread with `new`, and is called on that thread. The caller owns it.
using body_maker = callback<any_body*(std::size_t thread)>;

/// Refuses a schema whose keys clash with each other or with the clocks', once they are read for
/// one iteration.
template <class Schema>
constexpr void check_beside_clocks() {
    if constexpr (!mp::mp_empty<field_list<Schema>>::value) {
        using clocks = field_list<combined<only_with<Schema, WallTime>, CpuTime>>;
        using all = decltype(checked(with_rates<mp::mp_append<clocks, field_list<Schema>>>{}));
        check_per_iteration_keys(mp::mp_copy_if<mp::mp_rename<all, mp::mp_list>, is_counter>{});
    }
}

/// `Held` is a reference where the benchmark keeps the body. No two threads' share a cache line.
template <class Held>
class alignas(128) erased_body final : public any_body {
    using Body = std::remove_reference_t<Held>;

public:
    /// It holds what `make` returns, which need not be movable.
    template <std::invocable Make>
    explicit erased_body(Make make) : body_(make()) {
        check_beside_clocks<metrics_of<Body>>();
    }

    void begin_sample(std::span<gauge_mark const> marks) override { metrics_.begin(marks); }
    // Aligned, so that other code cannot shift the loop within its cache lines.
    [[gnu::aligned(64)]] void run(std::uint64_t iterations) override {
        metrics_.repeat(body_, iterations);
    }
    void run_empty(std::uint64_t iterations) override { metrics_.repeat_nothing(iterations); }
    [[gnu::cold]] void absorb(any_body& other) override {
        metrics_.absorb(static_cast<erased_body&>(other).metrics_);
    }

    [[nodiscard]] std::span<column const> keys() const override {
        return columns<metrics_of<Body>>;
    }
    [[gnu::cold]] void collect(reading_sink& out) override { metrics_.collect(out); }
    trial_row* row_for_trials() override {
        if constexpr (has_derived<metrics_of<Body>>) return trials_.take(metrics_.row_for_trials());
        return nullptr;
    }

private:
    Held body_;
    sample_row<metrics_of<Body>> metrics_;
    if_derived<metrics_of<Body>, trial_row_of<metrics_of<Body>>> trials_;
};

} // namespace runsheet::detail
