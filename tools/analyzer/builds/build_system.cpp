#include "builds/build_system.hpp"

#include "input/json_parser.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/format/sha256.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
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

} // namespace

build_system::build_system(repository const& source, std::string const& command)
    : source_{&source}, project_{source.prefix} {
    std::string plain = command;
    std::ranges::replace_if(
        plain, [](char c) { return c == '"' || c == '\'' || c == ';' || c == '&'; }, ' ');
    find_folder(words_of(plain));
    if (!is_known()) return;
    if (!sets_itself_up_) kind_ == kind_of::meson ? read_meson_folder() : read_cmake_folder();
    choose_compiler("CC", "cc");
    choose_compiler("CXX", "c++");
}

void build_system::find_folder(std::vector<std::string> const& words) {
    auto const has = [&](char const* word) { return std::ranges::count(words, word) != 0; };
    auto const mark = std::ranges::find_if(
        words, [](auto const& word) { return word == "-C" || word == "--build" || word == "cd"; });
    if (words.end() - mark < 2 || mark[1].starts_with('-')) return;
    path const named = (source_->prefix / mark[1] / "").lexically_normal().parent_path();
    path const own = source_->top / named, here = source_->top / source_->prefix;
    if (named.is_absolute() || named.string().starts_with("../..") || mark[1].starts_with('~'))
        throw std::invalid_argument{"every revision would build in " + mark[1] +
                                    "; name a folder in the repository, by a relative path"};
    if (has_file(own, "meson-private") || has("meson") ||
        (has("ninja") && !has("cmake") && !has_file(own, "CMakeCache.txt") &&
         has_file(here, "meson.build"))) {
        kind_ = kind_of::meson;
    } else if (has_file(own, "CMakeCache.txt") || has("cmake")) {
        kind_ = kind_of::cmake;
    }
    // A build among the sources cannot be kept apart from them.
    if (named.empty() || named == "." || has_file(own, "CMakeLists.txt")) kind_ = kind_of::other;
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
    if (auto const all = read("intro-buildoptions.json")) {
        all->each_item([&](json_node option) {
            std::string const name = option["name"].text();
            if (option["section"].text() != "compiler" || option["machine"].text() != "host" ||
                !name.ends_with("_args") || name.find(':') != std::string::npos)
                return;
            std::vector<std::string> flags;
            option["value"].each_item([&](json_node flag) { flags.push_back(flag.text()); });
            if (!flags.empty()) options_.push_back("-D" + name + '=' + json_of(flags));
        });
    }
}

void build_system::read_cmake_folder() {
    path const own = source_->top / folder_;
    if (!has_file(own, "CMakeCache.txt")) options_.emplace_back("-DCMAKE_BUILD_TYPE=Release");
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
                   value.find(own.string()) == std::string::npos) {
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
    std::string const home = source_->top.string() + '/';
    for (auto option : options_) {
        // Meson refuses an option that this revision's project does not have.
        std::string const quoted = '\'' + option.substr(2, option.find('=') - 2) + '\'';
        if (theirs.find(quoted) != std::string::npos && ours.find(quoted) == std::string::npos)
            continue;
        // A path to what git ignores, such as an installed library, stays the user's.
        for (auto at = option.find(home); at != std::string::npos; at = option.find(home, at + 1)) {
            auto const start = at + home.size();
            if (std::filesystem::exists(
                    top / option.substr(start, option.find_first_of(" ;\"", start) - start)))
                option.replace(at, home.size() - 1, top.string());
        }
        words.push_back(std::move(option));
    }
    return words;
}

std::vector<std::string> build_system::variables_in(path const& own) const {
    if (is_known()) return variables_;
    // A script for each compiler's name comes first on the path.
    path const scripts = own / "compilers";
    for (char const* const name : {"cc", "c++", "gcc", "g++", "clang", "clang++"}) {
        if (has_file(scripts, name) || find_program(name).empty()) continue;
        write_all(
            create_file(scripts / name, O_WRONLY).get(),
            concat({"#!/bin/sh\nPATH=$RUNSHEET_PATH exec ", name, compiler_flags, " \"$@\"\n"}),
            name);
        std::filesystem::permissions(scripts / name, std::filesystem::perms::owner_all);
    }
    return {"RUNSHEET_PATH=" + environment("PATH"),
            "PATH=" + scripts.string() + ':' + environment("PATH")};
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
    return digest.short_hex();
}

} // namespace runsheet::detail::analyzer
