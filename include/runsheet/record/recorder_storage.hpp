#pragma once
// The storage behind `recorder`: a block for each thread, drained into every open window.
#include <runsheet/posix/mutex.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/posix/spin_lock.hpp>
#include <runsheet/posix/undisturbed.hpp>
#include <runsheet/record/recorder_window.hpp>
#include <runsheet/record/share.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/sample_info.hpp>
#include <runsheet/schema/type_name.hpp>

#include <atomic>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <pthread.h>

namespace runsheet::detail {

/// A lock under which a recording call of the same thread is dropped, and does not wait.
template <class Mutex>
class storage_lock {
public:
    explicit storage_lock(Mutex& mutex) : lock_{mutex} {}

private:
    changing_shared_state busy_;
    locked<Mutex> lock_;
};

[[gnu::cold]] inline std::string recorded_name(std::string_view type,
                                               std::span<std::string_view const> its_keys) {
    std::string name = concat({"recorded ", type});
    for (auto const key : its_keys) append(name, {",", key});
    return name;
}

/// All that the process has recorded for one schema.
template <schema Schema>
class recorder_storage {
    using stored_fields = typename recorder_window<Schema>::stored_fields;

public:
    using window = recorder_window<Schema>;

    /// Two cache lines, which is what adjacent-line prefetch moves between cores.
    struct alignas(128) block {
        mp::mp_rename<mp::mp_transform<share, stored_fields>, std::tuple> shares;
        spin_lock mutex;             // Guards the `pending` values.
        std::vector<block**> caches; // This thread's `cached` in each module.
        block* next = nullptr;
        bool left_behind = false; // By a fork, perhaps in the middle of a change.
    };

    /// Types of one name in unnamed namespaces are different types, so they share nothing.
    static std::string shared_name() {
        constexpr std::string_view type = type_name<Schema>();
        if constexpr (type.find("{anonymous}") != type.npos ||
                      type.find("(anonymous namespace)") != type.npos) {
            return {};
        } else {
            return recorded_name(type, keys<Schema>);
        }
    }

    recorder_storage() {
        int const error = pthread_key_create(&thread_key_, [](void* ended) {
            process_wide<recorder_storage>().retire(static_cast<block*>(ended));
        });
        if (error != 0)
            throw std::runtime_error{"cannot record: the process has no thread-specific key left"};
    }

    template <integer_counter Field>
    static void count(typename share<Field>::wide amount) {
        block* const mine = cached();
        if (mine == nullptr || !std::get<share<Field>>(mine->shares).add(amount)) [[unlikely]]
            empty_and_count<Field>(amount);
    }

