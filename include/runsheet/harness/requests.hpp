#pragma once

// What a benchmark asks of the harness through its `state`.

#include <runsheet/harness/sampling/round_record.hpp>
#include <runsheet/record/event_target.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/axis.hpp>
#include <runsheet/suite/state.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A check has failed, so the times are of work that went wrong.
struct wrong_answer : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline std::string cause_of(std::exception_ptr const& failure) try {
    std::rethrow_exception(failure);
} catch (std::exception const& error) {
    return error.what();
} catch (...) {
    return "an exception that is not a std::exception";
}

/// It keeps what it is asked, and leaves `measure` to the round.
class requests : public experiment_control {
public:
    round_record record; ///< Warnings and labels go straight into it.
    callback<void(std::uint64_t)> set_up;
    bool set_up_serves_one_iteration = false;
    callback<void()> tear_down;
    std::optional<double> items_per_iteration;
    std::optional<double> bytes_per_iteration;
    by_name<std::optional<double>> peak_rates;
    std::vector<std::pair<column, origin>> reported_keys;
    readings reported;
    std::optional<std::string> skipped;
    bool measuring_began = false;

    explicit requests(std::vector<coordinate> const& at) : at_{&at} {}
    requests(requests const&) = delete;
    requests& operator=(requests const&) = delete;

    [[nodiscard]] plain_value axis(std::string_view name, value_rules const& rules) const final {
        return read_axis(*at_, name, rules);
    }

    void check(callback<bool()> is_right) final {
        if (measuring_began)
            fail<std::logic_error>({"state.check must be called before state.measure"});
        checks_.push_back(std::move(is_right));
    }

    void before_each_sample(callback<void(std::uint64_t)> given, bool takes_count) final {
        require_first("before_each_sample", static_cast<bool>(set_up));
        set_up = std::move(given);
        set_up_serves_one_iteration = !takes_count;
    }

    void after_each_sample(callback<void()> given) final {
        require_first("after_each_sample", static_cast<bool>(tear_down));
        tear_down = std::move(given);
    }

    void skip(std::string const& why) final { skipped = why; }
    void warn(std::string const& text) final { record.taken.warn(text); }
    void set_items(double per_iteration) final { items_per_iteration = per_iteration; }
    void set_bytes(double per_iteration) final { bytes_per_iteration = per_iteration; }
    void peak_rate(std::string const& key, double most) final {
        peak_rates.emplace_back(key, most);
    }

    void report(metric_source& row) final { report(row, origin::body); }
    void report(metric_source& row, origin from) {
        for (auto const& key : row.keys()) reported_keys.emplace_back(key, from);
        reported.read(row, unset_by_body);
    }

    void label(std::string const& name, std::string const& value) final {
        for (auto& earlier : record.taken.labels) {
            if (earlier.name == name) return void(earlier.value = value);
        }
        record.taken.labels.push_back({name, value});
    }

    /// Throws `wrong_answer` at the first check that fails.
    void run_checks(event_phase phase) const {
        std::size_t number = 0;
        for (auto const& is_right : checks_) {
            ++number;
            std::string cause;
            try {
                if (is_right()) continue;
            } catch (skip_signal const&) {
                throw;
            } catch (...) {
                cause = concat({": ", cause_of(std::current_exception())});
            }
            fail<wrong_answer>({checks_.size() == 1 ? "the check" : concat({"check ", number}),
                                phase == event_phase::first_call
                                    ? " failed after the first call"
                                    : " passed after the first call, and failed after a later one",
                                cause});
        }
    }

protected:
    ~requests() = default;

private:
    void require_first(char const* call, bool made_before) const {
        if (made_before || measuring_began)
            fail<std::logic_error>({"state.", call, " must be called once, before state.measure"});
    }

    std::vector<coordinate> const* at_;

    std::list<callback<bool()>> checks_;
};

} // namespace runsheet::detail
