// Axes of every sort, one benchmark's own settings, and the rows that are printed.
#include "subject.hpp"

#include <runsheet/suite/definition.hpp>

#include <csignal>
#include <sstream>

using namespace test;

namespace {

struct with_settings : workplace {
    /// The ids of one benchmark, from its first axis on.
    [[nodiscard]] strings ids(std::string const& name, strings flags = {}) const {
        flags.insert(flags.end(), {"--list", "-k", name});
        auto const done = quick("settings", flags);
        auto lines = lines_of(done.status == 0 ? done.out : done.err);
        for (auto& id : lines) {
            if (done.status == 0) id.erase(0, ("settings/" + name + '/').size());
        }
        return lines;
    }
};

} // namespace

TEST_CASE_FIXTURE(with_settings, "several axes of types have short names") {
    CHECK(ids("typed") == strings{"key=int8/value=f32", "key=int8/value=pair",
                                  "key=uint64/value=f32", "key=uint64/value=pair"});
    quick("settings", {"-k", "typed", "--axis", "value=pair"});
    CHECK(row("int8/value=pair")["context"]["labels"]["size"].text == "9");
    CHECK(row("uint64/value=pair")["context"]["labels"]["size"].text == "16");
}

TEST_CASE_FIXTURE(with_settings,
                  "listed combinations are narrowed by one axis, and replaced by all") {
    CHECK(ids("listed").size() == 6);
    CHECK(ids("tuples") == strings{"m=1/k=0.5", "m=3/k=4"});
    CHECK(ids("listed", {"--axis", "rows=2", "--axis", "on=true"}) ==
          strings{"rows=2/fill=one/on=true", "rows=2/fill=two/on=true"});
    CHECK(ids("tuples", {"--axis", "m=7,8", "--axis", "k=9"}) == strings{"m=7/k=9", "m=8/k=9"});
    CHECK(ids("tuples", {"--axis", "m=7"}).at(0) == containing("no combination has 7"));
    CHECK(ids("wait", {"--axis", "m=7"}).size() == 2);
}

TEST_CASE("an axis takes the type that is named, whatever the list holds") {
    using namespace std::chrono_literals;
    runsheet::suite all{"s"};
    all.add("b", [](runsheet::state&) {})
        .axis<std::chrono::microseconds>("delay", {1ms, 2ms})
        .axis<float>("share", {1.0F / 3, 0.5});
    auto const& axes = runsheet::detail::definition_of(all).benchmarks.front().axes;
    CHECK(axes.at(0).values.size() == 2);
    CHECK(runsheet::detail::cell_text(axes.at(1).values.at(0).typed) == "0.33333334");
}

TEST_CASE_FIXTURE(with_settings, "ranges are the same in code and in --axis") {
    auto const declared = ids("ranges");
    REQUIRE(declared.size() == 9);
    CHECK(declared[2] == "size=8/p=0.3");
    CHECK(declared[8] == "size=100/p=0.3");
    CHECK(ids("ranges", {"--axis", "size=8..100x8", "--axis", "p=0.1..0.3+0.1"}) == declared);
    CHECK(ids("ranges", {"--axis", "size=1..2,1000000..4000000x2", "--axis", "p=1"}) ==
          strings{"size=1/p=1", "size=2/p=1", "size=1000000/p=1", "size=2000000/p=1",
                  "size=4000000/p=1"});
    CHECK(ids("ranges", {"--axis", "size=8..2x2"}).at(0) == containing("--axis size"));
    CHECK(ids("ranges", {"--axis", "size=0..4x4", "--axis", "p=1"}) ==
          strings{"size=0/p=1", "size=1/p=1", "size=4/p=1"});
    CHECK(ids("ranges", {"--axis", "size=1..9999999"}).at(0) ==
          containing("over 1,000,000 values"));
    CHECK(ids("listed", {"--axis", "fill=a..b", "--axis", "rows=1"}).at(0) ==
          "rows=1/fill=a..b/on=true");
}

TEST_CASE_FIXTURE(with_settings, "a duration is spelt with its unit, and stored in seconds") {
    CHECK(ids("wait") == strings{"delay=1500us", "delay=2s"});
    CHECK(ids("wait", {"--axis", "delay=0.5ms..2msx2,1s..2s+1s"}) ==
          strings{"delay=500us", "delay=1ms", "delay=2ms", "delay=1s", "delay=2s"});
    CHECK(ids("wait", {"--axis", "delay=2.5µs"}) == strings{"delay=2500ns"});
    CHECK(ids("wait", {"--axis", "delay=5"}).at(0) == containing("such as 10ms"));
    quick("settings", {"-k", "wait"});
    CHECK(row("1500us")["axes"]["delay"].text == "0.0015");
    CHECK(row("1500us")["first_call"]["device_time_s"].text == "0.0015");
}

TEST_CASE_FIXTURE(workplace, "a benchmark's own settings hold unless a flag is given") {
    run(command("settings", {"-k", "fixed|late"}), folder.path());
    CHECK(row("fixed")["iterations"].text == "7");
    CHECK(row("fixed")["rounds"].items.size() == 1);
    CHECK(row("late")["error"].text == "killed at the benchmark's timeout of 0.2 s");
    quick("settings", {"-k", "fixed"});
    CHECK(row("fixed")["iterations"].text == "2");
}

