#pragma once
// Bodies and probes with their types erased, so that sampling is compiled once and not per schema.
#include <runsheet/format/dates.hpp>
#include <runsheet/format/json.hpp>
#include <runsheet/measure/body.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/schema/columns.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

struct bucket {
    std::size_t index;
    std::optional<double> value;
    std::uint64_t count;
};

/// One key's value in one sample.
struct reading {
    std::string json;
    std::optional<double> number;
    std::string text{};            ///< Of a string or a date, for people.
    std::vector<bucket> buckets{}; ///< Behind a percentile, which cannot be pooled without them.
};

// Not inlined: a schema has many fields but few types, and none of this is timed.
template <class T>
[[gnu::noinline]] void append_reading(std::vector<reading>& out, std::string_view key,
                                      T const& value, sample_info const& info) {
    reading& next = out.emplace_back();
    bool const missing = info.missing.contains(key);
    next.json = missing ? "null" : json_of(value);
    if (missing) return;
    if constexpr (quantity<T>) {
        next.number = detail::to_double(value);
    } else if constexpr (system_time<T>) {
        next.text = date_text(detail::to_double(value.time_since_epoch()));
    } else if constexpr (std::same_as<T, std::string>) {
        next.text = value;
    }
}

template <schema Schema>
void append_readings(std::vector<reading>& out, Schema const& row, sample_info const& info) {
    for_each_field<Schema>([&]<class Field>(Field) {
        Field::read(row, [&](auto const& value) { append_reading(out, Field::key, value, info); });
        if constexpr (Field::shows == figure::p50 || Field::shows == figure::p99) {
            auto const* const spread = Field::path_type::find(row);
            if (spread == nullptr) return;
            distribution_access::for_each_bucket(
                *spread, [&](std::size_t index, auto const& value, std::uint64_t count) {
                    out.back().buckets.push_back(
                        {index, value ? std::optional{to_double(*value)} : std::nullopt, count});
                });
        }
    });
}

class metric_source {
public:
    metric_source() = default;
    metric_source(metric_source const&) = delete;
    metric_source& operator=(metric_source const&) = delete;
    virtual ~metric_source() = default;

    [[nodiscard]] virtual std::span<column const> keys() const = 0;
    /// Appends one reading for each key.
    virtual void collect(std::vector<reading>& out, sample_info& info) = 0;
};

class any_probe : public probe_switch, public metric_source {};

template <meant_as_probe Probe>
class erased_probe final : public switch_for<Probe, any_probe> {
public:
    using switch_for<Probe, any_probe>::switch_for;

    [[nodiscard]] std::span<column const> keys() const override {
        return columns<result_of<Probe>>;
    }
    void collect(std::vector<reading>& out, sample_info& info) override {
        append_readings(out, collect_from(this->source(), info), info);
    }
};

using probe_list = std::vector<std::shared_ptr<any_probe>>;

template <meant_as_probe Probe>
std::shared_ptr<any_probe> erase_probe(Probe source) {
    return std::make_shared<erased_probe<Probe>>(std::move(source));
}

class any_body : public metric_source {
public:
    virtual void zero_metrics() = 0;
    virtual void run(std::uint64_t iterations) = 0;
    /// The same loop around nothing, compiled as the body was.
    virtual void run_empty(std::uint64_t iterations) = 0;
};

template <class Body>
class erased_body final : public any_body {
public:
    explicit erased_body(Body& body) : body_{&body} {}

    void zero_metrics() override { metrics_ = metrics_of<Body>{}; }
    void run(std::uint64_t iterations) override { repeat_body(*body_, metrics_, iterations); }
    void run_empty(std::uint64_t iterations) override {
        for (; iterations != 0; --iterations) asm volatile("" : : : "memory");
    }

    [[nodiscard]] std::span<column const> keys() const override {
        return columns<metrics_of<Body>>;
    }
    void collect(std::vector<reading>& out, sample_info& info) override {
        info.explain_nulls(metrics_, unset_by_body);
        append_readings(out, metrics_, info);
    }

private:
    Body* body_;
    metrics_of<Body> metrics_{};
};

} // namespace runsheet::detail
