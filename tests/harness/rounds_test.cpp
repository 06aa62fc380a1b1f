#include "subject.hpp"

#include <runsheet/results/machine.hpp>
#include <runsheet/results/settings.hpp>

#include <csignal>

using namespace test;
namespace fs = std::filesystem;

namespace {

strings const three_rounds{"--processes", "3"};

struct in_rounds : workplace {
    [[nodiscard]] json measured(std::string const& name, strings flags = {}) const {
        flags.insert(flags.end(), {"--filter", name});
        auto const done = run(command("rounds", flags), folder.path());
        REQUIRE_MESSAGE(done.status == 0, done.out);
        return row(name);
    }

    /// Kills the parent as it starts its `start`-th process.
    void interrupt_at(int start) const {
        write(folder / ("kill-parent-at-start-" + std::to_string(start)), "");
        REQUIRE(quick("steps", three_rounds).status == 128 + SIGKILL);
        fs::remove(folder / "started");
    }

    [[nodiscard]] strings saved_rounds() const {
        return runsheet::detail::matching_paths(folder / "output/.rounds-*");
    }
};

} // namespace

TEST_CASE_FIXTURE(in_rounds, "by default each of ten rounds is a process, and all are one line") {
    // The budget is large so that no pause of the machine lowers the count.
    auto const line = measured("pid", {"--time-budget", "30", "--iterations-per-run", "1"});
    REQUIRE(line["rounds"].items.size() == 10);
    CHECK(rows().size() == 1);
    CHECK(line["noise"].number() >= 0);
    auto sample = line["metrics"]["pid"].items.begin();
    std::set<std::string> processes;
    strings later;
    for (auto const& round : line["rounds"].items) {
        CHECK(round["reference_time_s"].number() > 0);
        CHECK(round["handoff_time_s"].is_null());
        CHECK(round["earlier_calls"].number() >= 1);
        auto const end = sample + static_cast<long>(round["samples"]["untraced"].number());
        CHECK(processes.insert(sample->text).second);
        CHECK(std::prev(end)->text == sample->text);
        if (&round != &line["rounds"].items.front()) later.push_back(sample->text);
        sample = end;
    }
    CHECK(sample == line["metrics"]["pid"].items.end());
    CHECK(std::ranges::equal(line["later_first_calls"]["pid"].items, later, {}, &json::text));
}

TEST_CASE_FIXTURE(in_rounds, "experiments take their rounds in turn") {
    quick("steps", three_rounds);
    CHECK(read(folder / "started") == "abcdeabcdeabcde");
    CHECK(row("n=c")["metrics"]["total_time_s"].items.size() == 9);
    CHECK(saved_rounds().empty());
}

TEST_CASE_FIXTURE(in_rounds, "--repeat alone, --in-process and a costly set-up mean one round") {
    for (auto const& line : {measured("pid", {"--repeat", "4"}), measured("pid", {"--in-process"}),
                             measured("costly", {"--time-budget", "0.3"})}) {
        CHECK(line["rounds"].items.size() == 1);
        CHECK(line["noise"].is_null());
    }
    CHECK(rows().at(0)["metrics"]["pid"].items.size() == 4);
    CHECK(measured("costly", {"--time-budget", "0.1", "--processes", "2"})["rounds"].items.size() ==
          2);
    CHECK(quick("rounds", {"--processes", "2", "--in-process"}).status == 2);
    CHECK(quick("rounds", {"--processes", "0"}).status == 2);
}

TEST_CASE_FIXTURE(in_rounds, "kill -9 loses only the round in progress") {
    for (auto const& [start, left] : {std::pair{2, "bcde"}, {8, "cde"}, {13, "cde"}}) {
        CAPTURE(start);
        fs::remove_all(folder / "output");
        fs::remove(folder / "started");
        interrupt_at(start);
        CHECK(quick("steps", three_rounds).err == containing("resuming run"));
        std::string const started = read(folder / "started");
        CHECK(std::ssize(started) == 16 - start);
        CHECK(started.ends_with(left));
        CHECK(runs() == 1);
        CHECK(rows().size() == 5);
        for (auto const& line : rows()) CHECK(line["rounds"].items.size() == 3);
        CHECK(saved_rounds().empty());
    }
}

TEST_CASE_FIXTURE(in_rounds,
                  "a named run, and one that a changed input has ended, leave nothing behind") {
    write(folder / "input", "old");
    interrupt_at(13);
    auto const hidden = [&] {
        return runsheet::detail::matching_paths(folder / "output/.rounds-*");
    };
    CHECK(hidden().size() == 1);
    CHECK(quick("steps", {"-k", "n=a", "--run-id", "other"}).status == 0);
    CHECK(hidden().size() == 1);
    write(folder / "input", "new");
    CHECK(quick("steps", three_rounds).status == 0);
    CHECK(hidden().empty());
}

TEST_CASE_FIXTURE(in_rounds, "a saved round that is damaged is taken again") {
    interrupt_at(6);
    std::string const path = saved_rounds().at(0);
    std::string text = read(path);
    text[100] = text[100] == '0' ? '1' : '0';
    write(path, text.substr(0, text.size() - 9));
    CHECK(quick("steps", three_rounds).status == 0);
    CHECK(read(folder / "started").size() == 12);
    for (auto const& line : rows()) CHECK(line["rounds"].items.size() == 3);
}

