#pragma once
// Opens and closes tracing windows. Every failure is a std::runtime_error that a user can read.
#include <runsheet/cuda/collector.hpp>
#include <runsheet/cuda/loader.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/record/process_wide.hpp>

#include <atomic>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <dlfcn.h>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail {

inline constexpr char const* traced_meanwhile =
    "the GPU was being traced, which makes counters read 0; give each its own run";

struct closed_window {
    trace records;
    bool clock_agrees = false;
    std::vector<std::string> warnings;

    [[nodiscard]] bool lost_records() const {
        return records.dropped != 0 || records.damage != nullptr;
    }
    /// Every record is there, and their order can be trusted.
    [[nodiscard]] bool is_whole() const { return !lost_records() && clock_agrees; }
};

class tracer {
public:
    static std::string shared_name() { return "CUPTI tracer"; }

    /// Loads the driver and CUPTI on first use.
    cupti_library const& load(driver_start start = driver_start::needed) {
        require_not_forked();
        if (owner_ == 0) {
            // With no lock held, since starting the driver can inject a library that comes here.
            cupti_library loaded = load_cupti(start);
            std::lock_guard const lock{mutex_};
            if (!library_) library_ = std::move(loaded);
            owner_ = getpid();
        }
        return library();
    }

    /// Call with the devices idle. Clock, callbacks, attribute and kinds are process-wide, and
    /// another profiler may have changed them, so each window sets them all again.
    void open(observer_list observers, driver_start start = driver_start::needed) {
        load(start);
        std::lock_guard const lock{mutex_};
        if (open_) throw std::runtime_error{"another timed run is tracing the GPU"};
        auto const& cupti = library();
        warnings_.clear();
        process_wide<cupti_attachment>().attached = true;

        require_no_other_profiler(start == driver_start::under_way);
        cupti.require(cupti.api.set_clock(collector::now),
                      "cuptiActivityRegisterTimestampCallback");
        cupti.require(cupti.api.set_callbacks(collector::request, collector::complete),
                      "cuptiActivityRegisterCallbacks");
        if (start == driver_start::needed) discard_earlier_records();
        kinds_ = {cupti::traced_kinds.begin(), cupti::traced_kinds.end()};
        for (auto const& each : observers) {
            for (auto const kind : each->kinds()) kinds_.insert(kind);
        }
        process_wide<collector>().begin(cupti.api, std::move(observers));
        try {
            cupti.require(promise_zeroed_buffers(true), "cuptiActivitySetAttribute");
            for (auto const kind : kinds_) {
                cupti.require(cupti.api.enable(kind), "cuptiActivityEnable");
            }
            opened_at_ = read_clocks();
        } catch (...) {
            detach();
            throw;
        }
        open_ = true;
        ++windows_;
    }

    /// Call after a device sync. Whatever fails, the next `open` starts clean.
    closed_window close() {
        require_not_forked();
        std::lock_guard const lock{mutex_};
        open_ = false;
        auto const& cupti = library();
        clock_reading closed_at;
        try {
            closed_at = read_clocks();
            cupti.require(cupti.api.flush(cupti::flush_finished), "cuptiActivityFlushAll");
            disable_kinds();
            // One record that another thread left unfinished holds back its whole buffer.
            if (process_wide<collector>().awaits_buffers()) {
                cupti.require(cupti.api.flush(cupti::flush_forced), "cuptiActivityFlushAll");
            }
            process_wide<collector>().count_dropped(read_dropped());
        } catch (...) {
            detach();
            throw;
        }
        promise_zeroed_buffers(false);
        return {process_wide<collector>().end(), agree(opened_at_, closed_at), warnings_};
    }

    /// What the open window has of finished work. `visit` runs while no observer does.
    template <std::invocable Visitor>
    closed_window so_far(Visitor&& visit) {
        std::lock_guard const lock{mutex_};
        library().require(library().api.flush(cupti::flush_finished), "cuptiActivityFlushAll");
        process_wide<collector>().count_dropped(read_dropped());
        return {process_wide<collector>().so_far(visit), agree(opened_at_, read_clocks()),
                warnings_};
    }

