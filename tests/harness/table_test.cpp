// What a run prints.
#include "subject.hpp"

#include <runsheet/harness/sampling/warnings.hpp>
#include <runsheet/results/table_row.hpp>

#include <csignal>

using namespace test;

namespace {

using runsheet::detail::row_printer;

std::ptrdiff_t lines_with(std::string const& text, std::string const& part) {
    return std::ranges::count_if(lines_of(text),
                                 [&](auto const& line) { return line == containing(part); });
}

/// Without the warnings, of which a test's short run has some.
strings other_lines(std::string const& text) {
    strings lines = lines_of(text);
    std::erase_if(lines, [](auto const& line) { return line.empty() || line.starts_with('['); });
    return lines;
}

} // namespace

TEST_CASE("the header has what half of the rows show, and the rest follows its row") {
    row_printer rows{"id", 2, 99};
    for (auto const* const key : {"x", "x", "y"}) rows.foresee({{"t", "1"}, {key, "2"}});
    CHECK(rows.add("a", {{"t", "1"}, {"y", "2"}, {"z", "0", false}}, "") == "id        t        x\n"
                                                                            "a         1  y=2\n");
    CHECK(rows.add("b", {{"t", "123456789"}, {"x", "2"}}, " [1]") == "b   123456789      2 [1]\n");
    CHECK(rows.add("c", {{"x", "2"}}, "") == "c                  2\n");
}

TEST_CASE("a cell that does not fit in the line is moved, and never lost") {
    row_printer rows{"id", 2, 16};
    CHECK(rows.add("a", {{"t", "1"}, {"x", "2"}, {"z", "3"}, {"y", "4"}}, "") ==
          "id        t\n"
          "a         1  x=2\n"
          "    z=3  y=4\n");
}

TEST_CASE("a cell stands under its heading, whatever its place in the row") {
    row_printer rows{"id", 2, 99};
    rows.foresee({{"x", "1"}, {"y", "2"}});
    rows.foresee({{"y", "2"}, {"x", "1"}});
    CHECK(rows.add("a", {{"y", "2"}, {"x", "1"}}, "") == "id        x        y\n"
                                                         "a         1        2\n");
}

TEST_CASE("a key never takes a heading of the table's own") {
    runsheet::detail::result measured;
    for (auto const* const key : {"total_time_s", "rounds", "speedup"}) measured.at(key).add(7.0);
    measured.labels.push_back({"rounds", "x"});
    strings headings;
    for (auto const& shown : runsheet::detail::table_row{measured}.cells)
        headings.push_back(shown.heading);
    CHECK(headings == strings{"time", "noise", "median_time", "rounds'", "speedup'", "rounds''",
                              "first_call", "rounds", "samples"});
}

TEST_CASE("a wait for a CPU is warned of where the body times something itself") {
    for (double const wait : {0.0, 0.5}) {
        runsheet::detail::result measured;
        measured.at("total_time_s").add(2.0);
        measured.at("total_cpu_time_s").add(1.0);
        measured.at("total_time_s").from = runsheet::detail::origin::harness;
        measured.rounds.push_back({.cpu_wait = wait});
        warn_of_noise(measured);
        CHECK(measured.warnings.empty());
        auto& own = measured.at("total_parse_time_s");
        own.unit = "s";
        own.from = runsheet::detail::origin::body;
        warn_of_noise(measured);
        CHECK(measured.warnings.size() == (wait > 0 ? 1 : 0));
    }
}

TEST_CASE_FIXTURE(workplace, "a run prints one header, its rows and where the results are") {
    for (auto const* const rounds : {"1", "2"}) {
        auto const done =
            quick("basics", {"--extra", "other", "-x", "skip", "--processes", rounds});
        strings const lines = other_lines(done.out);
        CHECK(lines_with(done.out, "experiment ") == 1);
        CHECK(lines.size() == 1 + 4 + 2 + 1); // Two rows have a label's line.
        CHECK(lines.back() == containing("output/results.jsonl"));
        CHECK(done.err.empty());
    }
}

TEST_CASE_FIXTURE(workplace, "rows come in their order, whichever ends first") {
    write(folder / "fail-d", "");
    strings const lines = lines_of(quick("steps", {"--processes", "2"}).out);
    strings ids;
    for (std::size_t i = 1; i <= 5; ++i) ids.push_back(lines.at(i).substr(0, lines[i].find(' ')));
    CHECK(ids == lines_of(quick("steps", {"--list"}).out));
}

TEST_CASE_FIXTURE(workplace, "a resumed run has one header too") {
    write(folder / "kill-parent-c", "");
    REQUIRE(quick("steps").status == 128 + SIGKILL);
    auto const done = quick("steps");
    CHECK(other_lines(done.out).size() == 1 + 5 + 1);
    CHECK(lines_of(done.out).front().starts_with("experiment "));
}

TEST_CASE_FIXTURE(workplace, "what several rows share is said once") {
    for (auto const* const step : {"fail-b", "fail-c", "fail-e"}) write(folder / step, "");
    auto const done = quick("steps");
    CHECK(done.status == 1);
    CHECK(lines_with(done.out, "told to fail") == 1);
    CHECK(lines_with(done.out, "steps/step/n=b and 2 more") == 1);
    auto const warnings = row("n=a")["warnings"].items;
    REQUIRE(!warnings.empty());
    for (auto const& warning : warnings) CHECK(lines_with(done.out, warning.text) == 1);
}
