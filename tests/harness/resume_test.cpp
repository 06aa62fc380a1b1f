#include "subject.hpp"

#include <csignal>
#include <fstream>

using namespace test;
namespace fs = std::filesystem;

namespace {

struct resuming : workplace {
    /// Leaves steps a and b done.
    void interrupt(strings const& words = quick_command("steps"),
                   strings const& environment = {}) const {
        write(folder / "kill-parent-c", "");
        REQUIRE(run(words, folder.path(), environment).status == 128 + SIGKILL);
        fs::remove(folder / "started");
    }

    /// The steps that ran since this was last asked.
    [[nodiscard]] std::string started() const {
        auto const steps = read(folder / "started");
        fs::remove(folder / "started");
        return steps;
    }

    static void touch(std::string const& path) {
        fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds{1});
    }
};

} // namespace

TEST_CASE_FIXTURE(
    resuming, "an unfinished run goes on and says so; a finished one is left beside a new one") {
    interrupt();
    auto const dry = quick("steps", {"--dry-run"});
    CHECK(lines_of(dry.out) == strings{"steps/step/n=c", "steps/step/n=d", "steps/step/n=e"});
    auto const resumed = quick("steps", {"--progress-bar", "--subprocess-timeout", "99"});
    CHECK(resumed.err ==
          containing("resuming run " + rows().at(0)["run"].text + ": 2 of 5 experiments are done"));
    CHECK(resumed.out == containing("5 ok (2 done earlier"));
    CHECK(started() == "cde");
    CHECK(runs() == 1);

    auto const before = read(results);
    CHECK(quick("steps").err == "");
    CHECK(started() == "abcde");
    CHECK(runs() == 2);
    CHECK(read(results).starts_with(before));
}

