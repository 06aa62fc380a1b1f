#pragma once
// Runs a body on several threads at once. They are started, and made ready, outside the clocks.
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/launch_errors.hpp>
#include <runsheet/suite/sources.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The threads that run one body. The thread that makes it is number 0. A team of one starts no
/// thread and waits for none.
class thread_team {
public:
    /// Called where one thread has thrown and the others do not end, as when they wait for it.
    using stuck_handler = callback<void(std::exception_ptr const&)>;

    using loop = void (any_body::*)(std::uint64_t);

    thread_team(std::size_t size, body_maker const& make, stuck_handler when_stuck)
        : when_stuck_{std::move(when_stuck)}, bodies_(size) {
        bodies_.front().reset(make(0));
        try {
            for (std::size_t index = 1; index < size; ++index) {
                workers_.emplace_back([this, index, &make] { work(index, make); });
                wait_until([&] { return finished_ == index; });
                if (failure_) std::rethrow_exception(failure_);
            }
        } catch (...) {
            dismiss();
            throw;
        }
    }
    thread_team(thread_team const&) = delete;
    thread_team& operator=(thread_team const&) = delete;
    ~thread_team() { dismiss(); }

    [[nodiscard]] std::size_t size() const { return bodies_.size(); }
    [[nodiscard]] any_body& body(std::size_t thread) const { return *bodies_[thread]; }

    /// `toggle` turns a count of the calling thread's work off or on, and it is now on for all.
    /// From now on the threads' waits are not counted, since their length differs each time.
    void count_no_waits(void (*toggle)()) { toggle_count_ = toggle; }

    /// Begins the metrics anew, and has the other threads spin until `run`, since waking takes too
    /// long.
    void get_ready(std::span<gauge_mark const> marks = {}) {
        for (auto const& one : bodies_) one->begin_sample(marks);
        if (workers_.empty()) return;
        ready_ = finished_ = 0;
        {
            std::lock_guard const lock{mutex_};
            ++called_;
        }
        wake_.notify_all();
        wait_until([&] { return ready_ == workers_.size(); });
    }

    /// Each thread calls its body so often. Returns the CPU time that this one spent waiting for
    /// the last, and throws the first exception of any.
    std::chrono::nanoseconds run(std::uint64_t iterations, loop which = &any_body::run) {
        if (workers_.empty()) {
            (body(0).*which)(iterations);
            return {};
        }
        loop_ = which;
        iterations_ = iterations;
        released_ = called_;
        take_part([&] { (body(0).*which)(iterations); });
        auto const began = read_clock(CLOCK_THREAD_CPUTIME_ID);
        toggle_count();
        wait_until([&] { return finished_ == bodies_.size(); });
        toggle_count();
        if (failure_) std::rethrow_exception(failure_);
        return read_clock(CLOCK_THREAD_CPUTIME_ID) - began;
    }

    /// The body that now holds all threads' metrics. A gauge is that of the first thread that set
    /// it.
    any_body& merged() {
        for (std::size_t thread = size() - 1; thread-- != 0;) bodies_.back()->absorb(body(thread));
        return *bodies_.back();
    }

private:
    template <std::predicate Condition>
    static void wait_until(Condition holds) {
        while (!holds()) std::this_thread::yield();
    }

    void toggle_count() const {
        if (toggle_count_ != nullptr) toggle_count_();
    }

    /// Returns false if `action` threw.
    template <std::invocable Action>
    bool try_to(Action action) {
        try {
            action();
            return true;
        } catch (...) {
            std::lock_guard const lock{mutex_};
            if (!failure_) failure_ = std::current_exception();
            return false;
        }
    }

    template <std::invocable Action>
    void take_part(Action action) {
        bool const went_well = try_to(action);
        ++finished_;
        if (went_well) return;
        auto const patience = std::chrono::steady_clock::now() + std::chrono::seconds{2};
        wait_until([&] {
            return finished_ == bodies_.size() || std::chrono::steady_clock::now() > patience;
        });
        if (finished_ != bodies_.size() && !gave_up_.exchange(true)) when_stuck_(failure_);
    }

    /// `make` lasts only until this thread has counted itself as finished.
    void work(std::size_t index, body_maker const& make) {
        try_to([&] { bodies_[index].reset(make(index)); });
        ++finished_;
        bool is_counted = true;
        for (std::uint64_t sample = 1;; ++sample) {
            {
                std::unique_lock lock{mutex_};
                wake_.wait(lock, [&] { return called_ == sample || dismissed_; });
            }
            if (toggle_count_ != nullptr && std::exchange(is_counted, false)) toggle_count();
            int const earlier_error = unchecked_cuda_error();
            ++ready_;
            wait_until([&] { return released_ == sample || dismissed_; });
            if (dismissed_) break;
            take_part([&] {
                toggle_count();
                (*bodies_[index].*loop_)(iterations_);
                toggle_count();
                require_no_new_cuda_error(earlier_error);
            });
        }
        bodies_[index].reset();
    }

    void dismiss() {
        {
            std::lock_guard const lock{mutex_};
            dismissed_ = true;
        }
        wake_.notify_all();
        for (auto& worker : workers_) worker.join();
    }

    stuck_handler when_stuck_;
    std::vector<std::unique_ptr<any_body>> bodies_;
    std::vector<std::thread> workers_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::exception_ptr failure_;
    std::uint64_t called_ = 0; ///< The latest sample that the workers were woken for.
    loop loop_ = nullptr;
    void (*toggle_count_)() = nullptr;
    std::uint64_t iterations_ = 0;
    std::atomic<std::uint64_t> released_{0};
    std::atomic<std::size_t> ready_{0};
    std::atomic<std::size_t> finished_{0};
    std::atomic<bool> gave_up_{false};
    std::atomic<bool> dismissed_{false};
};

} // namespace runsheet::detail
