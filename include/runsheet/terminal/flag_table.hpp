#pragma once
// Reads a command line by a table of flags.
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/arguments.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <getopt.h>

namespace runsheet::detail {

/// What `--help` says of a flag.
struct flag_text {
    std::string_view names; ///< Such as `-k,--filter`.
    std::string_view value; ///< What stands for its value; empty if it takes none.
    std::string_view help;
    std::string_view heading{}; ///< Of the group that begins with it.
};

/// A flag on a command line, by its row in the table. An argument that is no flag has no row.
struct given_flag {
    static constexpr std::size_t no_row = ~std::size_t{};
    std::size_t row;
    std::string value;
};

class flag_table {
public:
    /// Throws `std::invalid_argument` for a name that is unusable or taken. The texts must last.
    void add(flag_text const& flag) {
        for (auto const& name : split_values(std::string{flag.names})) {
            std::size_t const dashes = name.size() == 2 ? 1 : 2;
            if (name.find_first_not_of('-') != dashes ||
                name.find_first_of("=: ") != std::string::npos)
                fail<std::invalid_argument>({"a flag is named as -n or --name is; not ", name});
            if (auto const row = row_of(name); row != given_flag::no_row) {
                fail<std::invalid_argument>({"two flags are named ", name, ": \"",
                                             flags_.at(row).help, "\" and \"", flag.help,
                                             "\"; rename yours"});
            }
            names_.push_back(name);
            rows_.push_back(flags_.size());
        }
        flags_.push_back(flag);
    }

    /// In order. Throws `std::invalid_argument` for an unknown flag, or a value that is lacking.
    [[nodiscard]] std::vector<given_flag> read(int argc, char const* const* argv) const {
        std::string letters = "-:"; // Keep the order, and print nothing.
        std::vector<option> words;
        for (std::size_t i = 0; i < names_.size(); ++i) {
            bool const takes_value = !flags_[rows_[i]].value.empty();
            if (names_[i].size() == 2) {
                (letters += names_[i][1]) += takes_value ? ":" : "";
            } else {
                words.push_back(
                    {&names_[i][2], takes_value ? required_argument : no_argument, nullptr, 0});
            }
        }
        words.emplace_back();

        // The program may have its own use for getopt.
        getopt_restarted const restarted;
        std::vector<given_flag> given;
        for (;;) {
            int const at = std::max(optind, 1);
            int const found = getopt_long(argc, const_cast<char* const*>(argv), letters.c_str(),
                                          words.data(), nullptr);
            if (found == -1) break;
            given.push_back(found == 1 ? given_flag{given_flag::no_row, optarg}
                                       : checked(found, argv[at]));
        }
        for (int i = optind; i < argc; ++i) given.push_back({given_flag::no_row, argv[i]});
        return given;
    }

    [[nodiscard]] std::string help() const {
        constexpr std::size_t column = 32;
        std::string text;
        for (auto const& flag : flags_) {
            if (!flag.heading.empty()) text.append("\n").append(flag.heading).append(":\n");
            std::string line = std::string{"  "}.append(flag.names).append(" ").append(flag.value);
            if (line.size() >= column) append(text, {std::exchange(line, {}), "\n"});
            text.append(line).append(column - line.size(), ' ').append(flag.help) += '\n';
        }
        return text;
    }

private:
    struct getopt_restarted {
        int earlier = std::exchange(optind, 0);

        getopt_restarted() = default;
        getopt_restarted(getopt_restarted const&) = delete;
        getopt_restarted& operator=(getopt_restarted const&) = delete;
        ~getopt_restarted() { optind = earlier; }
    };

    [[nodiscard]] std::size_t row_of(std::string const& name) const {
        auto const found = std::find(names_.begin(), names_.end(), name);
        return found == names_.end() ? given_flag::no_row
                                     : rows_[static_cast<std::size_t>(found - names_.begin())];
    }

    /// getopt takes the start of a name for the whole, which a later flag could make ambiguous.
    [[nodiscard]] given_flag checked(int found, std::string const& argument) const {
        bool const failed = found == '?' || found == ':';
        std::string const name = argument.starts_with("--")
                                     ? argument.substr(0, argument.find('='))
                                     : std::string{'-', static_cast<char>(failed ? optopt : found)};
        std::size_t const row = row_of(name);
        if (row == given_flag::no_row) throw std::invalid_argument{unknown_flag(names_, argument)};
        if (failed)
            fail<std::invalid_argument>(
                {name, found == ':' ? " needs a value" : " takes no value", "; see --help"});
        return {row, flags_[row].value.empty() ? "" : optarg};
    }

    std::vector<flag_text> flags_;
    std::vector<std::string> names_;
    std::vector<std::size_t> rows_; ///< Of each name.
};

} // namespace runsheet::detail
