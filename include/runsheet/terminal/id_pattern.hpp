#pragma once
#include <runsheet/schema/concat.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include <locale.h> // NOLINT(modernize-deprecated-headers): <clocale> lacks uselocale
#include <regex.h>

namespace runsheet::detail {

/// What `--filter` and `--exclude` take, in the harness and in the analyzer: an extended regular
/// expression of POSIX, with the escapes and `(?:` of ECMAScript.
class id_pattern {
public:
    /// Throws `std::invalid_argument`, naming `flag`.
    id_pattern(std::string const& flag, std::string const& pattern) try {
        auto compiled = std::make_unique<regex_t>();
        std::string const posix = in_posix(pattern);
        as_bytes const plainly;
        if (int const error = regcomp(compiled.get(), posix.c_str(), REG_EXTENDED | REG_NOSUB)) {
            std::array<char, 100> why{};
            regerror(error, compiled.get(), why.data(), why.size());
            throw std::invalid_argument{why.data()};
        }
        compiled_ = {compiled.release(), [](regex_t* used) {
                         regfree(used);
                         delete used;
                     }};
    } catch (std::invalid_argument const& error) {
        fail<std::invalid_argument>(
            {flag, " ", pattern, " is not a usable regular expression: ", error.what()});
    }

    /// Only the start of a long id counts.
    [[nodiscard]] bool matches(std::string const& id) const {
        as_bytes const plainly;
        return regexec(compiled_.get(), id.substr(0, 4096).c_str(), 0, nullptr, 0) == 0;
    }

private:
    /// The program's locale would change what `.` and `[a-z]` match.
    struct as_bytes {
        locale_t earlier = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));

        as_bytes() = default;
        as_bytes(as_bytes const&) = delete;
        as_bytes& operator=(as_bytes const&) = delete;
        ~as_bytes() { freelocale(uselocale(earlier)); }
    };

    /// What a backslash before `c` stands for. POSIX has no escapes inside brackets.
    static std::string escaped(char c, bool in_brackets) {
        if (c == 'd') return in_brackets ? "0-9" : "[0-9]";
        if (c == 't' || c == 'n') return c == 't' ? "\t" : "\n";
        if (in_brackets && (c == 'w' || c == 's')) return c == 'w' ? "[:alnum:]_" : "[:space:]";
        if (!in_brackets && c == 'D') return "[^0-9]";
        if (!in_brackets && std::string_view{"wWsSbB123456789"}.find(c) != std::string_view::npos)
            return {'\\', c};
        if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'))
            fail<std::invalid_argument>({"\\", c, " is not supported"});
        std::string const literal = concat({"[.", c, ".]"});
        return in_brackets ? literal : concat({"[", literal, "]"});
    }

    /// Its time grows without bound, and `(?:` would change its number.
    static void refuse_back_reference_beside_groups(std::string_view pattern) {
        auto const has = [&](std::string_view part) {
            return pattern.find(part) != std::string_view::npos;
        };
        if (has(")*") || has(")+") || has("){") || has("(?:"))
            throw std::invalid_argument{
                "a back-reference is too costly beside a repeated group or (?:"};
    }

    static std::string in_posix(std::string_view pattern) {
        std::string posix;
        bool in_brackets = false;
        int groups = 0;
        for (std::size_t i = 0; i < pattern.size(); ++i) {
            std::string_view const rest = pattern.substr(i);
            if (rest[0] == '\\' && rest.size() > 1) {
                if (rest[1] >= '1' && rest[1] <= '9') refuse_back_reference_beside_groups(pattern);
                posix += escaped(pattern[++i], in_brackets);
            } else if (auto const part = in_brackets ? named_set_at(rest) : opening_at(rest);
                       !part.empty()) {
                posix += part;
                i += part.size() - 1;
                in_brackets = true;
            } else if (!in_brackets && rest.starts_with("(?")) {
                if (!rest.starts_with("(?:"))
                    throw std::invalid_argument{
                        "it cannot look ahead; give both --filter and --exclude"};
                posix += '(';
                ++groups;
                i += 2;
            } else if (!in_brackets && rest[0] == '?' && ends_in_repeat(posix)) {
                continue; // To match as little as can be is to match all the same.
            } else {
                if (!in_brackets) groups += rest[0] == '(' ? 1 : rest[0] == ')' ? -1 : 0;
                if (groups < 0) throw std::invalid_argument{"a ) closes no group"};
                in_brackets = in_brackets && rest[0] != ']';
                posix += rest[0];
            }
        }
        return posix;
    }

    /// The start of brackets, with a `]` that comes first in them and so does not end them.
    static std::string_view opening_at(std::string_view text) {
        for (std::string_view const opening : {"[^]", "[]", "["}) {
            if (text.starts_with(opening)) return opening;
        }
        return {};
    }

    /// Such as `[:alpha:]` or `[=a=]`.
    static std::string_view named_set_at(std::string_view text) {
        if (!text.starts_with("[:") && !text.starts_with("[=")) return {};
        auto const end = text.find(std::string{text[1], ']'}, 2);
        return text.substr(0, end == std::string_view::npos ? 0 : end + 2);
    }

    static bool ends_in_repeat(std::string const& posix) {
        return !posix.empty() &&
               std::string_view{"*+?}"}.find(posix.back()) != std::string_view::npos;
    }

    std::shared_ptr<regex_t> compiled_;
};

} // namespace runsheet::detail
