#pragma once
// Lets the probes of one timed run share one tracing window, since a process can have only one.
#include <runsheet/cuda/fold/records.hpp>
#include <runsheet/cuda/trace/tracer.hpp>
#include <runsheet/results/pass.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <concepts>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The runner prepares every probe before it starts any. So each part joins while it prepares, the
/// first to start opens the window for all, and the first to stop closes it.
class traced_part {
public:
    /// `observer` may be null.
    void prepare(std::shared_ptr<record_observer> observer = {}) {
        observer_ = std::move(observer);
        prepared_ = true;
        window_ = std::make_shared<shared_window>();
        // This also refuses a forked child, which must not wait for the lock below.
        if (!or_explain([](tracer& cupti) { cupti.load(); })) return;
        auto& all = process_wide<open_windows>();
        std::lock_guard const lock{all.mutex};
        std::erase_if(all.by_thread, [](auto const& entry) { return entry.second.expired(); });
        auto& joined = all.by_thread[std::this_thread::get_id()];
        if (auto const other = joined.lock(); other && !other->started) window_ = other;
        joined = window_;
        window_->observers.emplace_back(observer_);
    }

    [[nodiscard]] bool prepared() const { return prepared_; }

    void start() {
        prepared_ = false;
        if (std::exchange(window_->started, true) || !window_->failure.empty()) return;
        observer_list observers;
        for (auto const& observer : window_->observers) {
            if (auto alive = observer.lock()) observers.push_back(std::move(alive));
        }
        window_->open = or_explain([&](tracer& cupti) { cupti.open(std::move(observers)); });
    }

    void stop() {
        if (!window_ || !std::exchange(window_->open, false)) return;
        or_explain([&](tracer& cupti) { window_->closed = cupti.close(); });
    }

    /// Null, with `why_unavailable`, unless a window has closed since the last call.
    std::shared_ptr<closed_window> take() {
        auto const held = std::exchange(window_, nullptr);
        why_ = held && !held->failure.empty() ? held->failure : "the probe has not run";
        return held && held->closed ? std::shared_ptr<closed_window>{held, &*held->closed}
                                    : nullptr;
    }

    [[nodiscard]] std::string const& why_unavailable() const { return why_; }

private:
    struct shared_window {
        std::vector<std::weak_ptr<record_observer>> observers;
        bool started = false;
        bool open = false;
        std::optional<closed_window> closed;
        std::string failure;
    };

    /// The window that each thread's probes share.
    struct open_windows {
        static std::string shared_name() { return "CUPTI windows"; }
        std::mutex mutex;
        std::map<std::thread::id, std::weak_ptr<shared_window>> by_thread;
    };

    template <std::invocable<tracer&> Step>
    bool or_explain(Step step) {
        try {
            step(process_wide<tracer>());
            return true;
        } catch (std::runtime_error const& error) {
            window_->failure = error.what();
            return false;
        }
    }

    std::shared_ptr<shared_window> window_;
    std::shared_ptr<record_observer> observer_;
    bool prepared_ = false;
    std::string why_;
};

/// The part of a traced probe that is the same for all. Each window gets a new `Observer`.
template <class Observer>
class traced_probe {
public:
    static constexpr runsheet::pass pass = runsheet::pass::traced;

    void prepare() {
        if constexpr (!std::is_void_v<Observer>) observer_ = std::make_shared<Observer>();
        part_.prepare(std::static_pointer_cast<record_observer>(observer_));
    }
    void start() {
        if (!part_.prepared()) prepare();
        part_.start();
    }
    void stop() { part_.stop(); }

protected:
    /// `make(window)`, or else nulls with the reason.
    template <schema Schema, std::invocable<closed_window&> Make>
    Schema from_window(sample_info& info, Make make) {
        if (auto const window = part_.take()) return make(*window);
        info.explain_nulls(Schema{}, part_.why_unavailable());
        return {};
    }

    [[nodiscard]] std::shared_ptr<Observer> const& observer() const { return observer_; }

private:
    traced_part part_;
    std::shared_ptr<Observer> observer_;
};

} // namespace runsheet::detail
