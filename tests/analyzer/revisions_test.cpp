// `ab` on revisions, with the real git, Meson and CMake.
#include "repository.hpp"

#include <set>

using namespace test;

TEST_CASE_FIXTURE(repository,
                  "the work tree is judged as it is, and nothing of the user's changes") {
    commit("2", "second");
    save("time", {"5\n"});
    sh("git add time");
    save("time", {"3\n"});
    std::string const state = "find . -type f -printf '%p %T@ %s\\n' | sort";
    std::string const before = sh(state);
    // As in a hook of git's.
    CHECK(ratio({"ab", "main"}, {"GIT_DIR=" + folder / ".git",
                                 "GIT_INDEX_FILE=" + folder / ".git/index"}) == near(1.5));
    CHECK(ratio({"ab", "main~", "main"}) == near(2));
    CHECK(sh(state) == before);

    save("time", {"4\n"});
    CHECK(ratio({"ab", "main"}) == near(2));
    save("extra", {"8\n"});
    CHECK(ratio({"ab", "main", "--build",
                 "mkdir -p build; cp extra build/time || cp time build"}) == near(4));
    sh("rm time");
    CHECK(command({"ab", "main"}).status == 2);
}

TEST_CASE_FIXTURE(repository, "nothing is removed or built through a link") {
    scratch const elsewhere;
    for (std::string const name : {"data/in", "vendor/lib/x", "other/in"}) save(name, {"kept"});
    commit("1", "with folders");
    sh("mv data " + elsewhere.path() + " && ln -s " + elsewhere / "data" +
       " data && git rm -rq vendor && git init -q vendor/lib &&"
       "echo edit >vendor/lib/x && rm -r other && echo file >other && mkdir " +
       elsewhere / "build" + " && touch " + elsewhere / "build/CMakeCache.txt" + " && ln -s " +
       elsewhere / "build" + " build && : >.gitignore");
    for (std::string const time : {"2", "3"}) {
        save("time", {time});
        CHECK(ratio({"ab", "main"}) == near(std::stod(time)));
    }
    CHECK(read(elsewhere / "data/in") == "kept");
    CHECK(read(folder / "vendor/lib/x") == "edit\n");
    CHECK_FALSE(std::filesystem::exists(elsewhere / "build/time"));
}

TEST_CASE_FIXTURE(repository, "the two sides never share a program unawares") {
    save("time", {"2"});
    CHECK(ratio({"ab", "main"}, {"TIME_FILE=" + folder / "time"}) == near(2));
    std::string const shared = cache / "bench";
    auto const outside = command({"ab", "main", "--build", "cp bench " + shared, "--run", shared});
    CHECK(outside.status == 2);
    CHECK(outside.err == containing("relative path"));
    CHECK(command({"ab", "main", "--run", "~/bench"}, {"HOME=" + folder.path()}).err ==
          containing("your own tree"));

    if (shell("python3 -m venv --without-pip " + cache / "env").status != 0) return;
    sh("echo $PWD >$(echo " + cache / "env/lib/*/site-packages" + ")/mine.pth");
    CHECK(command({"ab", "main", "--run", cache / "env/bin/python bench.py"}).err ==
          containing("PYTHONPATH"));
}

TEST_CASE_FIXTURE(repository, "what a CMake project works out or changes is each revision's own") {
    auto const project = [&](std::string const& factor) {
        save("CMakeLists.txt",
             {"cmake_minimum_required(VERSION 3.16)\nproject(p C)\nset(N ", factor,
              " CACHE STRING n)\n", "set(ROOT ${CMAKE_SOURCE_DIR} CACHE PATH r)\n",
              "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin CACHE PATH b)\n",
              "add_executable(print ${ROOT}/print.c)\nadd_definitions(-DN=${N})\n"});
    };
    auto const source = [&](char const* factor) {
        save("print.c",
             {"#include <stdio.h>\nint main(void) { printf(\"%d\", N * ", factor, "); }\n"});
    };
    project("1");
    source("1");
    save(".gitignore", {"/build\n/bin\n"});
    commit("1", "with CMake");
    sh("cmake -B build && cmake --build build");
    project("3");
    source("2");
    CHECK(ratio({"ab", "main", "--build", "cmake --build build && bin/print >build/time"}) ==
          near(6));
    CHECK(sh("bin/print") == "1");

    auto const by_default = [&](char const* type) {
        save("CMakeLists.txt",
             {"cmake_minimum_required(VERSION 3.16)\nproject(p C)\nif(NOT CMAKE_BUILD_TYPE)\n",
              "set(CMAKE_BUILD_TYPE ", type, " CACHE STRING t FORCE)\nendif()\n",
              "add_executable(print print.c)\n",
              "add_compile_definitions(N=$<IF:$<CONFIG:Debug>,5,1>)\n"});
    };
    by_default("Release");
    commit("1", "with a default");
    sh("rm -r build && cmake -B build");
    by_default("Debug");
    strings const words{"ab", "main", "--build", "cmake --build build && build/print >build/time"};
    CHECK(ratio(words) == near(5));
    sh("rm -r build");
    CHECK(ratio(words) == near(5));
}

