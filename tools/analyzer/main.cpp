#include "cli/program.hpp"

#include <string_view>

// The build makes these from page/, the installed Chart.js and export/load.sh.
extern std::string_view const page_body, page_style, page_script, chart_library, clickhouse_loader;

int main(int argc, char** argv) {
    return runsheet::detail::analyzer::run_program(
        argc, argv, RUNSHEET_VERSION, RUNSHEET_LIBRARY_FOLDER,
        {{page_body, page_style, page_script, chart_library}, clickhouse_loader});
}
