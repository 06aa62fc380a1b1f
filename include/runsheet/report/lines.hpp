#pragma once
// From bytes, in pieces of any size, to lines of UTF-8.
#include <runsheet/report/limits.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::report {

class utf16_decoder {
public:
    explicit utf16_decoder(bool big_endian) : big_endian_{big_endian} {}

    std::string decode(std::string_view bytes) {
        std::string out;
        for (char const c : bytes) {
            std::uint32_t const byte = static_cast<unsigned char>(c);
            if (!half_) {
                half_ = byte;
                continue;
            }
            add(big_endian_ ? *half_ << 8U | byte : byte << 8U | *half_, out);
            half_.reset();
        }
        return out;
    }

private:
    void add(std::uint32_t unit, std::string& out) {
        std::uint32_t const high = std::exchange(high_, 0);
        bool const low = unit >> 10U == 0x37;
        if (high != 0 && low) return put(0x10000 + ((high & 0x3FFU) << 10U | (unit & 0x3FFU)), out);
        if (high != 0 || low) put(0xFFFD, out);
        if (unit >> 10U == 0x36) {
            high_ = unit;
        } else if (!low) {
            put(unit, out);
        }
    }

    static void put(std::uint32_t code, std::string& out) {
        unsigned const more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        out += static_cast<char>(std::array{0U, 0xC0U, 0xE0U, 0xF0U}[more] | code >> (6 * more));
        for (unsigned i = more; i-- > 0;)
            out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
    }

    bool big_endian_;
    std::optional<std::uint32_t> half_;
    std::uint32_t high_ = 0;
};

class line_splitter {
public:
    /// A line comes without its end or a byte order mark.
    explicit line_splitter(std::function<void(std::string_view)> on_line)
        : on_line_{std::move(on_line)} {}

    /// Of the line in progress, from 1.
    [[nodiscard]] std::size_t number() const { return number_; }

    void feed(std::string_view bytes) {
        if (begun_) return decode(bytes);
        start_ += bytes;
        if (start_.size() >= 16) begin();
    }

    void finish() {
        if (!begun_) begin();
        deliver(std::exchange(partial_, {}));
    }

private:
    void begin() {
        using namespace std::string_view_literals;
        begun_ = true;
        std::string const start = std::exchange(start_, {});
        constexpr auto packed =
            "it is compressed; unpack it, or pipe it in with zcat or the like"sv;
        for (auto const& [magic, what] :
             {std::pair{"\x1F\x8B"sv, packed},
              {"\x28\xB5\x2F\xFD"sv, packed},
              {"\xFD\x37zXZ"sv, packed},
              {"PK\x03\x04"sv, packed},
              {"\xFF\xFE\0\0"sv, "it is UTF-32; save it as UTF-8"sv},
              {"\0\0\xFE\xFF"sv, "it is UTF-32; save it as UTF-8"sv},
              {"SQLite format 3"sv, "it is a database; give it to `runsheet sql --database`"sv},
              {"\177ELF"sv, "it is a program; run it, or give two to `runsheet ab`"sv},
              {"<!doctype html"sv, "it is a web page"sv}}) {
            if (start.starts_with(magic)) throw refused_input{std::string{what}};
        }
        // Without a mark, ASCII gives UTF-16 away by a zero in every other byte.
        auto const zeros_at = [&](std::size_t at) {
            return start.size() >= 4 && start[at] == 0 && start[at + 2] == 0 && start[1 - at] != 0;
        };
        if (start.starts_with("\xFF\xFE") || zeros_at(1)) utf16_.emplace(false);
        if (start.starts_with("\xFE\xFF") || zeros_at(0)) utf16_.emplace(true);
        decode(start);
    }

    void decode(std::string_view bytes) { utf16_ ? split(utf16_->decode(bytes)) : split(bytes); }

    void split(std::string_view text) {
        for (;;) {
            auto const end = text.find('\n');
            auto const piece = text.substr(0, end);
            if (partial_.size() + piece.size() > longest_line)
                throw refused_input{"the line is past the limit of 64 MiB"};
            if (end == std::string_view::npos || !partial_.empty()) partial_ += piece;
            if (end == std::string_view::npos) return;
            deliver(partial_.empty() ? piece : partial_);
            partial_.clear();
            ++number_;
            text.remove_prefix(end + 1);
        }
    }

    /// A carriage return ends a line too, but as in most editors does not count as one.
    void deliver(std::string_view text) const {
        while (!text.empty()) {
            while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
            auto const line = text.substr(0, text.find('\r'));
            on_line_(line);
            text.remove_prefix(std::min(line.size() + 1, text.size()));
        }
    }

    std::function<void(std::string_view)> on_line_;
    bool begun_ = false;
    std::string start_;
    std::optional<utf16_decoder> utf16_;
    std::string partial_;
    std::size_t number_ = 1;
};

} // namespace runsheet::detail::report
