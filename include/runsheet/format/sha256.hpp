#pragma once
// SHA-256 (FIPS 180-4). Written out because the headers must work with no library to link.
#include <runsheet/schema/if_used.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace runsheet::detail {

inline std::string to_hex(std::string_view raw) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (char const c : raw) {
        text += digits[static_cast<unsigned char>(c) / 16];
        text += digits[static_cast<unsigned char>(c) % 16];
    }
    return text;
}

/// A digest that grows as text is added.
template <class = if_used>
class basic_sha256 {
public:
    basic_sha256& add(std::string_view text) {
        for (char const c : text) {
            auto& word = block_[size_ % 64 / 4];
            word = word << 8U | static_cast<unsigned char>(c);
            if (++size_ % 64 == 0) compress();
        }
        return *this;
    }

    /// The digest of what was added so far, as 64 hex digits.
    [[nodiscard]] std::string hex() const {
        basic_sha256 padded = *this;
        padded.add("\x80")
            .add(std::string((119 - size_ % 64) % 64, '\0'))
            .add(big_endian(size_ * 8));
        std::string raw;
        for (auto const word : padded.state_) raw += big_endian(word);
        return to_hex(raw);
    }

    /// The first 32 of those, by which files and rows are named.
    [[nodiscard]] std::string short_hex() const { return hex().substr(0, 32); }

private:
    template <class Word>
    static std::string big_endian(Word word) {
        std::string raw(sizeof word, '\0');
        for (auto at = raw.rbegin(); at != raw.rend(); ++at, word >>= 8U)
            *at = static_cast<char>(word);
        return raw;
    }

    static constexpr std::array<std::uint32_t, 64> constants{
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2};

    void compress() {
        using std::rotr;
        auto& w = block_;
        for (std::size_t i = 16; i < 64; ++i) {
            w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3U) +
                   w[i - 7] + (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10U);
        }
        auto v = state_;
        for (std::size_t i = 0; i < 64; ++i) {
            auto const [a, b, c, d, e, f, g, h] = v;
            std::uint32_t const first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                                        ((e & f) ^ (~e & g)) + constants[i] + w[i];
            std::uint32_t const second =
                (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            v = {first + second, a, b, c, d + first, e, f, g};
        }
        for (std::size_t i = 0; i < state_.size(); ++i) state_[i] += v[i];
    }

    std::array<std::uint32_t, 8> state_{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    std::array<std::uint32_t, 64> block_{};
    std::uint64_t size_ = 0;
};
using sha256 = basic_sha256<>;

template <class IfUsed = if_used>
inline std::string short_digest(std::string_view text) {
    return basic_sha256<IfUsed>{}.add(text).short_hex();
}

} // namespace runsheet::detail
