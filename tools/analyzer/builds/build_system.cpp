#include "builds/build_system.hpp"
#include "builds/own_paths.hpp"

#include "input/json_parser.hpp"

#include "model/names.hpp"
#include <runsheet/format/lists.hpp>
#include <runsheet/format/sha256.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// The alignment keeps a change in one function from shifting the others within their cache lines.
/// The rest changes no code, and lets Valgrind and addr2line name inlined functions.
constexpr char const* compiler_flags = " -falign-functions=64 -gdwarf-4 -g1";

bool has_file(path const& folder, char const* name) {
    return std::filesystem::exists(folder / name);
}

std::string options_of_project(path const& folder) {
    return system_file(folder / "meson_options.txt") + system_file(folder / "meson.options");
}

/// The names that follow `option(` or `set(` in CMake's code.
std::set<std::string> names_set_in(std::string code) {
    std::ranges::replace_if(
        code, [](char c) { return c == '(' || c == ')' || c == '+' || c == '-'; }, ' ');
    auto const words = words_of(code);
    std::set<std::string> names;
    for (std::size_t at = 1; at < words.size(); ++at) {
        std::string const command = lower_case(words[at - 1]);
        if (command == "set" || command.ends_with("option")) names.insert(words[at]);
    }
    return names;
}

} // namespace

build_system::build_system(repository const& source, std::string const& command,
                           revision const& oldest, revision const& newest)
    : source_{&source}, project_{source.prefix} {
    std::string plain = command;
    std::ranges::replace_if(
        plain, [](char c) { return c == '"' || c == '\'' || c == ';' || c == '&'; }, ' ');
    find_folder(words_of(plain));
    if (!is_known()) return;
    if (!sets_itself_up_)
        kind_ == kind_of::meson ? read_meson_folder() : read_cmake_folder(oldest, newest);
    choose_compiler("CC", "cc");
    choose_compiler("CXX", "c++");
}

void build_system::find_folder(std::vector<std::string> const& words) {
    auto const has = [&](char const* word) { return std::ranges::count(words, word) != 0; };
    path given;
    for (std::size_t at = 1; at < words.size(); ++at) {
        bool const names_it = words[at - 1] == "-C" || words[at - 1] == "--build";
        if (names_it && words[at].starts_with('-')) return;
        if (names_it || words[at - 1] == "cd") given /= words[at];
        if (names_it) {
            project_ =
                (project_ / given.string().substr(0, given.string().size() - words[at].size()))
                    .lexically_normal();
            break;
        }
    }
    if (given.empty()) return;
    path const named = (source_->prefix / given / "").lexically_normal().parent_path();
    path const own = source_->top / named, here = source_->top / project_;
    if (named.is_absolute() || named.string().starts_with("../..") ||
        given.string().starts_with('~'))
        throw std::invalid_argument{"every revision would build in " + given.string() +
                                    "; name a folder in the repository, by a relative path"};
    if (has_file(own, "meson-private") || has("meson") ||
        (has("ninja") && !has("cmake") && !has_file(own, "CMakeCache.txt") &&
         has_file(here, "meson.build"))) {
        kind_ = kind_of::meson;
    } else if (has_file(own, "CMakeCache.txt") || has("cmake")) {
        kind_ = kind_of::cmake;
    }
    // A build among the sources cannot be kept apart from them.
    if (named.empty() || named == "." || has_file(own, "CMakeLists.txt") ||
        has_file(own, "meson.build"))
        kind_ = kind_of::other;
    if (!is_known()) return;
    folder_ = named;
    sets_itself_up_ =
        has("setup") || std::ranges::count(words, "cmake") > std::ranges::count(words, "--build");
}