    /// Returns how many windows there have been.
    std::uint64_t require_not_tracing() {
        std::lock_guard const lock{mutex_};
        if (open_) throw std::runtime_error{traced_meanwhile};
        if (left_on_)
            throw std::runtime_error{"this CUPTI could not stop tracing, which makes counters read "
                                     "0; install 13.0 Update 1 or later"};
        return windows_;
    }

private:
    /// CUPTI's clock, between two readings of one that never jumps.
    struct clock_reading {
        std::chrono::steady_clock::time_point before;
        std::uint64_t cupti = 0;
        std::chrono::steady_clock::time_point after;
    };

    static bool agree(clock_reading const& first, clock_reading const& last) {
        std::chrono::nanoseconds const counted{static_cast<std::int64_t>(last.cupti - first.cupti)};
        auto const least = last.before - first.after;
        auto const most = last.after - first.before;
        auto const slack = most / 1000 + std::chrono::microseconds{1};
        return least - slack <= counted && counted <= most + slack;
    }

    [[nodiscard]] cupti_library const& library() const {
        if (!library_) throw std::logic_error{"CUPTI is not loaded"};
        return *library_;
    }

    // Checked before any lock, which a thread that the child lacks may hold for ever.
    void require_not_forked() const {
        if (pid_t const owner = owner_; owner != 0 && owner != getpid()) {
            throw std::runtime_error{"CUPTI cannot be used in a forked child; start it with exec"};
        }
    }

    void discard_earlier_records() const {
        library().require(library().api.flush(cupti::flush_forced), "cuptiActivityFlushAll");
        read_dropped();
        if (process_wide<collector>().saw_foreign_buffer())
            throw std::runtime_error{"another profiler is tracing the GPU; stop it first"};
    }

    /// A process has one subscriber, and staying one shuts others out. Only a window that lasts as
    /// long as the process does so, since another profiler would take its records unseen.
    void require_no_other_profiler(bool stay) {
        auto const& cupti = library();
        void* handle = nullptr;
        int const result = cupti.api.subscribe(
            &handle, [](void*, std::uint32_t, std::uint32_t, void const*) {}, nullptr);
        // torch.profiler stays subscribed after it stops, so under PyTorch this proves nothing.
        if (result == cupti::other_subscriber && environment("CUDA_INJECTION64_PATH").empty() &&
            dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
            warnings_.emplace_back("CUPTI has another subscriber, taken to be an idle "
                                   "torch.profiler; do not run the two at the same time");
            return;
        }
        cupti.require(result, "cuptiSubscribe");
        if (!stay) cupti.require(cupti.api.unsubscribe(handle), "cuptiUnsubscribe");
    }

    // Cleared after each window, because other clients' buffers are not zeroed.
    int promise_zeroed_buffers(bool zeroed) const {
        std::uint8_t value = zeroed ? 1 : 0;
        std::size_t size = sizeof value;
        return library().api.set_attribute(cupti::zeroed_buffers_attribute, &size, &value);
    }

    void disable_kinds() {
        left_on_ = library().version == 130000;
        if (left_on_) {
            warnings_.emplace_back("CUPTI 13.0.0 can hang when tracing stops, so tracing stays on, "
                                   "and can crash in a flush; install 13.0 Update 1 or later");
            return;
        }
        // The next window discards the records of a kind that stays on.
        for (auto const kind : kinds_)
            left_on_ = library().api.disable(kind) != cupti::success || left_on_;
    }

    void detach() {
        disable_kinds();
        promise_zeroed_buffers(false);
        process_wide<collector>().end();
    }

    /// Reading resets the count.
    std::uint64_t read_dropped() const {
        std::size_t count = 0;
        library().require(library().api.dropped(nullptr, 0, &count),
                          "cuptiActivityGetNumDroppedRecords");
        return count;
    }

    [[nodiscard]] clock_reading read_clocks() const {
        clock_reading reading;
        reading.before = std::chrono::steady_clock::now();
        int const result = library().api.timestamp(&reading.cupti);
        reading.after = std::chrono::steady_clock::now();
        library().require(result, "cuptiGetTimestamp");
        return reading;
    }

    std::mutex mutex_; // No callback takes it, so CUPTI may be called while it is held.
    std::optional<cupti_library> library_;
    std::atomic<pid_t> owner_{0};
    bool open_ = false;
    bool left_on_ = false;
    std::uint64_t windows_ = 0;
    std::set<std::uint32_t> kinds_; ///< Of the last window.
    clock_reading opened_at_;
    std::vector<std::string> warnings_;
};

} // namespace runsheet::detail
