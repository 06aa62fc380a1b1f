// What a benchmark, a user or another process may do to a run.
#include "subject.hpp"

#include <runsheet/posix/file.hpp>

#include <csignal>
#include <sys/file.h>

using namespace test;
namespace fs = std::filesystem;

namespace {

struct in_shell : workplace {
    /// `$0` is the subject.
    [[nodiscard]] finished shell(std::string const& script) const {
        return run({"sh", "-c", script, SUBJECT}, folder.path());
    }
};

} // namespace

TEST_CASE_FIXTURE(workplace, "a result that is too long is cut, and says what it lacks") {
    auto const done = quick("accidents", {"-k", "huge"});
    CHECK(done.status == 0);
    CHECK(done.out == containing("values of text"));
    CHECK(fs::file_size(results) < 10'000);
    CHECK(row("huge")["missing"]["text"].text == containing("64 MiB"));
    CHECK(row("huge")["metrics"]["total_time_s"].items.size() == 3);
}

TEST_CASE_FIXTURE(in_shell, "no byte of ours lands in a file that took a closed descriptor") {
    quick("accidents", {"-k", "closes"});
    CHECK(row("closes")["error"].text == containing("closed the pipe"));
    CHECK(read(folder / "own").empty());
    CHECK(shell("$0 accidents -k before --repeat 2 >&- 2>&-").status == 0);
    CHECK(read(folder / "output/.results.jsonl.lock").empty());
    CHECK(rows().size() == 2);
}

TEST_CASE_FIXTURE(in_shell, "output that cannot be written is an error, and costs no result") {
    auto const listed = shell("$0 steps --list >/dev/full");
    CHECK(listed.status == 2);
    CHECK(listed.err == containing("standard output"));
    static_cast<void>(shell("$0 steps --repeat 2 | true"));
    CHECK(rows().size() == 5);
}

TEST_CASE_FIXTURE(workplace, "a run stops if its folder is moved, and warns if its file is") {
    auto const stopped = quick("accidents", {"-k", "before|moves"}, {"MOVE=output"});
    CHECK(stopped.status == 2);
    CHECK(stopped.err == containing("deleted"));
    CHECK_FALSE(fs::exists(results));
    fs::remove_all(folder / "moved");
    CHECK(quick("accidents", {"-k", "before|moves"}, {"MOVE=output/results.jsonl"}).err ==
          containing("results.jsonl"));
}

TEST_CASE_FIXTURE(workplace, "a writer that was stopped with the lock costs nobody a result") {
    using runsheet::detail::create_file;
    auto const events = create_file(folder / "output/calls.jsonl", O_WRONLY);
    auto const sheet = create_file(results, O_WRONLY);
    REQUIRE(flock(events.get(), LOCK_EX) + flock(sheet.get(), LOCK_EX) == 0);
    CHECK(quick("basics", {"-k", "n=80"}).status == 0);
    CHECK(rows().size() == 1);
    CHECK(read_rows(folder / "output/calls.jsonl").size() == 7);
}

TEST_CASE("Ctrl-C while a body logs leaves no torn line and no partial file") {
    for (int run = 0; run < 25; ++run) {
        workplace const place;
        std::string const pages = place.folder / "output/pages.jsonl";
        program parent{workplace::quick_command("accidents", {"-k", "logs"}), place.folder.path()};
        REQUIRE(eventually([&] { return fs::exists(pages) && fs::file_size(pages) != 0; }));
        kill(parent.pid(), SIGINT);
        parent.wait();
        CHECK(read(pages).ends_with("}\n"));
        CHECK(
            runsheet::detail::matching_paths(place.folder / "output/artifacts/.partial-*").empty());
    }
}

TEST_CASE_FIXTURE(workplace, "a filter with repeats within repeats ends, on any id") {
    auto const listed = [&](std::string const& name, std::string const& pattern) {
        return quick("basics", {"--extra", name, "--list", "-k", pattern});
    };
    std::string const words = "decode_a_rather_long_name_of_many_words_in_a_row/size=1024";
    CHECK(listed(words, R"((\w+_?)+/size=2048)").err == containing("matches nothing"));
    CHECK(listed(words, R"((\w+_?)+/size=1024$)").out == "basics/" + words + '\n');
    std::string const long_name = std::string(4000, 'a') + 'z';
    CHECK(listed(long_name, "(a|b)*z").out == "basics/" + long_name + '\n');
    CHECK(listed("m=3/n=3", R"(m=(\d)/n=\1)").out == "basics/m=3/n=3\n");
    CHECK(listed(long_name, R"((a|b)*\1z)").err == containing("too costly"));
    CHECK(listed("x", "^basics/(?!count|talk|skip)|^count").status == 2);
}

TEST_CASE_FIXTURE(workplace, "a filter takes the escapes of ECMAScript, inside brackets too") {
    auto const matches = [&](std::string const& name, std::string const& pattern) {
        auto const done =
            quick("basics", {"--extra", name, "--list", "-k", "^basics/" + pattern + '$'});
        return done.out == "basics/" + name + '\n';
    };
    for (auto const& [name, pattern] : {std::pair{"size=12", R"(size=\d+)"},
                                        {"a-1]", R"(a[\w\-\]]+)"},
                                        {"v<int> x", R"(v\<\D+?\>\s\S)"},
                                        {"abab", "(?:ab){2}"},
                                        {"a.b^\\", R"(a\.b\^\\)"},
                                        {"é1", R"(é[[:digit:]])"},
                                        {"a+", R"(a\+?)"},
                                        {"a", R"(a\+?)"}})
        CHECK_MESSAGE(matches(name, pattern), std::string{pattern});
    CHECK(matches("a1]", R"(a[]\d]+)"));
    CHECK_FALSE(matches("a)", "a)"));
    CHECK_FALSE(matches("size=d", R"(size=\d+)"));
    CHECK_FALSE(matches("axb", R"(a\.b)"));
}
