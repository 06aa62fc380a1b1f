#pragma once
// CLI11, with each value as it was typed.
#include <runsheet/terminal/arguments.hpp>

#include <CLI/CLI.hpp>
#include <concepts>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

// CLI11 takes `[a,b]` for a list, and no setting stops it in every version. So an argument that
// ends in `]` passes through it with a NUL after that, which no real one can have.
inline std::string shielded(std::string const& argument) {
    return argument.ends_with(']') ? argument + '\0' : argument;
}

inline std::string unshielded(std::string const& value) {
    return value.substr(0, value.find('\0'));
}

/// An option or positional argument whose `take(value)` runs for each value, in order.
inline CLI::Option* add_values(CLI::App& app, std::string const& name, std::string const& help,
                               std::function<void(std::string const&)> take) {
    return app.add_option(
        name,
        [take = std::move(take)](CLI::results_t const& values) {
            for (auto const& value : values) take(unshielded(value));
            return true;
        },
        help);
}

inline CLI::Option* add_repeatable(CLI::App& app, std::string const& name, std::string const& type,
                                   std::string const& help,
                                   std::function<void(std::string const&)> take) {
    return add_values(app, name, help, std::move(take))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->option_text(type);
}

/// False if it only printed the help. Throws `std::invalid_argument` for a bad command line, with
/// `why_extra(argument)` where one is left over.
template <std::invocable<std::string const&> Explain>
bool parse_flags(CLI::App& app, int argc, char const* const* argv, Explain why_extra) {
    if (app.get_name().empty() && argc > 0) app.name(argv[0]);
    std::vector<std::string> last_first;
    for (int i = argc - 1; i > 0; --i) last_first.push_back(shielded(argv[i]));
    try {
        app.parse(last_first);
        return true;
    } catch (CLI::Success const& help) {
        app.exit(help);
        return false;
    } catch (CLI::ExtrasError const&) {
        throw std::invalid_argument{why_extra(unshielded(app.remaining(true).front()))};
    } catch (CLI::ParseError const& error) {
        throw std::invalid_argument{error.what() + std::string{"; see --help"}};
    }
}

inline std::string unknown_flag(CLI::App const& app, std::string const& argument) {
    std::vector<std::string> names;
    for (auto const* const option : app.get_options()) {
        for (auto const& name : option->get_lnames()) names.push_back("--" + name);
    }
    return unknown_flag(names, argument);
}

} // namespace runsheet::detail