void build_system::read_meson_folder() {
    path const own = source_->top / folder_;
    for (auto const& line : split_at('\n', system_file(own / "meson-private/cmd_line.txt"))) {
        auto const gap = line.find(" = ");
        if (gap == std::string::npos) continue;
        std::string const name = line.substr(0, gap), value = line.substr(gap + 3);
        if (name != "cross_file" && name != "native_file") {
            options_.push_back(concat({"-D", name, "=", value}));
            continue;
        }
        // A list, as Python prints one.
        auto const parts = split_at('\'', value);
        for (std::size_t at = 1; at < parts.size(); at += 2)
            options_.push_back((name == "cross_file" ? "--cross-file=" : "--native-file=") +
                               parts[at]);
    }
    json_parser parser;
    auto const read = [&](char const* name) {
        return parser.parse(system_file(own / "meson-info" / name));
    };
    if (auto const about = read("meson-info.json")) {
        project_ = path{(*about)["directories"]["source"].text()}.lexically_relative(source_->top);
    } else if (system_file(source_->top / project_ / "meson.build").find("buildtype") ==
               std::string::npos) {
        options_.emplace_back("-Dbuildtype=release");
    }
    // What the environment gave that folder is in neither file above.
    if (auto const compilers = read("intro-compilers.json")) {
        for (auto const& [language, variable] : {std::pair{"c", "CC="}, {"cpp", "CXX="}}) {
            std::vector<std::string> words;
            (*compilers)["host"][language]["exelist"].each_item(
                [&](json_node word) { words.push_back(word.text()); });
            if (!words.empty()) variables_.push_back(variable + joined(words, " "));
        }
    }
    // Flags that the project gives as defaults are each revision's own.
    std::string const description = system_file(source_->top / project_ / "meson.build");
    if (auto const all = read("intro-buildoptions.json")) {
        all->each_item([&](json_node option) {
            std::string const name = option["name"].text();
            if (option["section"].text() != "compiler" || option["machine"].text() != "host" ||
                !name.ends_with("_args") || description.find(name + '=') != std::string::npos ||
                name.find(':') != std::string::npos)
                return;
            std::vector<std::string> flags;
            option["value"].each_item([&](json_node flag) { flags.push_back(flag.text()); });
            if (!flags.empty()) options_.push_back("-D" + name + '=' + json_of(flags));
        });
    }
}

/// A cache does not say which of its values the user chose. So a revision keeps its own where the
/// change touches an option, and where the project works out a path in its tree.
void build_system::read_cmake_folder(revision const& oldest, revision const& newest) {
    path const own = source_->top / folder_;
    std::vector<std::string> diff{"diff-index", "-p", "-U0", oldest.commit};
    if (!newest.is_work_tree) diff = {"diff-tree", "-r", "-p", "-U0", oldest.commit, newest.commit};
    diff.insert(diff.end(), {"--", "*CMakeLists.txt", "*.cmake"});
    std::string changed, all;
    for (auto const& line : split_at('\n', git(source_->top, diff))) {
        bool const declares = line.find("CACHE") != std::string::npos ||
                              lower_case(line).find("option") != std::string::npos;
        if (declares && (line.starts_with('+') || line.starts_with('-'))) changed += line + '\n';
    }
    for (auto const& file :
         split_at('\0', git(source_->top, {"ls-files", "-z", "--", "*CMakeLists.txt", "*.cmake"})))
        all += system_file(source_->top / file) + '\n';
    auto const touched = names_set_in(changed), declared = names_set_in(all);
    if (!has_file(own, "CMakeCache.txt") && !declared.contains("CMAKE_BUILD_TYPE"))
        options_.emplace_back("-DCMAKE_BUILD_TYPE=Release");
    auto const is_revisions_own = [&](std::string const& name, std::string const& value) {
        return touched.contains(name) ||
               (declared.contains(name) && value.find(source_->top.string()) != std::string::npos);
    };

    for (auto const& line : split_at('\n', system_file(own / "CMakeCache.txt"))) {
        auto const gap = line.find('=');
        if (gap == std::string::npos || line.starts_with("//") || line.starts_with('#')) continue;
        std::string const name = line.substr(0, gap), value = line.substr(gap + 1);
        if (name == "CMAKE_GENERATOR:INTERNAL") {
            options_.push_back("-G" + value);
        } else if (name == "CMAKE_HOME_DIRECTORY:INTERNAL") {
            project_ = path{value}.lexically_relative(source_->top);
        } else if (name.starts_with("CMAKE_C_COMPILER:") ||
                   name.starts_with("CMAKE_CXX_COMPILER:")) {
            variables_.push_back((name.starts_with("CMAKE_C_") ? "CC=" : "CXX=") + value);
        } else if (!name.ends_with(":INTERNAL") && !name.ends_with(":STATIC") &&
                   name.find("_COMPILER_ARG1") == std::string::npos &&
                   value.find(own.string()) == std::string::npos &&
                   !is_revisions_own(name.substr(0, name.find(':')), value)) {
            options_.push_back("-D" + line);
        }
    }
}

