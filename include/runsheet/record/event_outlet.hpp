#pragma once
// Where finished rows leave the process: to their files, and to the user's sink.
#include <runsheet/posix/spin_lock.hpp>
#include <runsheet/posix/undisturbed.hpp>
#include <runsheet/record/event_target.hpp>
#include <runsheet/record/table_file.hpp>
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

/// Any thread may call it, and none of its failures escape.
template <class = if_used>
class basic_event_outlet {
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
        // Not `lock`: a writer in a burst would keep that from us long after it wrote our rows.
        for (backoff pause; !mutex_.try_lock(); pause.wait()) {
            if (is_written_soon(mine)) return;
        }
        std::lock_guard const lock{mutex_, std::adopt_lock};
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

    /// Neighbours of one table share a write, which is most of a row's cost.
    void deliver(delivery* first) {
        std::array<char, 4096> joined; // NOLINT(cppcoreguidelines-pro-type-member-init)
        auto const room =
            std::min<std::uint64_t>(joined.size(), target_.file_limit.value_or(UINT64_MAX) / 2);
        while (first != nullptr) {
            std::string_view rows = first->rows;
            delivery* end = first->next;
            for (; end != nullptr && end->table == first->table &&
                   rows.size() + end->rows.size() <= room;
                 end = end->next) {
                if (end == first->next) rows.copy(joined.data(), rows.size());
                rows = {joined.data(), rows.size() + end->rows.copy(&joined[rows.size()], room)};
            }
            if (!target_.directory.empty())
                or_count_lost([&] { file_of(first->table).append(rows); }, rows);
            hand_over(first->table, rows);
            while (first != end)
                std::exchange(first, first->next)
                    ->is_written.store(true, std::memory_order_release);
        }
    }

    table_file& file_of(std::string_view table) {
        if (auto const found = files_.find(table); found != files_.end()) return found->second;
        std::string const name{table};
        if (name + ".jsonl" == target_.results_name)
            throw std::invalid_argument{target_.results_name + " is the file of results"};
        return files_.try_emplace(name, target_.directory + '/' + name, target_.file_limit)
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
        losses_ = {losses_.count + static_cast<std::uint64_t>(std::ranges::count(rows, '\n')),
                   cause};
    }

    std::atomic<delivery*> waiting_{nullptr};
    std::mutex mutex_;
    event_target target_;
    std::map<std::string, table_file, std::less<>> files_;
    row_receiver receiver_;
    std::mutex losses_mutex_;
    event_losses losses_;
};
using event_outlet = basic_event_outlet<>;

} // namespace runsheet::detail
