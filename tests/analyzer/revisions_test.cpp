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