TEST_CASE_FIXTURE(resuming, "a dry run creates nothing") {
    CHECK(lines_of(quick("steps", {"--dry-run"}).out).size() == 5);
    CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(resuming, "other options start a new run, and leave the old one to be resumed") {
    interrupt();
    for (strings const& flags : std::vector<strings>{{"--repeat", "4"},
                                                     {"--iterations-per-run", "1"},
                                                     {"--label", "commit=b"},
                                                     {"--profile-resources"},
                                                     {"--in-process"}}) {
        CAPTURE(flags[0]);
        quick("steps", flags);
        CHECK(started() == "abcde");
    }
    quick("steps");
    CHECK(started() == "cde");
}

TEST_CASE_FIXTURE(resuming, "--no-resume starts a new run and deletes nothing") {
    interrupt();
    quick("steps", {"--no-resume"});
    CHECK(started() == "abcde");
    CHECK(rows().size() == 7);
    CHECK(runs() == 2);
}

TEST_CASE_FIXTURE(resuming, "a rebuilt program or library starts a new run") {
    auto words = quick_command("steps");
    words[0] = folder / "subject";
    fs::copy_file(SUBJECT, words[0]);
    fs::copy_file(FULL_DISK, folder / "library.so");
    strings const environment{"LD_LIBRARY_PATH=" + fs::path{MACHINE}.parent_path().string(),
                              "LD_PRELOAD=" + folder / "library.so"};
    for (std::string const changed : {"", "subject", "library.so"}) {
        interrupt(words, environment);
        if (!changed.empty()) touch(folder / changed);
        run(words, folder.path(), environment);
        CHECK(started() == (changed.empty() ? "cde" : "abcde"));
    }
}

TEST_CASE_FIXTURE(resuming, "a declared input starts a new run when its contents change") {
    write(folder / "input/deep/data", "one");
    interrupt();
    touch(folder / "input/deep/data");
    quick("steps");
    CHECK(started() == "cde");

    interrupt();
    write(folder / "input/deep/data", "two");
    quick("steps");
    CHECK(started() == "abcde");

    interrupt(quick_command("steps"), {"SERVER=7.0"});
    quick("steps", {}, {"SERVER=7.2"});
    CHECK(started() == "abcde");
}

TEST_CASE_FIXTURE(resuming, "an input that changes during a run stops it") {
    write(folder / "input/old", "one");
    write(folder / "change-input-b", "");
    auto const done = quick("steps");
    CHECK(done.status == 2);
    CHECK(done.err == containing("input/new"));
    CHECK(started() == "ab");
    CHECK(column("id") == strings{"steps/step/n=a"});
}

TEST_CASE_FIXTURE(resuming, "a failure counts as done, unless it is retried") {
    write(folder / "fail-a", "");
    interrupt();
    auto const resumed = quick("steps");
    CHECK(started() == "cde");
    CHECK(resumed.status == 1);
    CHECK(resumed.out == containing("error: steps/step/n=a"));

    CHECK(quick("steps", {"--retry-failed"}).status == 0);
    CHECK(started() == "a");
    CHECK(column("status") == strings{"error", "ok", "ok", "ok", "ok", "ok"});
    CHECK(row("n=a")["attempt"].number() > rows().at(0)["attempt"].number());
    CHECK(runs() == 1);
}

TEST_CASE_FIXTURE(resuming, "a torn last line is warned of, run again, and never glued to") {
    write(folder / "kill-parent-d", "");
    quick("steps");
    auto const whole = read(results);
    auto const third = whole.rfind('\n', whole.size() - 2) + 1;
    for (std::string const& fragment :
         {std::string{R"({"name":"c","met)"}, whole.substr(third, whole.size() - third - 2),
          whole.substr(third, 120)}) {
        write(results, whole.substr(0, third) + fragment);
        write(folder / "kill-parent-e", "");
        (void)started();
        CHECK(quick("steps").err == containing("warning: ignoring 1 damaged or foreign line in "
                                               "output/results.jsonl, the last at line 3"));
        CHECK(started() == "cde");
        CHECK(quick("steps").status == 0);
        CHECK(started() == "e");

        auto const lines = lines_of(read(results));
        REQUIRE(lines.size() == 6);
        CHECK(lines[2] == fragment);
        CHECK(json::parse(lines[3])["id"].text == "steps/step/n=c");
    }
}

TEST_CASE_FIXTURE(resuming, "a line that is damaged in the middle is run again") {
    interrupt();
    auto const whole = read(results);
    for (std::string const& damage : {std::string(200, '\0'), std::string{"}"}}) {
        write(results,
              std::string{whole}.replace(whole.find("\"metrics\""), damage.size(), damage));
        CHECK(quick("steps").err == containing("1 damaged"));
        CHECK(started() == "acde");
        CHECK(json::parse(lines_of(read(results)).back())["replaces_damaged"].text == "true");
    }
}

TEST_CASE_FIXTURE(resuming, "a run whose lines have all been edited is left as it is") {
    interrupt();
    std::string edited;
    for (auto line : lines_of(read(results)))
        edited += line.insert(line.find("\"host\""), " ") + '\n';
    write(results, edited);
    quick("steps");
    auto const lines = lines_of(read(results));
    CHECK(started() == "abcde");
    CHECK(json::parse(lines.front())["run"].text != json::parse(lines.back())["run"].text);
}

TEST_CASE_FIXTURE(resuming, "a file as people save it resumes like a clean one") {
    interrupt();
    auto const lines = lines_of(read(results));
    for (std::string const& saved :
         {lines[0] + '\n' + lines[1], "\xEF\xBB\xBF" + lines[0] + "\r\n\r\n" + lines[1] + " \r\n",
          lines[0] + lines[1]}) {
        write(results, saved);
        CHECK(quick("steps").err != containing("warning"));
        CHECK(started() == "cde");
        CHECK(json::parse(lines_of(read(results).substr(saved.size())).back())["id"].text ==
              "steps/step/n=e");
    }
    write(results, std::string_view{"\xFF\xFE{\0", 4});
    CHECK(quick("steps").err == containing("it is UTF-16"));
    CHECK(read(results).size() == 4);
}

TEST_CASE_FIXTURE(resuming,
                  "a named run resumes, ends, and takes no result from another fingerprint") {
    strings const named{"--run-id", "night-1"};
    interrupt(quick_command("steps", named));
    quick("steps", named);
    CHECK(started() == "cde");
    CHECK(quick("steps", named).err == containing("5 of 5"));
    CHECK(quick("steps", {"--run-id", "night-1", "--repeat", "9"}).err ==
          containing("another build"));
    CHECK(quick("steps", {"--run-id", "night-1", "--no-resume"}).err == containing("--run-id"));
    CHECK(column("run") == strings(5, "night-1"));
}

TEST_CASE_FIXTURE(resuming,
                  "an argument that the program keeps for itself is part of the fingerprint") {
    auto const with_own = [](std::string const& value) {
        auto words = quick_command("steps");
        words.insert(words.begin() + 1, {"--own", value});
        return words;
    };
    interrupt(with_own("2"));
    run(with_own("3"), folder.path());
    CHECK(started() == "abcde");
    run(with_own("2"), folder.path());
    CHECK(started() == "cde");
}

TEST_CASE_FIXTURE(resuming, "--retry-failed says when it starts a new run instead") {
    CHECK(quick("steps", {"--retry-failed"}).err == containing("no earlier run"));
    CHECK(quick("steps", {"--retry-failed"}).err == containing("nothing to retry"));
}
