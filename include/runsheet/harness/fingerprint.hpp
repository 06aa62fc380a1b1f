#pragma once
// Everything that results depend on. A run is resumed only under the fingerprint that it began
// with.
#include <runsheet/format/json_value.hpp>
#include <runsheet/format/sha256.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <sys/stat.h>

namespace runsheet::detail {

class fingerprint {
public:
    /// Throws if a declared input cannot be read.
    fingerprint(suite_definition const& suite, std::vector<experiment> const& chosen,
                options const& flags)
        : output_{absolute_path(flags.output_dirname)} {
        for (auto const& input : suite.input_values) add(input);
        for (auto const& planned : chosen) add(planned.id);
        for (auto const& argument : flags.own_arguments) add(argument);
        for (auto const& [name, value] : flags.labels) add(concat({name, "=", value}));
        add_values(flags.processes, flags.repeat, flags.sampling.iterations,
                   flags.sampling.time_budget, flags.in_process);
        add_values(flags.counts_instructions, flags.counts_allocations, flags.profile_functions);
        add_values(known_variables(), environment("CUDA_VISIBLE_DEVICES"));
        add_values(cpu_model(), usable_cpus(), own_cpu_quota(), frequency_governors("/sys"),
                   system_file("/proc/driver/nvidia/version"));
        std::error_code unknown;
        std::string program = std::filesystem::read_symlink("/proc/self/exe", unknown);
        command_ = sha256{hash_}.add(program).short_hex();
        add_code();
        for (auto const& path : suite.input_paths) add_input(path);
        watched_ = stamps();
        text_ = hash_.short_hex();
    }

    [[nodiscard]] std::string const& text() const { return text_; }

    /// A digest that stays the same when the program is rebuilt, or an input file changes.
    [[nodiscard]] std::string const& command() const { return command_; }

    /// A library or input that has changed, come or gone since this was made.
    [[nodiscard]] std::optional<std::string> changed_file() const {
        std::vector<std::pair<std::string, std::string>> changed;
        auto const now = stamps();
        std::set_symmetric_difference(now.begin(), now.end(), watched_.begin(), watched_.end(),
                                      std::back_inserter(changed));
        return changed.empty() ? std::nullopt : std::optional{changed.front().first};
    }

private:
    template <class... Values>
    void add_values(Values const&... values) {
        (add(json_of(values)), ...);
    }

    /// Larger inputs go by size and time of change, so that starting stays quick.
    static constexpr std::uintmax_t most_hashed = std::uintmax_t{64} << 20U;

    static std::string stamp(std::string const& path) {
        struct stat file{};
        if (stat(path.c_str(), &file) != 0) return "absent";
        return concat({file.st_size, "@", file.st_mtim.tv_sec, ".", file.st_mtim.tv_nsec});
    }

    void add(std::string_view text) { hash_.add(concat({text.size(), ":"})).add(text); }

    /// The files of an input, but for the run's own output.
    [[nodiscard]] std::set<std::string> files_of(std::string const& input) const {
        namespace fs = std::filesystem;
        if (!fs::is_directory(input)) return {input};
        std::set<std::string> files;
        std::error_code absent;
        for (fs::recursive_directory_iterator
                 at{input, fs::directory_options::follow_directory_symlink},
             end;
             at != end; ++at) {
            if (at->is_directory() && fs::equivalent(*at, output_, absent))
                at.disable_recursion_pending();
            if (at->is_regular_file()) files.insert(at->path().string());
        }
        return files;
    }

    [[nodiscard]] std::map<std::string, std::string> stamps() const {
        std::map<std::string, std::string> all;
        for (auto const& root : roots_) {
            for (auto const& file : files_of(root)) all[file] = stamp(file);
        }
        return all;
    }

    // The build id tells builds apart where a build system gives every file the same time.
    void add_code() {
        std::set<std::string> libraries;
        std::set<std::string> build_ids;
        for_each_module([&](dl_phdr_info const& module) {
            std::string const path = module.dlpi_name;
            bool const is_file = path.find('/') != std::string::npos;
            if (is_file) libraries.insert(path);
            if (!is_file && !path.empty()) return;
            for_each_note(module, [&](std::string_view owner, unsigned type, std::string_view id) {
                if (owner == "GNU" && type == NT_GNU_BUILD_ID) build_ids.emplace(id);
            });
        });
        add(stamp("/proc/self/exe"));
        for (auto const& path : libraries) add(stamp(roots_.emplace_back(absolute_path(path))));
        for (auto const& id : build_ids) add(id);
    }

    void add_input(std::string const& path) {
        namespace fs = std::filesystem;
        if (access(path.c_str(), R_OK) != 0) throw_errno("read the input", path);
        if (!fs::is_directory(path) && !fs::is_regular_file(path)) {
            fail<std::invalid_argument>({"the input ", path, " is neither a file nor a folder"});
        }
        std::string const& root = roots_.emplace_back(absolute_path(path));
        for (auto const& file : files_of(root)) {
            add(file.substr(root.size()));
            sha256 contents;
            bool const small = fs::file_size(file) <= most_hashed;
            if (small) read_blocks(file, [&](std::string_view block) { contents.add(block); });
            add(small ? contents.hex() : stamp(file));
        }
    }

    std::string output_;
    sha256 hash_;
    std::vector<std::string> roots_;
    std::map<std::string, std::string> watched_;
    std::string command_;
    std::string text_;
};

} // namespace runsheet::detail
