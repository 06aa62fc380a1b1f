#pragma once
// The `runsheet` program: from a command line to a command, and its answer to the terminal.
#include "page/html.hpp"

#include <csignal>
#include <exception>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// What the build puts into the program.
struct embedded_files {
    page_parts page;
    std::string_view clickhouse_loader;
};

/// Returns 0, or 1 for a regression, or 2 for unusable input.
int run_program(int argc, char const* const* argv, std::string const& version,
                std::string const& library_folder, embedded_files const& files);

} // namespace runsheet::detail::analyzer
