#pragma once
#include <array>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// Gathers small writes, so that the string grows once and by no more than it needs.
/// Nothing is sure to have reached the string until `flush`.
class text_buffer {
public:
    static constexpr std::size_t capacity = 2048;

    explicit text_buffer(std::string& out) : out_{&out} {}

    /// Where the next `size` characters, at most `capacity`, can be written. Follow with `advance`.
    char* room(std::size_t size) {
        if (size > capacity - used_) [[unlikely]]
            flush();
        return pending_.data() + used_;
    }
    void advance(char const* end) { used_ = static_cast<std::size_t>(end - pending_.data()); }

    void put(std::string_view text) {
        if (text.size() > capacity) [[unlikely]] {
            flush();
            out_->append(text);
        } else if (!text.empty()) {
            char* const at = room(text.size());
            std::memcpy(at, text.data(), text.size());
            advance(at + text.size());
        }
    }

    /// A copy whose size the compiler knows.
    template <std::size_t Size>
        requires(Size <= capacity)
    void put(char const (&literal)[Size]) {
        advance(static_cast<char*>(std::memcpy(room(Size), literal, Size)) + Size - 1);
    }

    /// Of the string, once this is flushed.
    [[nodiscard]] std::size_t size() const { return out_->size() + used_; }

    /// Takes back what was put since `size()` gave `size`.
    void shorten_to(std::size_t size) {
        if (size < out_->size()) out_->resize(size);
        used_ = size - out_->size();
    }

    [[gnu::noinline]] void flush() {
        out_->append(pending_.data(), used_);
        used_ = 0;
    }

private:
    std::string* out_;
    std::size_t used_ = 0;
    std::array<char, capacity> pending_; // Left unset: clearing it would cost more than a record.
};

} // namespace runsheet::detail
