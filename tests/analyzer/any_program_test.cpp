// `ab` on programs that know nothing of runsheet.
#include "analyst.hpp"

using namespace test;

TEST_CASE_FIXTURE(analyst, "a command's time is that of its whole run, and its failure fails") {
    auto const said = ask({"ab", "--command", "true", "sleep 0.2", "--time-budget", "20"});
    CHECK(said["command"]["verdict"].text == "regression");
    CHECK(said["command"]["new"].number() >= 0.2);
    CHECK(said.err != containing("CPU time"));

    auto const failed = ask({"ab", "--command", "echo one | cat", "echo broken >&2; exit 3"});
    CHECK(failed["command"]["verdict"].text == "newly_failing");
    CHECK(failed["command"]["note"].text == containing("status 3: broken"));
    // Only the first of all runs ends well, so nothing is timed.
    CHECK(ask({"ab", "--command", "false", "mkdir once"}).status == 2);
    CHECK(refusal({"ab", "--command", "true", "absent-program"}) == containing("absent-program"));
    CHECK(refusal({"ab", "--command", "true", " "}) == containing("empty"));
    CHECK(refusal({"ab", "/bin/true", "/bin/true"}) == containing("--command"));
}

TEST_CASE_FIXTURE(analyst, "commands that write files never run side by side") {
    auto const writer =
        script("writer", "echo in >>log; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; "
                         "echo out >>log; echo x >new-$$");
    CHECK(ask({"ab", "--command", writer, writer, "--time-budget", "0", "--min-change", "1000"})
              .status != 2);
    auto const log = lines_of(read(folder / "log"));
    REQUIRE(log.size() >= 6);
    for (std::size_t i = 0; i < log.size(); ++i) CHECK(log[i] == (i % 2 == 0 ? "in" : "out"));
}

namespace {

/// Has Google Benchmark's flags, and reports these times for its cases `f(x)/8` and `g`.
std::string like_google(analyst const& in, std::string const& name, std::string const& wall,
                        std::string const& cpu) {
    return in.script(name, R"sh(for word; do case $word in
--help) echo '[--benchmark_filter=<regex>]'; exit;;
--benchmark_list_tests*) echo greetings; [ "$filter" = '^$' ] || printf 'f(x)/8\ng\n'; exit;;
--benchmark_filter=*) filter=${word#*=};;
--benchmark_out=*) out=${word#*=};;
esac; done
grep Cpus_allowed_list /proc/self/status >>cpus; sleep 0.02
printf '{"context":{"num_cpus":1,"load_avg":[9]},"benchmarks":[{"name":"%s","iterations":1,"time_unit":"s","real_time":)sh" +
                               wall + R"(,"cpu_time":)" + cpu +
                               R"sh(}]}' "$(printf 'f(x)/8\ng\n' | grep -E "$filter")" >"$out")sh");
}

} // namespace

TEST_CASE_FIXTURE(analyst,
                  "only cases that compute share a CPU, and the rest keep their wall time") {
    auto const usual = like_google(*this, "old", "1", "1");
    auto const slower =
        ask({"ab", usual, like_google(*this, "new", "1.06", "1.05"), "--output-dirname", "kept"});
    CHECK(slower.column("id") == strings{"f(x)/8", "g", "GEOMEAN"});
    CHECK(slower["g"]["ratio"].number() == near(1.05));
    CHECK(lines_of(read(folder / "cpus")).back().find_first_of("-,") == std::string::npos);
    auto const kept = ask({"sheet", "kept", "-k", "g", "--where", "id=g"}).column("time_s");
    CHECK(std::ranges::count(kept, "1.05") * 2 == std::ssize(kept));

    auto const waits = ask({"ab", usual, like_google(*this, "new", "1.05", "1"), "-k", "g"});
    CHECK(waits.column("id") == strings{"g", "GEOMEAN"});
    CHECK(waits["g"]["ratio"].number() == near(1.05));
    CHECK(refusal({"ab", usual, usual, "-k", "absent"}) == containing("absent"));
}

TEST_CASE_FIXTURE(analyst, "a wait that comes only later ends the sharing of a CPU") {
    auto const sometimes = script("sometimes", R"(read -r n <count; echo $((n + 1)) >count
case $((n % 3)) in 2) for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do sleep 0.01; done; exec ./waits "$@";; esac
exec ./usual "$@")");
    save("count", {"0\n"});
    like_google(*this, "waits", "4", "1");
    auto const said = ask(
        {"ab", like_google(*this, "usual", "1", "1"), sometimes, "-k", "g", "--time-budget", "5"});
    CHECK(said["g"]["verdict"].text != "unchanged");
    CHECK(said["g"]["ratio"].number() > 1.1);
}

#ifdef GOOGLE_EXAMPLE
TEST_CASE_FIXTURE(analyst, "a real Google Benchmark program is run case by case") {
    auto const names = lines_of(run({GOOGLE_EXAMPLE, "--benchmark_list_tests"}).out);
    auto const said =
        ask({"ab", GOOGLE_EXAMPLE, GOOGLE_EXAMPLE, "--time-budget", "0", "--min-change", "1000"});
    REQUIRE_FALSE(names.empty());
    for (auto const& name : names) CHECK(said[name]["note"].text == containing("3 pairs"));
}
#endif

TEST_CASE_FIXTURE(analyst, "nvbench is asked for one benchmark at one point of its axes") {
    auto const program = script("bench", R"sh(echo "$*" >>asked
for word; do [ "$last" = --json ] && out=$word; last=$word; done
[ "$last" = --help ] && exec echo --help-axes
cp )sh" FILES R"sh(/nvbench.json "$out")sh");
    auto const said = ask({"ab", program, program, "--time-budget", "0"});
    CHECK(said.status == 0);
    CHECK(said["scan/N=64/device=Model A"]["verdict"].text == "unchanged");
    CHECK(read(folder / "asked") == containing("--benchmark scan --axis N=64\n"));
    CHECK(refusal({"ab", program, program, "--", "-b", "copy"}) == containing("-b"));
}
