#pragma once
// SHA-256 (FIPS 180-4). Written out because the headers must work with no library to link.
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <pthread.h>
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

class sha256 {
public:
    sha256& add(std::string_view text) {
        for (char const c : text) {
            auto& word = block_[size_ % 64 / 4];
            word = word << 8U | static_cast<unsigned char>(c);
            if (++size_ % 64 == 0) compress();
        }
        return *this;
    }

    /// The digest of what was added so far, as 64 hex digits.
    [[nodiscard]] std::string hex() const {
        sha256 padded = *this;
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

    /// The first 32 fraction bits of the `degree`th root of each of the first `Count` primes.
    template <std::size_t Count>
    static std::array<std::uint32_t, Count> root_fractions(unsigned degree) {
        std::array<std::uint32_t, Count> fractions{};
        unsigned prime = 1;
        for (auto& fraction : fractions) {
            for (unsigned factor = 0; factor != prime;) {
                for (++prime, factor = 2; prime % factor != 0;) ++factor;
            }
            std::uint64_t root = 0;
            for (std::uint64_t bit = 1ULL << 36U; bit != 0; bit >>= 1U) {
                __uint128_t power = 1;
                for (unsigned i = 0; i < degree; ++i) power *= root | bit;
                if (power <= __uint128_t{prime} << (32 * degree)) root |= bit;
            }
            fraction = static_cast<std::uint32_t>(root);
        }
        return fractions;
    }

    struct tables {
        std::array<std::uint32_t, 8> initial_state;
        std::array<std::uint32_t, 64> constants;
    };

    /// Unlike a static's guard, `pthread_once` starts again in a child that was forked during it.
    static tables const& computed() {
        static tables made{};
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, [] { made = {root_fractions<8>(2), root_fractions<64>(3)}; });
        return made;
    }

    void compress() {
        auto const& constants = computed().constants;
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

    std::array<std::uint32_t, 8> state_ = computed().initial_state;
    std::array<std::uint32_t, 64> block_{};
    std::uint64_t size_ = 0;
};

inline std::string short_digest(std::string_view text) { return sha256{}.add(text).short_hex(); }

} // namespace runsheet::detail
