#pragma once
// Where finished rows leave the process: to their files, and to the user's sink.
#include <runsheet/posix/undisturbed.hpp>
#include <runsheet/record/event_target.hpp>
#include <runsheet/record/table_file.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// The rows and artifacts that could not be written.
struct event_losses {
    std::uint64_t count = 0;
    std::string last_cause;
};

using row_receiver = std::function<void(std::string_view table, std::string_view json)>;
using calling_receiver = inside<row_receiver>;

/// Writes finished rows, and counts those that it loses. Any thread may call it, and none of its
/// failures escape.
template <class = if_used>
class basic_event_writer {
public:
    /// Closes the files so far.
    void aim_at(event_target const& target) {
        std::lock_guard const lock{mutex_};
        files_.clear();
        target_ = target;
    }

    /// Returns the earlier one.
    row_receiver give_rows_to(row_receiver next) {
        std::lock_guard const lock{mutex_};
        return std::exchange(receiver_, std::move(next));
    }

    /// `rows` are lines, each with its end. They are written when it returns, perhaps by another
    /// thread along with its own.
    void write(std::string_view table, std::string_view rows) {
        caller_undisturbed const quietly;
        delivery mine{table, rows};
        while (!waiting_.compare_exchange_weak(mine.next, &mine)) {
        }
        // A writer in a burst would keep the lock from a sleeper long after it wrote its rows.
        std::unique_lock lock{mutex_, std::defer_lock};
        for (int tries = 0; tries < 20 && !lock.try_lock(); ++tries) {
            if (is_written_soon(mine)) return;
        }
        if (!lock) lock.lock();
        deliver(waiting_.exchange(nullptr));
    }

    /// For lines that have a file of their own.
    void show_receiver(std::string_view table, std::string_view rows) {
        std::lock_guard const lock{mutex_};
        hand_over(table, rows);
    }

    /// Runs `work`, and counts a loss for each of `rows` in place of whatever it throws.
    template <std::invocable Work>
    void or_count_lost(Work&& work, std::string_view rows = "\n") noexcept {
        try {
            work();
        } catch (std::exception const& error) {
            count_lost(rows, error.what());
        } catch (...) {
            count_lost(rows, "an exception that is not a std::exception");
        }
    }

    [[nodiscard]] event_losses losses() {
        std::lock_guard const lock{losses_mutex_};
        return losses_;
    }

    /// For a fork.
    void lock() { mutex_.lock(), losses_mutex_.lock(); }
    void unlock() { losses_mutex_.unlock(), mutex_.unlock(); }

private:
    /// Rows that lie on the stack of a thread which waits until they are written.
    struct delivery {
        std::string_view table;
        std::string_view rows;
        delivery* next = nullptr;
        std::atomic<bool> is_written{false};
    };

    /// It waits about as long as a writer in a burst takes to come back for its next row.
    static bool is_written_soon(delivery const& waiting) {
        auto const until = std::chrono::steady_clock::now() + std::chrono::microseconds{10};
        while (!waiting.is_written.load(std::memory_order_acquire)) {
            if (std::chrono::steady_clock::now() > until) return false;
        }
        return true;
    }

    void deliver(delivery* first) {
        while (first != nullptr) {
            delivery* end = nullptr;
            std::string_view const rows = join_neighbours(*first, end);
            if (!target_.directory.empty())
                or_count_lost([&] { file_of(first->table).append(rows); }, rows);
            hand_over(first->table, rows);
            while (first != end) {
                delivery& done = *first;
                first = done.next; // Now, since its thread may return as soon as it is marked.
                done.is_written.store(true, std::memory_order_release);
            }
        }
    }

    /// Rows of one table share a write, which is most of a row's cost. `end` becomes the first
    /// delivery that is left.
    std::string_view join_neighbours(delivery const& first, delivery*& end) {
        auto const room =
            std::min<std::uint64_t>(joined_.size(), target_.file_limit.value_or(UINT64_MAX) / 2);
        std::size_t size = first.rows.size();
        for (end = first.next;
             end != nullptr && end->table == first.table && size + end->rows.size() <= room;
             end = end->next)
            size += end->rows.copy(&joined_[size], end->rows.size());
        if (end == first.next) return first.rows;
        first.rows.copy(joined_.data(), first.rows.size());
        return {joined_.data(), size};
    }

    table_file& file_of(std::string_view table) {
        if (auto const found = files_.find(table); found != files_.end()) return found->second;
        std::string const name{table};
        if (concat({name, ".jsonl"}) == target_.results_name)
            fail<std::invalid_argument>({target_.results_name, " is the file of results"});
        return files_.try_emplace(name, concat({target_.directory, "/", name}), target_.file_limit)
            .first->second;
    }

    void hand_over(std::string_view table, std::string_view rows) {
        if (!receiver_) return;
        calling_receiver const busy;
        for (auto end = rows.find('\n'); end != std::string_view::npos; end = rows.find('\n')) {
            or_count_lost([&] { receiver_(table, rows.substr(0, end)); });
            rows.remove_prefix(end + 1);
        }
    }

    void count_lost(std::string_view rows, char const* cause) {
        caller_undisturbed const quietly;
        std::lock_guard const lock{losses_mutex_};
        if (losses_.count == 0) std::fprintf(stderr, "runsheet: losing events: %s\n", cause);
        losses_ = {losses_.count +
                       static_cast<std::uint64_t>(std::count(rows.begin(), rows.end(), '\n')),
                   cause};
    }

    std::atomic<delivery*> waiting_{nullptr};
    std::mutex mutex_;
    event_target target_;
    std::map<std::string, table_file, std::less<>> files_;
    std::array<char, 4096> joined_{};
    row_receiver receiver_;
    std::mutex losses_mutex_;
    event_losses losses_;
};
using event_writer = basic_event_writer<>;

} // namespace runsheet::detail
