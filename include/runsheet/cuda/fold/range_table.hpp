#pragma once
// Gives GPU work to NVTX ranges through the call that launched it. Its own times would not do: a
// range has often closed before its kernels start.
#include <runsheet/cuda/fold/range_tree.hpp>
#include <runsheet/cuda/fold/records.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace runsheet::detail {

class range_table final : public record_observer {
public:
    struct outcome {
        range_tree tree{}; ///< Valid while the table is.
        work_share unattributed{};
    };

    [[nodiscard]] std::vector<std::uint32_t> kinds() const override {
        return {cupti::marker_kind, cupti::runtime_kind, cupti::driver_kind};
    }

    void add(activity_record const& record) override {
        if (overflowed()) return;
        if (record.work()) {
            work_.push_back(
                {record.correlation(), record.is_kernel(), record.nanoseconds().value_or(0)});
        } else if (record.is_call()) {
            calls_.push_back({record.at(cupti::call_correlation_at),
                              record.at(cupti::call_thread_at),
                              record.time_at(cupti::call_start_at)});
        } else if (auto const mark = range_mark::of(record)) {
            marks_.emplace_back(
                *mark, mark->starts ? &*names_.insert(range_mark::name_of(record)).first : nullptr);
        }
    }

    [[nodiscard]] bool overflowed() const {
        return std::max({work_.size(), calls_.size(), marks_.size()}) > most_records_kept;
    }

    outcome attribute() {
        outcome result;
        std::ranges::sort(
            calls_, {}, [](call const& range) { return std::pair{range.correlation, range.time}; });
        std::vector<std::pair<call const*, work_share>> launches;
        for (auto const& item : work_) {
            work_share const share{item.nanoseconds, item.is_kernel ? 1U : 0U};
            auto const found =
                std::ranges::lower_bound(calls_, item.correlation, {}, &call::correlation);
            if (found != calls_.end() && found->correlation == item.correlation &&
                found->time != 0) {
                launches.emplace_back(&*found, share);
            } else {
                result.unattributed += share;
            }
        }
        std::ranges::sort(launches, {}, [](auto const& launched) { return launched.first->time; });
        std::ranges::sort(marks_, {}, [](auto const& marked) {
            return std::tuple{marked.first.time, marked.first.id, !marked.first.starts};
        });
        auto next = launches.begin();
        auto const launch_before = [&](std::uint64_t time) {
            for (; next != launches.end() && next->first->time < time; ++next)
                result.tree.launch(next->first->thread, next->second);
        };
        for (auto const& [mark, name] : marks_) {
            launch_before(mark.time);
            mark.starts ? result.tree.start(mark.thread, mark.id, *name) : result.tree.end(mark.id);
        }
        launch_before(~std::uint64_t{});
        return result;
    }

private:
    struct work {
        std::uint32_t correlation;
        bool is_kernel;
        std::uint64_t nanoseconds;
    };
    struct call {
        std::uint32_t correlation;
        std::uint32_t thread;
        std::uint64_t time;
    };

    std::vector<work> work_;
    std::vector<call> calls_;
    std::vector<std::pair<range_mark, std::string const*>> marks_;
    std::set<std::string> names_;
};

} // namespace runsheet::detail
