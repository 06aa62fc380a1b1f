#pragma once
// Everything that results depend on. Two runs with one fingerprint are the same job.
#include <runsheet/harness/context.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/record/process_wide.hpp>
#include <runsheet/record/sha256.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <sys/stat.h>
#include <vector>

namespace runsheet::detail {

class fingerprint {
public:
    /// Throws if a declared input cannot be read.
    fingerprint(suite_definition const& suite, std::vector<experiment> const& chosen,
                options const& flags) {
        add_code();
        for (auto const& path : suite.input_paths) add_input(path);
        for (auto const& each : suite.input_values) add(each);
        for (auto const& each : chosen) add(each.id);
        for (auto const& each : flags.own_arguments) add(each);
        for (auto const& [name, value] : flags.labels) add(name + '=' + value);
        add(json_object{}
                .add("repeat", flags.repeat)
                .add("iterations", flags.iterations)
                .add("time_budget", flags.time_budget)
                .add("in_process", flags.in_process)
                .add("cpu", cpu_model())
                .text());
        text_ = hash_.hex().substr(0, 32);
    }

    [[nodiscard]] std::string const& text() const { return text_; }

    /// A library or input that a child started now would find different.
    [[nodiscard]] std::optional<std::string> changed_file() const {
        for (auto const& [path, then] : watched_) {
            if (stamp(path) != then) return path;
        }
        return std::nullopt;
    }

private:
    /// Larger inputs go by size and time of change, so that starting stays quick.
    static constexpr std::uintmax_t most_hashed = std::uintmax_t{64} << 20U;

    static std::string stamp(std::string const& path) {
        struct stat file{};
        if (stat(path.c_str(), &file) != 0) return "absent";
        return std::to_string(file.st_size) + '@' + std::to_string(file.st_mtim.tv_sec) + '.' +
               std::to_string(file.st_mtim.tv_nsec);
    }

    void add(std::string_view text) { hash_.add(std::to_string(text.size()) + ':').add(text); }

    std::string const& watch(std::string const& path) {
        return watched_[absolute_path(path)] = stamp(path);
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
        for (auto const& path : libraries) add(watch(path));
        for (auto const& id : build_ids) add(id);
    }

    void add_input(std::string const& path) {
        namespace fs = std::filesystem;
        if (access(path.c_str(), R_OK) != 0) throw_errno("read the input", path);
        std::set<std::string> files;
        if (fs::is_directory(path)) {
            for (auto const& entry : fs::recursive_directory_iterator{
                     path, fs::directory_options::follow_directory_symlink}) {
                if (entry.is_regular_file()) files.insert(entry.path().string());
            }
        } else if (fs::is_regular_file(path)) {
            files.insert(path);
        } else {
            throw std::invalid_argument{"the input " + path + " is neither a file nor a folder"};
        }
        for (auto const& file : files) {
            add(file.substr(path.size()));
            std::string const& size_and_time = watch(file);
            sha256 contents;
            bool const small = fs::file_size(file) <= most_hashed;
            if (small) read_blocks(file, [&](std::string_view block) { contents.add(block); });
            add(small ? contents.hex() : size_and_time);
        }
    }

    sha256 hash_;
    std::map<std::string, std::string> watched_;
    std::string text_;
};

} // namespace runsheet::detail
