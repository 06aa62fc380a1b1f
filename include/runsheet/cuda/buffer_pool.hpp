#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>
#include <span>

namespace runsheet::detail {

/// Zeroed buffers for CUPTI to fill. A fresh buffer for each request would cost eight times what
/// a traced launch and flush do. Not thread-safe.
class buffer_pool {
public:
    /// Empty only when not even a page can be had.
    std::span<std::uint8_t> lend() noexcept {
        if (idle_.empty()) grow();
        if (idle_.empty()) return {};
        lent_.splice(lent_.begin(), idle_, idle_.begin());
        lent_.front().written_off = false;
        return {lent_.front().memory.get(), lent_.front().size};
    }

    /// Clears the `used` bytes and keeps the buffer. False, with nothing touched, for a buffer
    /// that another CUPTI client handed out.
    bool take_back(std::uint8_t* memory, std::size_t used) noexcept {
        auto const found = std::find_if(lent_.begin(), lent_.end(),
                                        [&](buffer const& b) { return b.memory.get() == memory; });
        if (found == lent_.end()) return false;
        if (idle_.size() >= most_idle) {
            lent_.erase(found);
        } else {
            std::memset(memory, 0, std::min(used, found->size));
            idle_.splice(idle_.begin(), lent_, found);
        }
        return true;
    }

    [[nodiscard]] std::size_t idle() const noexcept { return idle_.size(); }

    /// Whether a buffer lent since the last `write_off` is still out.
    [[nodiscard]] bool awaits_any() const noexcept {
        return !lent_.empty() && !lent_.front().written_off;
    }

    /// Stops waiting for the buffers that are out. They stay allocated, since CUPTI owns them.
    void write_off() noexcept {
        for (auto& each : lent_) each.written_off = true;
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

    std::list<buffer> idle_;
    std::list<buffer> lent_; // Newest first.
};

} // namespace runsheet::detail
