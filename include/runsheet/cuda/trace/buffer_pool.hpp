#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>
#include <span>

namespace runsheet::detail {

/// Zeroed buffers for CUPTI to fill. A fresh buffer for each request would cost eight times what
/// a traced launch and flush do. Launching threads wait for its lock, so nothing slow holds it.
class buffer_pool {
public:
    /// Empty only when not even a page can be had.
    std::span<std::uint8_t> lend() noexcept {
        std::lock_guard const lock{mutex_};
        if (idle_.empty()) grow();
        if (idle_.empty()) return {};
        lent_.splice(lent_.begin(), idle_, idle_.begin());
        lent_.front().written_off = false;
        return {lent_.front().memory.get(), lent_.front().size};
    }

    /// Clears the `used` bytes and keeps the buffer. False, with nothing touched, for a buffer
    /// that another CUPTI client handed out.
    bool take_back(std::uint8_t* memory, std::size_t used) noexcept {
        std::list<buffer> returned;
        std::unique_lock lock{mutex_};
        auto const found = std::find_if(lent_.begin(), lent_.end(),
                                        [&](buffer const& b) { return b.memory.get() == memory; });
        if (found == lent_.end()) return false;
        returned.splice(returned.end(), lent_, found);
        lock.unlock();
        std::memset(memory, 0, std::min(used, returned.front().size));
        lock.lock();
        if (idle_.size() < most_idle) idle_.splice(idle_.begin(), returned);
        return true;
    }

    [[nodiscard]] std::size_t idle() const noexcept {
        std::lock_guard const lock{mutex_};
        return idle_.size();
    }

    /// How many of the buffers lent since the last `write_off` are still out.
    [[nodiscard]] std::size_t awaited() const noexcept {
        std::lock_guard const lock{mutex_};
        return static_cast<std::size_t>(std::ranges::count(lent_, false, &buffer::written_off));
    }

    /// Stops waiting for the buffers that are out. They stay allocated, since CUPTI owns them.
    void write_off() noexcept {
        std::lock_guard const lock{mutex_};
        for (auto& loaned : lent_) loaned.written_off = true;
    }

private:
    static constexpr std::size_t usual_size = std::size_t{4} << 20U;
    static constexpr std::size_t most_idle = 16;

    struct buffer {
        std::unique_ptr<std::uint8_t, void (*)(void*)> memory;
        std::size_t size;
        bool written_off = false;
    };

    // Before CUPTI 12.9 a null buffer crashes, so a small one is better than none.
    void grow() noexcept {
        for (std::size_t size = usual_size; size >= 4096 && idle_.empty(); size /= 2) {
            buffer fresh{{static_cast<std::uint8_t*>(std::calloc(1, size)), std::free}, size};
            try {
                if (fresh.memory) idle_.push_back(std::move(fresh));
            } catch (std::bad_alloc const&) {
                continue;
            }
        }
    }

    mutable std::mutex mutex_;
    std::list<buffer> idle_;
    std::list<buffer> lent_;
};

} // namespace runsheet::detail
