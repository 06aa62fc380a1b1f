#pragma once
// What the harness's command line and the analyzer's have in common.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <concepts>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// An option whose `take(value)` runs for each use, in order.
inline CLI::Option* add_repeatable(CLI::App& app, std::string const& name, std::string const& type,
                                   std::string const& help,
                                   std::function<void(std::string const&)> take) {
    return app
        .add_option_function<std::vector<std::string>>(
            name,
            [take = std::move(take)](auto const& values) { std::ranges::for_each(values, take); },
            help)
        ->allow_extra_args(false)
        ->option_text(type);
}

/// False if it only printed the help. Throws `std::invalid_argument` for a bad command line, with
/// `why_extra(argument)` where one is left over.
template <std::invocable<std::string const&> Explain>
bool parse_flags(CLI::App& app, int argc, char const* const* argv, Explain why_extra) {
    try {
        app.parse(argc, argv);
        return true;
    } catch (CLI::Success const& help) {
        app.exit(help);
        return false;
    } catch (CLI::ExtrasError const&) {
        throw std::invalid_argument{why_extra(app.remaining(true).front())};
    } catch (CLI::ParseError const& error) {
        throw std::invalid_argument{error.what() + std::string{"; see --help"}};
    }
}

/// Names the flag that shares the most pairs of neighbouring letters with `argument`.
inline std::string unknown_flag(CLI::App const& app, std::string const& argument) {
    std::string const typed = argument.substr(0, argument.find('='));
    std::pair<double, std::string> best{0.25, ""};
    for (auto const* const option : app.get_options()) {
        for (auto const& name : option->get_lnames()) {
            double shared = 0;
            for (std::size_t i = 0; i + 1 < name.size(); ++i) {
                shared += typed.find(name.substr(i, 2)) != std::string::npos ? 1 : 0;
            }
            best = std::max(best,
                            {2 * shared / static_cast<double>(name.size() + typed.size()), name});
        }
    }
    return "unknown flag " + typed +
           (best.second.empty() ? "; see --help"
                                : "; did you mean --" + best.second + "? See --help");
}

} // namespace runsheet::detail