TEST_CASE_FIXTURE(workplace, "metrics and labels can be given after measuring") {
    auto const done = quick("settings", {"-k", "report", "--processes", "2"});
    CHECK(done.out == containing("2.00 KiB    0.250    a.txt"));
    CHECK(row("report")["metrics"]["packed_bytes"].text == "[2048,2048]");
    CHECK(row("report")["passes"]["reported"]["iterations"].text == "1");
    quick("settings", {"-k", "report", "--label", "file=mine"});
    CHECK(row("report")["context"]["labels"].text == R"({"file":"mine"})");
}

TEST_CASE_FIXTURE(workplace, "a setting that does not suit its axes is one error") {
    for (auto const& [mistake, error] : {std::pair{"axis", "benchmark a: it has no axis imp"},
                                         {"value", "its baseline, y, is not one of x"},
                                         {"fit", "a fit needs numbers above 0 on the axis impl"},
                                         {"row", "one value for each of m, n"},
                                         {"threads", "takes 1 to 4,096, not 0"},
                                         {"iterations", "must be above 0"}}) {
        auto const done = quick("mistake", {}, {std::string{"MISTAKE="} + mistake});
        CHECK(done.status == 2);
        CHECK(lines_of(done.err).size() == 1);
        CHECK(done.err == containing(error));
    }
}

TEST_CASE_FIXTURE(workplace, "off a terminal a row is one line, marked with its warnings") {
    auto const done = quick("basics", {"-k", "count", "--axis", "n=1..35", "--profile-resources"});
    auto const lines = lines_of(done.out);
    CHECK(std::ranges::count_if(lines, [](std::string const& line) {
              return line.starts_with("basics/count") && line == containing("3 × 2");
          }) == 35);
    auto const warned = quick("traps", {"-k", "warns"}).out;
    auto const note = warned.find("] warning: said by the benchmark");
    REQUIRE(note != std::string::npos);
    std::string const row = lines_of(warned).at(1);
    CHECK(row.substr(row.rfind('[')) == containing(warned.substr(note - 1, 1)));
}

TEST_CASE_FIXTURE(workplace, "rows appear as they finish, and a resumed run shows them all") {
    write(folder / "kill-parent-c", "");
    auto const killed = quick("steps");
    REQUIRE(killed.status == 128 + SIGKILL);
    auto const before = lines_of(killed.out);
    REQUIRE(before.back().starts_with("steps/step/n=b"));
    auto const after = lines_of(quick("steps").out);
    // The columns are laid out for the rows that each process has seen, so they may differ.
    auto const id_and_time = [](std::string const& line) {
        strings words(3);
        std::istringstream{line} >> words[0] >> words[1] >> words[2];
        return words;
    };
    for (std::size_t i = 1; i < before.size(); ++i)
        CHECK(id_and_time(after.at(i)) == id_and_time(before[i]));
    CHECK(after.at(5).starts_with("steps/step/n=e  "));
    CHECK(std::distance(std::filesystem::directory_iterator{folder / "output"}, {}) == 2);
}

TEST_CASE_FIXTURE(workplace, "on a narrow terminal, what does not fit follows its row") {
    auto const done = run(
        {"script", "--quiet", "--command",
         std::string{"stty cols 60; "} + SUBJECT + " basics -k n=80 --repeat 1 --no-progress-bar",
         "/dev/null"},
        folder.path());
    CHECK(done.out == containing("  ratio=0.250"));
    for (auto const& line : lines_of(done.out.substr(0, done.out.find("\r\n\r\n"))))
        CHECK(line.size() < 70); // µ and × take two bytes.
}

TEST_CASE_FIXTURE(workplace, "the commit that a CI system names is recorded") {
    quick("steps", {"-k", "n=a"}, {"GITHUB_SHA=", "CI_COMMIT_SHA=abc"});
    CHECK(row("n=a")["context"]["commit"].text == "abc");
    quick("steps", {"-k", "n=b"},
          {"GITHUB_SHA=", "CI_COMMIT_SHA=", "BUILDKITE_COMMIT=HEAD", "CIRCLE_SHA1=def"});
    CHECK(row("n=b")["context"]["commit"].text == "def");
}

TEST_CASE_FIXTURE(workplace, "a run that is started in a repository records its commit") {
    auto const made =
        run({"sh", "-c",
             "git init -q . && git -c user.name=a -c user.email=a@example.com commit -q "
             "--allow-empty -m first && git rev-parse HEAD"},
            folder.path());
    REQUIRE(made.status == 0);
    quick("steps", {"-k", "n=a"},
          {"GITHUB_SHA=", "CI_COMMIT_SHA=", "BUILDKITE_COMMIT=", "CIRCLE_SHA1=",
           "BUILD_SOURCEVERSION=", "GIT_COMMIT="});
    CHECK(row("n=a")["context"]["commit"].text + '\n' == made.out);
}
