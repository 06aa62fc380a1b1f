#pragma once
// From bytes, in pieces of any size, to lines of UTF-8.
#include "input/limits.hpp"

#include <runsheet/format/encoding.hpp>
#include <runsheet/format/take_until.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {

/// Refuses a file that is not text, and converts one that is UTF-16.
class line_splitter {
public:
    /// A line comes without its end or a byte order mark. One of ours that is too long is dropped,
    /// so that it does not cost the lines around it.
    line_splitter(std::function<void(std::string_view)> on_line, std::function<void()> on_dropped)
        : on_line_{std::move(on_line)}, on_dropped_{std::move(on_dropped)} {}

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
        if (char const* const encoding = utf16_in(start)) utf16_.emplace(encoding);
        decode(start);
    }

    void decode(std::string_view bytes) { utf16_ ? split(utf16_->to_utf8(bytes)) : split(bytes); }

    void split(std::string_view text) {
        for (;;) {
            auto const end = text.find('\n');
            auto const piece = dropping_ ? std::string_view{} : text.substr(0, end);
            if (partial_.size() + piece.size() > longest_line) {
                if (!partial_.starts_with(R"({"runsheet":)"))
                    throw refused_input{"the line is past the limit of 64 MiB"};
                on_dropped_();
                dropping_ = true;
                partial_.clear();
                continue;
            }
            if (end == std::string_view::npos || !partial_.empty()) partial_ += piece;
            if (end == std::string_view::npos) return;
            deliver(partial_.empty() ? piece : partial_);
            partial_.clear();
            dropping_ = false;
            ++number_;
            text.remove_prefix(end + 1);
        }
    }

    /// A carriage return ends a line too, but as in most editors does not count as one.
    void deliver(std::string_view text) const {
        while (!text.empty()) {
            text = without_byte_order_marks(text);
            on_line_(take_until(text, "\r"));
        }
    }

    std::function<void(std::string_view)> on_line_;
    std::function<void()> on_dropped_;
    bool dropping_ = false;
    bool begun_ = false;
    std::string start_;
    std::optional<utf16_converter> utf16_;
    std::string partial_;
    std::size_t number_ = 1;
};

} // namespace runsheet::detail::analyzer
