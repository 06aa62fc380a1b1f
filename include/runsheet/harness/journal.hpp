#pragma once

// The rounds of experiments that have no result yet, kept on disk for resume.

#include <runsheet/format/sha256.hpp>
#include <runsheet/harness/fingerprint.hpp>
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/results/scan.hpp>
#include <runsheet/schema/concat.hpp>

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace runsheet::detail {

/// Empty if there is no such folder.
inline std::vector<std::string> names_in(std::string const& folder) {
    std::vector<std::string> names;
    std::error_code absent;
    for (auto const& file : std::filesystem::directory_iterator{folder, absent})
        names.push_back(file.path().filename());
    return names;
}

/// Hidden files beside the results, one for each run, with the fingerprint in their names. A line
/// is the result of one round.
class journal {
public:
    journal(output_options const& flags, fingerprint const& of)
        : folder_{absolute_path(flags.output_dirname)},
          of_command_{concat(
              {".rounds-", short_digest(concat({of.command(), flags.output_basename})), "-"})},
          prefix_{concat({of_command_, of.text(), "-"})} {}

    void add(result const& round) const {
        append_lines(path_of(round.run), to_line(round, line_stage::in_progress),
                     durability::on_disk);
    }

    /// Of every run that has this fingerprint, in the order added. Damage costs its own line.
    void each_round(callback<void(found_line const&)> const& visit) const {
        for (auto const& name : names_in(folder_)) {
            if (!name.starts_with(prefix_)) continue;
            scan_results(concat({folder_, "/", name}), [&](found_line const& line) {
                if (line.is_intact()) visit(line);
                return true;
            });
        }
    }

    void remove(std::string const& run) const { unlink(path_of(run).c_str()); }

    /// Those that this command left before its program or an input file changed.
    void remove_outdated() const {
        for (auto const& name : names_in(folder_)) {
            if (name.starts_with(of_command_) && !name.starts_with(prefix_))
                unlink(concat({folder_, "/", name}).c_str());
        }
    }

private:
    [[nodiscard]] std::string path_of(std::string const& run) const {
        return concat({folder_, "/", prefix_, short_digest(run)});
    }

    std::string folder_;
    std::string of_command_;
    std::string prefix_;
};

} // namespace runsheet::detail
