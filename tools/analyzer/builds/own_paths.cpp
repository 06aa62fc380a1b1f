#include "builds/own_paths.hpp"

#include <runsheet/format/json_value.hpp>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

namespace fs = std::filesystem;

constexpr char const* path_ends = " :;,\"'";

/// The full paths in a command, as in `-I/here` and `NAME=~/there`.
std::vector<path> full_paths_in(std::string command) {
    std::ranges::replace_if(
        command,
        [](char c) { return std::string_view{":;,\"'=&|<>()"}.find(c) != std::string::npos; }, ' ');
    std::vector<path> all;
    for (auto word : words_of(command)) {
        if (word.size() > 2 && word.front() == '-') word.erase(0, 2);
        for (std::string const home : {"~/", "$HOME/", "${HOME}/"}) {
            if (word.starts_with(home)) word.replace(0, home.size() - 1, environment("HOME"));
        }
        std::error_code unreadable;
        if (word.starts_with('/')) all.push_back(fs::weakly_canonical(word, unreadable));
    }
    return all;
}

bool is_within(path const& file, path const& folder) {
    return (file / "").string().starts_with((folder / "").string());
}

} // namespace

std::string moved_paths(std::string text, path const& home, path const& copy, moving which) {
    std::string const from = home, to = copy;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
        auto const start = at + from.size();
        std::string const rest = text.substr(start, text.find_first_of(path_ends, start) - start);
        std::error_code unreadable;
        if ((!rest.empty() && !rest.starts_with('/')) ||
            (which == moving::what_is_there && !fs::exists(to + rest, unreadable)))
            continue;
        text.replace(at, from.size(), to);
        at += to.size() - 1;
    }
    return text;
}

std::vector<std::string> moved_variables(path const& home, path const& copy) {
    std::vector<std::string> changed;
    for (auto const& entry : variables_for_children()) {
        std::string moved = moved_paths(entry, home, copy, moving::what_is_there);
        // A tree may be its owner's home, which holds the settings of every tool.
        if (moved != entry && !entry.starts_with("HOME=") && !entry.starts_with("GIT_"))
            changed.push_back(std::move(moved));
    }
    return changed;
}

void refuse_own_paths(std::string const& command, path const& home) {
    bool const is_spelt_out = moved_paths(command, home, "", moving::everything) != command;
    if (is_spelt_out || std::ranges::any_of(full_paths_in(command),
                                            [&](path const& one) { return is_within(one, home); }))
        throw std::invalid_argument{
            json_of(command) +
            " names a path in your own tree, which is the same for every "
            "revision; make it relative, or if it is an input, give it after --"};
}

void refuse_editable_install(std::string const& run, path const& home) {
    auto const words = words_of(run);
    auto const python = std::ranges::find_if(words, [](std::string const& word) {
        return path{word}.filename().string().starts_with("python");
    });
    if ((python == words.end() && run.find(".py") == std::string::npos) ||
        run.find("PYTHONPATH=") != std::string::npos)
        return;
    child_result const installed =
        child_process{asking({python != words.end() ? *python : "python3", "-I", "-c", R"(
import importlib.metadata, json, sys, urllib.parse
print(*sys.path, sep="\n")
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        print(urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path))
)"})}
            .wait();
    for (path const source : split_at('\n', installed.reply)) {
        if (is_within(source, home) && !git(home, {"ls-files", "--", source}).empty())
            throw std::invalid_argument{"Python imports " + source.string() +
                                        " wherever it runs, so every revision would be "
                                        "the same; start --run with PYTHONPATH= and the package's "
                                        "folder, such as PYTHONPATH=src"};
    }
}

void refuse_shared_output(std::string const& run, path const& folder, fs::file_time_type began) {
    auto files = full_paths_in(run);
    if (auto const words = words_of(run); words.front().find('/') == std::string::npos)
        files.emplace_back(find_program(words.front()));
    for (auto const& file : files) {
        std::error_code absent;
        if (fs::is_regular_file(file, absent) && !is_within(file, folder) &&
            fs::last_write_time(file, absent) >= began)
            throw std::invalid_argument{"every revision's build would write " + file.string() +
                                        "; have --build and --run use a relative path"};
    }
}

} // namespace runsheet::detail::analyzer