TEST_CASE_FIXTURE(in_rounds,
                  "a failure in a later round fails the experiment, and keeps its samples") {
    write(folder / "fail-at-start-7", "");
    CHECK(quick("steps", three_rounds).status == 1);
    CHECK(read(folder / "started") == "abcdeabcdeacde");
    CHECK(row("n=b")["error"].text == "told to fail");
    CHECK(row("n=b")["metrics"]["total_time_s"].items.size() == 3);
    CHECK(row("n=b")["warnings"].text == containing("round 2"));
}

TEST_CASE_FIXTURE(in_rounds, "what is appended later is later, even if the clock was set back") {
    quick("steps", {"-k", "n=a"});
    std::string line = read(results);
    line[line.find("\"attempt\":") + 10] = '2';
    write(results, line);
    quick("steps", {"-k", "n=a"});
    CHECK(std::stoll(rows().at(1)["attempt"].text) > std::stoll(rows().at(0)["attempt"].text));
}

TEST_CASE_FIXTURE(in_rounds, "a body that has not settled is warned of") {
    CHECK(measured("settling", {"--repeat", "12", "--iterations-per-run", "1"})["warnings"].text ==
          containing("had not settled"));
}

TEST_CASE_FIXTURE(in_rounds, "a round that fails before its rates are known keeps its samples") {
    CHECK(quick("rounds", {"-k", "fails_later", "--processes", "3"}).status == 1);
    auto const result = row("fails_later");
    CHECK(result["error"].text == "cannot clean up");
    CHECK(result["metrics"]["total_time_s"].items.size() == 6);
    CHECK(result["metrics"]["items_per_s"][2].number() > 0);
    CHECK(result["metrics"]["items_per_s"].text.ends_with(",null,null,null]"));
    CHECK(result["missing"]["items_per_s"].text == "its round failed");
}

TEST_CASE_FIXTURE(in_rounds, "the context has the settings that move a number, and no secret") {
    strings words = quick_command("steps", {"-k", "n=a"});
    words.insert(words.begin(), {"taskset", "--cpu-list", std::to_string(sched_getcpu())});
    run(words, folder.path(), {"OMP_NUM_THREADS=3", "TORCHINDUCTOR_REDIS_URL=secret"});
    auto const context = row("n=a")["context"];
    CHECK(context["usable_cpus"].text == "1");
    CHECK(context["environment"]["OMP_NUM_THREADS"].text == "3");
    CHECK(read(results) != containing("secret"));
}

TEST_CASE_FIXTURE(in_rounds, "a round starts with the CPUs and variables that the program did") {
    quick("inherits", {"-k", "/a"},
          {"LD_PRELOAD=libgomp.so.1", "ASAN_OPTIONS=verify_asan_link_order=0", "OMP_PROC_BIND=true",
           "OMP_PLACES=threads"});
    auto const cpus = std::to_string(runsheet::detail::usable_cpus().value_or(0));
    CHECK(row("/a")["context"]["labels"]["places"].text == cpus);
    CHECK(row("/a")["context"]["usable_cpus"].text == cpus);
    CHECK(row("/a")["context"]["labels"]["added"].text == "once");
}

TEST_CASE_FIXTURE(in_rounds, "the time that the parent is stopped for is not the round's") {
    write(folder / "stop", "");
    CHECK(quick("inherits", {"-k", "stops", "--subprocess-timeout", "3.5"}).status == 0);
}

TEST_CASE_FIXTURE(in_rounds, "a disturbed sample is held to a limit on a count") {
    CHECK(quick("rounds", {"-k", "falls_back"}).status == 1);
    CHECK(row("falls_back")["error"].text == containing("fallbacks"));
}

TEST_CASE_FIXTURE(in_rounds, "a body's own clock may have the name of the GPU's") {
    CHECK(quick("rounds", {"-k", "own_gpu_key"}).status == 0);
    CHECK(row("own_gpu_key")["timed_by"].text == "total_cuda_time_s");
}

TEST_CASE("an AArch64 CPU is named by its numbers") {
    CHECK(runsheet::detail::cpu_model(
              "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n") ==
          "implementer 0x41, part 0xd4f");
}

TEST_CASE_FIXTURE(in_rounds, "the quota is the tightest of a cgroup and those above it") {
    using runsheet::detail::cpu_quota;
    write(folder / "a/cpu.max", "150000 100000\n");
    write(folder / "a/b/cpu.max", "max 100000\n");
    write(folder / "cpu/cpu.cfs_quota_us", "25000\n");
    write(folder / "cpu/cpu.cfs_period_us", "50000\n");
    CHECK(cpu_quota("0::/a/b\n", folder.path(), 8) == 1.5);
    CHECK(cpu_quota("0::/\n", folder.path(), 8) == 8);
    CHECK(cpu_quota("5:memory:/a\n4:cpu,cpuacct:/docker/1\n", folder.path(), 8) == 0.5);
    CHECK_FALSE(cpu_quota("", folder.path(), 8));
}

TEST_CASE_FIXTURE(in_rounds, "a run takes over no round that another run saved") {
    interrupt_at(6);
    write(folder / "kill-parent-at-start-2", "");
    REQUIRE(quick("steps", {"--processes", "3", "--no-resume"}).status == 128 + SIGKILL);
    fs::remove(folder / "started");
    CHECK(quick("steps", three_rounds).status == 0);
    CHECK(read(folder / "started").size() == 14);
    CHECK(runs() == 1);
}
