#include "cli/program.hpp"

#include "bisect/bisect.hpp"
#include "cli/flags.hpp"
#include "compare/compare.hpp"
#include "compiles/compiles.hpp"
#include "export/clickhouse.hpp"
#include "export/google.hpp"
#include "export/pytorch.hpp"
#include "history/history.hpp"
#include "judge/gate.hpp"
#include "machine/doctor.hpp"
#include "sheet/sheet.hpp"
#include "speedup/speedup.hpp"
#include "sql/sql.hpp"
#include "xla/reports.hpp"
#include "xla/sheet.hpp"

#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Results exist nowhere else, and `-o results.jsonl` is an easy slip.
void refuse_to_replace_input(std::string const& target, std::vector<std::string> paths) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(target, absent)) return;
    bool const named = std::ranges::any_of(paths, [&](auto const& given) {
        return std::filesystem::equivalent(given, target, absent);
    });
    if (named || target.ends_with(".jsonl"))
        throw std::invalid_argument{"-o would replace " + target +
                                    ", which may hold results; name another file"};
}

answer run_export(command_line const& asked, std::string_view clickhouse_loader) {
    if (asked.export_to == "clickhouse") {
        if (!asked.from.chosen.empty() || asked.repetitions)
            throw std::invalid_argument{
                "--to clickhouse writes everything, and takes no filter or --repetitions"};
        return export_clickhouse(asked.from.paths,
                                 asked.output.empty() ? "clickhouse" : asked.output,
                                 clickhouse_loader);
    }
    if (asked.export_to == "pytorch" && asked.repetitions)
        throw std::invalid_argument{
            "--to pytorch writes one value of each figure, and takes no --repetitions"};
    output out{asked.output};
    if (asked.export_to == "pytorch") {
        export_pytorch(asked.from, out);
    } else {
        export_google(asked.from, asked.repetitions, out);
    }
    return {};
}

answer run_speedup(command_line const& asked) {
    if (!asked.compat.empty())
        return make_xla_speedup(asked.from, asked.speedup, asked.format == output_format::csv);
    if (auto const& name = asked.speedup.report;
        !name.empty() && name != "latest" && name != "history")
        throw std::invalid_argument{"--report " + name + " needs --compat xla"};
    return make_speedup(asked.from, asked.speedup);
}

answer run_command(command_line& asked, embedded_files const& files) {
    asked.sheet.for_people = asked.speedup.for_people = is_for_people(asked.format);
    if (asked.command != "html") asked.compare.gate.format = asked.format;
    asked.duel.gate = asked.compare.gate;
    if (asked.command == "ab") return run_ab(asked.sides, asked.duel, asked.build);
    if (asked.command == "bisect")
        return run_bisect(asked.sides.front(), asked.sides.back(), asked.duel, asked.build);
    if (asked.from.paths.empty() && asked.database.empty()) {
        if (isatty(STDIN_FILENO) != 0)
            throw std::invalid_argument{"give files or folders of results, such as: runsheet " +
                                        asked.command +
                                        (asked.command == "sql" ? " QUERY output" : " output")};
        asked.from.paths.emplace_back("-");
    }
    if (asked.command == "sheet")
        return asked.compat.empty() ? make_sheet(asked.from, asked.sheet)
                                    : make_xla_sheet(asked.from, asked.sheet);
    if (asked.command == "compare") return compare(asked.from, asked.compare);
    if (asked.command == "history") return make_history(asked.from, asked.compare.gate);
    if (asked.command == "compiles") return make_compiles(asked.from, is_for_people(asked.format));
    if (asked.command == "speedup") return run_speedup(asked);
    if (asked.command == "sql") return run_sql(asked.query, asked.from.paths, asked.database);
    refuse_to_replace_input(asked.output, asked.from.paths);
    refuse_to_replace_input(asked.output, asked.html.old_paths);
    if (asked.command == "export") return run_export(asked, files.clickhouse_loader);
    if (!asked.output.empty()) asked.html.output = asked.output;
    asked.html.compare = asked.compare;
    return write_html(asked.from, asked.html, files.page);
}

} // namespace

int run_program(int argc, char const* const* argv, std::string const& version,
                std::string const& library_folder, embedded_files const& files) {
    fill_standard_streams();
    try {
        command_line asked;
        if (!parse_command_line(asked, version, argc, argv)) return exit_passed;
        if (asked.command == "profile") return run_profile(asked.profile, library_folder);
        answer const said = asked.command == "doctor"
                                ? run_doctor(library_folder, is_for_people(asked.format))
                                : run_command(asked, files);
        print_answer(said, asked.format);
        if (interrupts::received() != 0) throw interrupted{};
        return said.exit_status;
    } catch (interrupted const&) {
        // Dying of the signal tells a calling shell script to stop as well.
        std::raise(interrupts::received());
    } catch (std::exception const& error) {
        remark(error.what());
    }
    return exit_unusable;
}

} // namespace runsheet::detail::analyzer