TEST_CASE_FIXTURE(repository, "builds are kept, up to a bound") {
    auto const folders = [&] {
        auto const all = lines_of(read(cache / "built"));
        return std::set(all.begin(), all.end()).size();
    };
    commit("2", "second");
    std::string const counting =
        "echo >>builds; mkdir -p build; echo $(($(wc -l <builds) * $(cat time))) >build/time";
    CHECK(command({"ab", "main~", "main", "--build", counting})["s/a"]["old"].number() == near(1));
    CHECK(command({"ab", "main~", "main", "--build", counting})["s/a"]["old"].number() == near(2));
    // Two sides with the same files are each built, too.
    for (int const builds : {1, 2})
        CHECK(command({"ab", "main", "--build", counting + ';'})["s/a"]["old"].number() ==
              near(2 * builds));
    for (int time = 3; time < 13; ++time) {
        commit(std::to_string(time), "more");
        CHECK(ratio({"ab", "main~", "main"}) == near(time / (time - 1.0)));
    }
    CHECK(folders() == 8);
}

TEST_CASE_FIXTURE(repository, "a failed build shows its output, and mistakes are named") {
    commit("", "broken");
    auto const said = command({"ab", "main~"});
    CHECK(said.status == 2);
    CHECK(said.err == containing("checking"));
    CHECK(command({"ab", "absent"}).err == containing("absent is no revision"));
    CHECK(command({"ab", "main~", "main~", "--run", "./none"}).err == containing("./none"));
    // Both sides would be the user's own build.
    for (strings const& flags :
         {strings{"--run", folder / "bench"}, {"--build", "ninja -C /tmp/build"}})
        CHECK(command({"ab", "main~", "main~", flags[0], flags[1]}).status == 2);
    CHECK(refusal({"ab", "main"}) == containing("--run"));
}

TEST_CASE_FIXTURE(repository, "a submodule is at each revision's commit, or as it was edited") {
    scratch const other;
    sh("cd " + other.path() +
       " && git init -q . && for time in 2 3; do echo $time >time; git add time;"
       "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm $time; "
       "done");
    sh("git -c protocol.file.allow=always submodule -q add " + other.path() +
       " lib && git -C lib checkout -q HEAD~");
    commit("1", "with the library");
    sh("git -C lib checkout -q - && rm -rf " + other / ".git");
    commit("1", "newer library");
    CHECK(ratio({"ab", "main~", "main"}, {"TIME_FILE=lib/time"}) == near(1.5));
    save("lib/time", {"6\n"});
    CHECK(ratio({"ab", "main"}, {"TIME_FILE=lib/time"}) == near(2));
}

namespace {

/// Prints the product of the option, the subproject's number and the project's own.
std::string printer(int factor) {
    return "#include <stdio.h>\nint main(void) { printf(\"%d\", OPTION * SUB * " +
           std::to_string(factor) + "); }\n";
}

} // namespace

TEST_CASE_FIXTURE(repository, "a Meson folder is set up as the user's is, with its subprojects") {
    auto const project = [&](std::string const& defaults) {
        save("meson.build",
             {"project('p', 'c'", defaults, ")\n",
              "executable('print', 'print.c', c_args: ['-DOPTION=' + get_option('n'),",
              "'-DSUB=' + subproject('s').get_variable('n')])\n"});
    };
    project("");
    save("meson_options.txt", {"option('n', type: 'string', value: '1')\n"});
    save("subprojects/s.wrap", {"[wrap-git]\nurl = file:///nowhere\nrevision = x\n"});
    save("subprojects/s/meson.build", {"project('s')\nn = '5'\n"});
    save(".gitignore", {"/subprojects/s/\n"});
    save("print.c", {printer(1)});
    commit("1", "with Meson");
    strings const words{"ab", "main", "--build",
                        "meson compile -C build && build/print >build/time"};
    save("print.c", {printer(2)});
    CHECK(command(words)["s/a"]["new"].number() == near(10));

    sh("meson setup build -Dn=3");
    for (int const factor : {2, 4, 1}) {
        save("print.c", {printer(factor)});
        auto const said = command(words);
        CHECK(said["s/a"]["old"].number() == near(15));
        CHECK(said["s/a"]["new"].number() == near(15 * factor));
    }
    CHECK(sh("cat " + cache / "runsheet/builds/*/tree/build/compile_commands.json") ==
          containing("-falign-functions=64"));

    // Meson applies a project's defaults only to a new folder.
    project(", default_options: 'b_ndebug=true'");
    save("print.c", {"#ifdef NDEBUG\n", printer(7), "#else\n", printer(1), "#endif\n"});
    CHECK(ratio(words) == near(7));
}

TEST_CASE_FIXTURE(repository, "any other build aligns its functions too") {
    save("print.c", {"#include <stdio.h>\nvoid one(void) {}\nvoid two(void) {}\n",
                     "int main(void) { printf(\"%d\", (int)((char*)two - (char*)one)); }\n"});
    commit("1", "with a compiler");
    CHECK(command({"ab", "main", "--build",
                   "mkdir -p build && cc print.c && ./a.out >build/time"})["s/a"]["old"]
              .number() == near(64));
}

TEST_CASE_FIXTURE(repository, "a CMake folder is set up as the user's is, even if git sees it") {
    save("CMakeLists.txt",
         {"cmake_minimum_required(VERSION 3.16)\nproject(p C)\nset(N 1 CACHE STRING n)\n",
          "add_executable(print print.c)\nadd_definitions(-DOPTION=${N} -DSUB=1)\n"});
    save("print.c", {printer(1)});
    save(".gitignore", {});
    commit("1", "with CMake");
    sh("cmake -B build -DN=3 && cmake --build build");
    for (int const factor : {2, 4}) {
        save("print.c", {printer(factor)});
        auto const said =
            command({"ab", "main", "--build", "cmake --build build && build/print >build/time"});
        CHECK(said["s/a"]["old"].number() == near(3));
        CHECK(said["s/a"]["new"].number() == near(3 * factor));
    }
    CHECK(sh("build/print") == "3");
}
