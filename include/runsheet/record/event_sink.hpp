#pragma once
// Gathers the event rows of all threads. There is one per process.
#include <runsheet/format/json.hpp>
#include <runsheet/format/version.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/posix/spin_lock.hpp>
#include <runsheet/record/event_target.hpp>
#include <runsheet/record/event_writer.hpp>
#include <runsheet/record/replaced_values.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pthread.h>

namespace runsheet::detail {

/// Holds each thread's rows until they are due, and knows where they go. Locks are taken in this
/// order: the sink's, a thread's, the writer's, and then any that a user's `row_sink` takes.
template <class = if_used>
class basic_event_sink {
public:
    static constexpr bool is_locked_first = true;
    static std::string shared_name() { return "event sink"; }

    basic_event_sink()
        : has_keys_{pthread_key_create(&scope_key_, nullptr) == 0 &&
                    pthread_key_create(&thread_key_, [](void* ended) {
                        process_wide<basic_event_sink>().retire(static_cast<thread_rows*>(ended));
                    }) == 0} {}

    void before_fork() {
        mutex_.lock();
        for (auto& held : threads_) held.mutex.lock();
        writer.lock();
    }

    /// A forked worker must not repeat its parent's rows, and may end without ever flushing.
    void after_fork(bool in_child) {
        writer.unlock();
        if (in_child && target_) target_->held_bytes = 0;
        for (auto& held : threads_) {
            if (in_child) {
                for (auto& [table, rows] : held.tables) rows.out.shorten_to(0);
            }
            held.mutex.unlock();
        }
        mutex_.unlock();
    }

    [[nodiscard]] bool on() const { return on_.load(std::memory_order_relaxed); }

    /// Keeps `copy` equal to `on()` from now on.
    void mirror_to(std::atomic<bool>& copy) {
        keep_loaded(&copy);
        std::lock_guard const lock{mutex_};
        if (std::count(mirrors_.begin(), mirrors_.end(), &copy) == 0) mirrors_.push_back(&copy);
        copy = on();
    }

    using target_place = replaced_values<std::optional<event_target>>::place;
    using receiver_place = replaced_values<row_receiver>::place;

    /// Sends rows to `next` until `end_target`. A `fallback` gets them only while nothing else
    /// does.
    target_place begin_target(event_target next, bool fallback) {
        std::lock_guard const lock{mutex_};
        if (fallback && !earlier_targets_.empty())
            return earlier_targets_.keep_beneath(std::move(next));
        return earlier_targets_.keep(switch_to(std::move(next)));
    }

    void end_target(target_place ended) {
        std::lock_guard const lock{mutex_};
        earlier_targets_.release(ended, [&](auto earlier) { switch_to(std::move(earlier)); });
    }

    /// Replaces the target that was begun last.
    void redirect(event_target next) {
        std::lock_guard const lock{mutex_};
        switch_to(std::move(next));
    }

    receiver_place begin_receiver(row_receiver next) {
        std::lock_guard const lock{mutex_};
        return earlier_receivers_.keep(writer.give_rows_to(std::move(next)));
    }

    void end_receiver(receiver_place ended) {
        std::lock_guard const lock{mutex_};
        earlier_receivers_.release(ended,
                                   [&](auto earlier) { writer.give_rows_to(std::move(earlier)); });
    }

    /// Writes what any thread holds. From within a row, as by a `row_sink`, it does nothing.
    void flush() {
        if (inside<basic_event_sink>::now() || calling_receiver::now()) return;
        std::lock_guard const lock{mutex_};
        for (auto& held : threads_) {
            std::lock_guard const own{held.mutex};
            write_rows(held);
        }
    }

    /// A row is `start`, its origin, and what `put_rest` puts, which ends the line.
    template <std::invocable<text_buffer&> PutRest>
    void add_row(std::string_view table, std::string_view start, PutRest put_rest) {
        if (calling_receiver::now()) throw std::logic_error{"a row_sink logged an event itself"};
        inside<basic_event_sink> const busy;
        thread_rows& mine = this_thread();
        std::lock_guard const lock{mine.mutex};
        if (!target_ || target_->paused) return;
        held_rows& rows = mine.rows_of(table);
        std::size_t const before = rows.out.size();
        try {
            rows.out.put(start);
            rows.out.put(origin_);
            put_rest(rows.out);
            if (rows.out.size() >= target_->held_bytes) write_rows(table, rows);
        } catch (...) {
            rows.out.shorten_to(before);
            throw;
        }
    }

    /// Empty while there is no target.
    [[nodiscard]] std::optional<event_target> target() {
        std::lock_guard const lock{mutex_};
        return target_;
    }

    /// The id of the calling thread's innermost scope, as JSON; nullptr outside every scope.
    [[nodiscard]] char const* scope() const {
        return has_keys_ ? static_cast<char const*>(pthread_getspecific(scope_key_)) : nullptr;
    }
    void set_scope(char const* id) const {
        if (has_keys_) pthread_setspecific(scope_key_, id);
    }

    [[nodiscard]] std::string directory() { return target().value_or(event_target{}).directory; }