    template <distribution_field Field>
    static void observe(typename share<Field>::number value) {
        if (changing_shared_state::now()) return;
        block& mine = this_thread();
        changing_shared_state const busy; // A signal handler's value is dropped, and does no harm.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (!std::get<share<Field>>(mine.shares).push(value)) [[unlikely]]
            empty_queue<Field>(mine);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    /// Calls `change(pending)` on this thread's share of a field.
    template <class Field, class Change>
    static void change_pending(Change change) {
        if (changing_shared_state::now()) return;
        block& mine = this_thread();
        storage_lock const lock{mine.mutex};
        change(std::get<share<Field>>(mine.shares).pending);
    }

    /// Only a window may fold a label into `(other)`, since it may have kept one that is new here.
    template <class Field>
    static void add_under(std::string_view label,
                          content_t<typename Field::stored_type> const& amount) {
        if (changing_shared_state::now()) return;
        block& mine = this_thread();
        auto& own = std::get<share<Field>>(mine.shares);
        {
            storage_lock const lock{mine.mutex};
            if (!own.pending) own.pending.emplace();
            if (labelled_access::add_exactly(*own.pending, label, amount)) return;
        }
        auto& self = process_wide<recorder_storage>();
        storage_lock const lock{self.mutex_}; // Which keeps others from this block too.
        self.template drain_share<Field>(own);
        own.pending.emplace().add(label, amount);
    }

    /// No thread has a share of a gauge, so that the last write of any thread stands.
    template <class Field>
    static void set(typename Field::stored_type const& value) {
        if (changing_shared_state::now()) return;
        auto& self = process_wide<recorder_storage>();
        if constexpr (word_gauge<Field>) {
            auto& latest = std::get<share<Field>>(self.gauges_.shares);
            latest.value.store(value, std::memory_order_relaxed);
            latest.is_fresh.store(true, std::memory_order_release);
        } else {
            storage_lock const lock{self.mutex_};
            self.template add_to_windows<Field>(value);
        }
    }

    /// So that the next few windows open with no allocation.
    void make_room() {
        storage_lock const lock{mutex_};
        windows_.reserve(windows_.size() + 4);
    }

    void open(window& opened) {
        storage_lock const lock{mutex_};
        drain_all();
        windows_.push_back(&opened);
    }

    void close(window& closed) {
        storage_lock const lock{mutex_};
        drain_all();
        std::erase(windows_, &closed);
    }

    recorded<Schema> total() {
        storage_lock const lock{mutex_};
        drain_all();
        return lifetime_.with_nulls();
    }

    /// What was recorded since the last call. That is gone even if it throws.
    measurement<Schema> since_last() {
        window const ended = [&] {
            storage_lock const lock{mutex_};
            drain_all();
            return std::exchange(interval_, {});
        }();
        return ended.with_nulls();
    }

    void before_fork() {
        changing_shared_state const busy;
        mutex_.lock();
        drain_all();
    }

    void after_fork(bool in_child) {
        if (in_child) {
            for (block* held = blocks_; held != nullptr; held = held->next)
                held->left_behind = held != pthread_getspecific(thread_key_);
        }
        mutex_.unlock();
    }

private:
    static block*& cached() {
        static thread_local block* mine = nullptr;
        return mine;
    }

    static block& this_thread() { return cached() != nullptr ? *cached() : add_thread(); }

    /// For a thread's first amount, or one that its sum has no room for. The windows then judge
    /// their own.
    template <class Field>
    [[gnu::noinline, gnu::cold]] static void empty_and_count(typename share<Field>::wide amount) {
        if (changing_shared_state::now()) return;
        auto& mine = std::get<share<Field>>(this_thread().shares);
        auto& self = process_wide<recorder_storage>();
        storage_lock const lock{self.mutex_};
        self.template drain_share<Field>(mine);
        mine.sum = mine.drained_sum = 0;
        mine.add(amount);
    }

    template <distribution_field Field>
    [[gnu::noinline]] static void empty_queue(block& mine) {
        storage_lock const lock{mine.mutex};
        std::get<share<Field>>(mine.shares).empty_queue();
    }

    [[gnu::noinline, gnu::cold]] static block& add_thread() {
        caller_undisturbed const quietly;
        changing_shared_state const busy;
        auto& self = process_wide<recorder_storage>();
        auto* mine = static_cast<block*>(pthread_getspecific(self.thread_key_));
        if (mine == nullptr) {
            storage_lock const lock{self.mutex_};
            mine = new block{};
            mine->next = std::exchange(self.blocks_, mine);
            pthread_setspecific(self.thread_key_, mine);
        }
        mine->caches.push_back(&cached());
        return *(cached() = mine);
    }

    // A pthread key's destructor runs after every thread_local's, which may still record.
    [[gnu::cold]] void retire(block* ended) {
        for (block** cache : ended->caches) *cache = nullptr;
        storage_lock const lock{mutex_};
        drain(*ended);
        block** link = &blocks_;
        while (*link != ended) link = &(*link)->next;
        delete std::exchange(*link, ended->next);
    }

    void drain_all() {
        drain(gauges_);
        for (block* held = blocks_; held != nullptr; held = held->next) {
            if (!held->left_behind) drain(*held);
        }
    }

    void drain(block& from) {
        storage_lock const lock{from.mutex};
        mp::mp_for_each<stored_fields>([&]<class Field>(Field) {
            this->template drain_share<Field>(std::get<share<Field>>(from.shares));
        });
    }

    template <class Field>
    void drain_share(share<Field>& from) {
        using stored = typename Field::stored_type;
        if constexpr (integer_counter<Field>) {
            using number = number_t<stored>;
            auto const sum = from.sum.load(std::memory_order_relaxed);
            auto const writes = from.writes.load(std::memory_order_relaxed);
            typename share<Field>::wide gained = 0;
            bool const fits =
                !__builtin_sub_overflow(sum, std::exchange(from.drained_sum, sum), &gained);
            if (std::exchange(from.drained_writes, writes) == writes && gained == 0) return;
            if (fits && std::in_range<number>(gained)) {
                add_to_windows<Field>(from_number<stored>(static_cast<number>(gained)));
            } else {
                for (window* into : windows_) into->overflowed = Field::key;
            }
        } else if constexpr (word_gauge<Field>) {
            if (from.is_fresh.exchange(false, std::memory_order_acquire))
                add_to_windows<Field>(from.value.load(std::memory_order_relaxed));
        } else if constexpr (real_counter<Field>) {
            if (auto const sum = std::exchange(from.pending, std::nullopt)) {
                for (window* into : windows_) into->template add_real<Field>(*sum);
            }
        } else {
            if constexpr (distribution_field<Field>) from.move_queued();
            if (from.pending) add_to_windows<Field>(*from.pending);
            from.pending.reset();
        }
    }

    template <class Field>
    void add_to_windows(loaded_t<typename Field::stored_type> const& value) {
        for (window* into : windows_) into->template add<Field>(value);
    }

    block gauges_;
    plain_mutex mutex_;
    pthread_key_t thread_key_{};
    block* blocks_ = nullptr; ///< The first of a list, which this owns.
    window lifetime_;
    window interval_;
    std::vector<window*> windows_{&lifetime_, &interval_};
};

} // namespace runsheet::detail