/// Flags that come with the compiler's name replace none of the project's, as CXXFLAGS can.
void build_system::choose_compiler(char const* variable, char const* usual) {
    std::string const start = concat({variable, "="});
    auto const known = std::ranges::find_if(
        variables_, [&](std::string const& entry) { return entry.starts_with(start); });
    if (known != variables_.end()) {
        *known += compiler_flags;
        return;
    }
    std::string const given = environment(variable);
    variables_.push_back(concat({start, given.empty() ? usual : given, compiler_flags}));
}

std::vector<std::string> build_system::set_up_in(path const& top) const {
    if (!is_known() || sets_itself_up_ || has_file(top / folder_, "build.ninja") ||
        has_file(top / folder_, "Makefile"))
        return {};
    std::vector<std::string> words{"cmake", "-B", top / folder_, "-S", top / project_};
    if (kind_ == kind_of::meson) words = {"meson", "setup", top / folder_, top / project_};
    std::string const theirs = options_of_project(source_->top / project_);
    std::string const ours = options_of_project(top / project_);

    for (auto const& option : options_) {
        // Meson refuses an option that this revision's project does not have.
        std::string const quoted = '\'' + option.substr(2, option.find('=') - 2) + '\'';
        if (theirs.find(quoted) != std::string::npos && ours.find(quoted) == std::string::npos)
            continue;
        bool const is_output =
            option.substr(0, option.find('=')).find("OUTPUT") != std::string::npos;
        words.push_back(moved_paths(option, source_->top, top,
                                    is_output ? moving::everything : moving::what_is_there));
    }
    return words;
}

std::vector<std::string> build_system::variables_in(path const& own) const {
    if (is_known()) return variables_;
    // A script for each compiler's name comes first on the path.
    path const scripts = own / "compilers";
    for (char const* const name : {"cc", "c++", "gcc", "g++", "clang", "clang++"}) {
        if (has_file(scripts, name) || find_program(name).empty()) continue;
        write_file(scripts / name, concat({"#!/bin/sh\nPATH=$RUNSHEET_PATH exec ", name,
                                           compiler_flags, " \"$@\"\n"}));
        std::filesystem::permissions(scripts / name, std::filesystem::perms::owner_all);
    }
    std::string const rest =
        moved_paths(environment("PATH"), source_->top, own / "tree", moving::what_is_there);
    return {"RUNSHEET_PATH=" + rest, "PATH=" + scripts.string() + ':' + rest};
}

void build_system::look_again_in(path const& top) const {
    std::error_code absent;
    std::filesystem::last_write_time(
        top / project_ / (kind_ == kind_of::meson ? "meson.build" : "CMakeLists.txt"),
        std::filesystem::file_time_type::clock::now(), absent);
}

bool build_system::is_debug_in(path const& top) const {
    if (kind_ == kind_of::meson)
        return system_file(top / folder_ / "compile_commands.json").find(" -O0 ") !=
               std::string::npos;
    auto const lines = split_at('\n', system_file(top / folder_ / "CMakeCache.txt"));
    return is_known() && std::ranges::count(lines, "CMAKE_BUILD_TYPE:STRING=Debug") != 0;
}

std::string build_system::settings() const {
    return joined(options_, "\n") + joined(variables_, "\n");
}

std::string build_system::descriptions_in(path const& top) {
    sha256 digest;
    for (auto const& file :
         split_at('\0', git(top, {"ls-files", "-z", "--cached", "--others", "--exclude-standard",
                                  "--", "*meson.build", "*meson_options.txt", "*meson.options",
                                  "*.wrap", "*CMakeLists.txt", "*.cmake", "*CMakePresets.json"})))
        digest.add(file).add(system_file(top / file));
    for (auto const& entry : split_at('\0', git(top, {"ls-files", "-z", "--stage"}))) {
        if (entry.starts_with("160000 ")) digest.add(entry); // A submodule.
    }
    return digest.short_hex();
}

} // namespace runsheet::detail::analyzer