    event_writer writer;

private:
    /// Whole lines of one table. It stays where it was made, since `out` points into it.
    struct held_rows {
        held_rows() = default;
        held_rows(held_rows const&) = delete;
        held_rows& operator=(held_rows const&) = delete;

        std::string text;
        text_buffer out{text};
    };

    /// One thread's rows, by table. Holding its lock also keeps the target as it is.
    struct alignas(128) thread_rows {
        spin_lock mutex;
        std::map<std::string, held_rows, std::less<>> tables;
        std::pair<std::string const, held_rows>* latest = nullptr;

        held_rows& rows_of(std::string_view table) {
            if (latest == nullptr || latest->first != table) [[unlikely]] {
                auto const found = tables.find(table);
                latest = &*(found != tables.end() ? found
                                                  : tables.try_emplace(std::string{table}).first);
            }
            return latest->second;
        }
    };

    /// Writes what is held, then sends rows to `next`. Returns the earlier target.
    std::optional<event_target> switch_to(std::optional<event_target> next) {
        std::vector<std::unique_lock<spin_lock>> stopped;
        for (auto& held : threads_) {
            stopped.emplace_back(held.mutex);
            write_rows(held);
        }
        writer.aim_at(next.value_or(event_target{}));
        if (next) {
            origin_.clear();
            text_buffer out{origin_};
            put_json_members<true>(
                out, EventOrigin{next->run, next->experiment, next->attempt, next->phase});
            out.flush();
        }
        on_ = next && !next->paused;
        for (auto* const copy : mirrors_) *copy = on();
        return std::exchange(target_, std::move(next));
    }

    thread_rows& this_thread() {
        if (!has_keys_) throw std::runtime_error{"the process has used up its pthread keys"};
        auto* mine = static_cast<thread_rows*>(pthread_getspecific(thread_key_));
        if (mine != nullptr) return *mine;
        caller_undisturbed const quietly;
        std::lock_guard const lock{mutex_};
        pthread_setspecific(thread_key_, mine = &threads_.emplace_back());
        return *mine;
    }

    void retire(thread_rows* ended) {
        std::lock_guard const lock{mutex_};
        write_rows(*ended);
        threads_.remove_if([&](thread_rows const& held) { return &held == ended; });
    }

    void write_rows(std::string_view table, held_rows& rows) {
        rows.out.flush();
        if (!rows.text.empty()) writer.write(table, rows.text);
        rows.text.clear();
    }

    void write_rows(thread_rows& from) {
        for (auto& table : from.tables)
            writer.or_count_lost([&] { write_rows(table.first, table.second); });
    }

    alignas(128) std::atomic<bool> on_{false};
    std::optional<event_target> target_;
    replaced_values<std::optional<event_target>> earlier_targets_;
    replaced_values<row_receiver> earlier_receivers_;
    std::string origin_;
    pthread_key_t scope_key_{};
    pthread_key_t thread_key_{};
    bool has_keys_;
    std::mutex mutex_;
    std::vector<std::atomic<bool>*> mirrors_;
    std::list<thread_rows> threads_;
};
using event_sink = basic_event_sink<>;

template <class = if_used>
inline event_sink& events() {
    return process_wide<event_sink>();
}

/// As `events().on()`, in one load and no check of whether the sink has been found.
template <class = if_used>
class basic_log_switch {
public:
    static bool is_on() {
        if (!may_be_on.load(std::memory_order_relaxed)) [[likely]]
            return false;
        return look_again();
    }

    /// Has the sink keep this module's switch up to date, which takes some microseconds once.
    static void connect() {
        // Not a static's guard, which a fork would copy while a thread waits for the sink's lock.
        if (connected.load(std::memory_order_relaxed)) return;
        events().mirror_to(may_be_on);
        connected.store(true, std::memory_order_relaxed);
    }

private:
    [[gnu::noinline]] static bool look_again() {
        connect();
        return events().on();
    }

    static inline std::atomic<bool> may_be_on{true};
    static inline std::atomic<bool> connected{false};
};
using log_switch = basic_log_switch<>;

/// Sends events to a target for as long as it lives, then back to the earlier one.
template <class = if_used>
class basic_event_redirection {
public:
    explicit basic_event_redirection(event_target target, bool fallback = false)
        : place_{events().begin_target(std::move(target), fallback)},
          lost_before_{events().writer.losses().count} {
        log_switch::connect(); // Or a timed first call would pay for it.
    }
    basic_event_redirection(basic_event_redirection const&) = delete;
    basic_event_redirection& operator=(basic_event_redirection const&) = delete;
    ~basic_event_redirection() { events().end_target(place_); }

    [[nodiscard]] std::uint64_t lost() const {
        return events().writer.losses().count - lost_before_;
    }

    [[nodiscard]] std::string describe_losses() const {
        return concat(
            {lost(), " events or artifacts were lost: ", events().writer.losses().last_cause});
    }

private:
    event_sink::target_place place_;
    std::uint64_t lost_before_;
};
using event_redirection = basic_event_redirection<>;

} // namespace runsheet::detail
