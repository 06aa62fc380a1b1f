#include "analyst.hpp"

#include <array>
#include <cmath>
#include <random>

using namespace test;

namespace {

struct nights : analyst {
    std::mt19937 random{20261227};
    strings lines;

    /// Night `n` is the run `rn` of the commit `cn`. Its time has 2% of noise.
    line night(int n, double time, std::string const& host = "box", std::string const& name = "a") {
        double const noise = std::normal_distribution{0.0, 0.02}(random);
        return {.name = name,
                .times = around(time * std::exp(noise), 0.001, 3),
                .run = 'r' + std::to_string(n),
                .began = 1000 + n,
                .context = R"("host":")" + host + R"(","labels":{"commit":"c)" + std::to_string(n) +
                           "\"}"};
    }

    answer history(strings flags = {}) {
        flags.insert(flags.begin(), {"history", save("all.jsonl", lines)});
        return ask(flags);
    }
};

} // namespace

TEST_CASE_FIXTURE(nights,
                  "a step is placed at its first run and commit, whatever the order of the file") {
    for (int n = 0; n < 60; ++n) lines.push_back(night(n, n < 20 ? 1 : n < 45 ? 1.2 : 0.6));
    std::ranges::shuffle(lines, random);
    auto const found = history();
    REQUIRE(found.column("run") == strings{"r20", "r45"});
    CHECK(found.status == 0);
    CHECK(found.column("commit") == strings{"c20", "c45"});
    CHECK(found.column("verdict") == strings{"regression", "improvement"});
    CHECK(found.rows[0]["id"].text == "s/a");
    CHECK(found.rows[0]["key"].text == "per_iter_time_s");
    CHECK(found.rows[0]["note"].text == "after c19");
    CHECK(std::abs(found.rows[0]["ratio"].number() - 1.2) < 0.03);
    CHECK(found.rows[0]["confidence"].number() > 0.999);
    CHECK(history({"--min-change", "30"}).column("run") == strings{"r45"});
}

TEST_CASE_FIXTURE(nights, "one bad night or crash is no step, once the next is well again") {
    for (int n = 0; n < 60; ++n) {
        line result = night(n, n == 0 || n == 30 ? 10 : 1);
        if (n == 40) result.status = "crashed";
        lines.push_back(result);
    }
    auto const found = history();
    CHECK(found.rows.empty());
    CHECK(found.err == containing("0 changes in 1 series over 60 runs"));
    CHECK(found.err == containing("Not judged: 1 "));
    lines.push_back(night(60, 10));
    CHECK(history().column("commit") == strings{"c60"});
}

TEST_CASE_FIXTURE(nights, "a failure that lasts is a change, and so is its end") {
    for (int n = 0; n < 20; ++n) {
        line result = night(n, 1);
        if (n == 3 || n == 4 || n >= 10) result.status = "crashed";
        lines.push_back(result);
    }
    CHECK(history().column("commit") == strings{"c3", "c5", "c10"});
    CHECK(history().column("verdict") == strings{"newly_failing", "fixed", "newly_failing"});
}

TEST_CASE_FIXTURE(nights, "a stray night beside a step is not blamed for it") {
    for (int n = 0; n < 20; ++n) lines.push_back(night(n, n < 9 ? 1 : n == 9 ? 0.8 : 2));
    CHECK(history().column("commit") == strings{"c10"});
}

TEST_CASE_FIXTURE(nights, "a creep goes from its first run's figure to its last's") {
    for (int n = 0; n < 12; ++n)
        lines.push_back(line{"a", {1.0 + n, 1.0 + n}, 'r' + std::to_string(n), n});
    CHECK(history().column("old") == strings{"1"});
    CHECK(history().column("new") == strings{"12"});
}

TEST_CASE_FIXTURE(nights, "runners that take turns and agree are one machine") {
    for (int n = 0; n < 40; ++n) {
        lines.push_back(night(n, n < 20 ? 1 : 2, "runner" + std::to_string(n % 5)));
        lines.push_back(night(n, 1 + n % 2, "runner" + std::to_string(n % 2), "b"));
    }
    CHECK(history().column("id") == strings{"s/a"});
    CHECK(history().column("commit") == strings{"c20"});
}

TEST_CASE_FIXTURE(nights, "a step names the compiler that came with it") {
    for (int n = 0; n < 20; ++n) {
        line result = night(n, n < 10 ? 1 : 2);
        result.context += n < 10 ? R"(,"compiler":"gcc 12")" : R"(,"compiler":"gcc 14")";
        lines.push_back(result);
    }
    CHECK(history()["s/a"]["note"].text == containing("gcc 12 against gcc 14"));
}

TEST_CASE_FIXTURE(nights, "commits that the repository knows are in its order, whenever they ran") {
    auto const made = shell(R"(git init -q . && for n in 0 1 2 3 4 5 6 7; do
        git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m "$n" && git rev-parse --short=9 HEAD
        done && git tag v2 HEAD~5)");
    strings commits = lines_of(made.out);
    REQUIRE_MESSAGE(commits.size() == 8, made.err);
    commits[2] = "v2";
    for (int n = 0; n < 8; ++n) {
        lines.push_back(replaced(night(7 - n, n < 2 ? 1 : 4), "\"c" + std::to_string(7 - n),
                                 '"' + commits[static_cast<std::size_t>(n)]));
    }
    auto const found = history();
    CHECK(found.column("commit") == strings{"v2"});
    CHECK(found.column("verdict") == strings{"regression"});
}

TEST_CASE_FIXTURE(nights, "a slow creep is one row, from where it began") {
    for (int n = 0; n < 200; ++n) lines.push_back(night(n, std::pow(1.002, std::max(n - 80, 0))));
    auto const found = history();
    REQUIRE(found.column("shape") == strings{"creep"});
    CHECK(std::abs(found.rows[0]["ratio"].number() - 1.27) < 0.08);
    CHECK(std::abs(std::stoi(found.rows[0]["run"].text.substr(1)) - 80) < 30);
    CHECK(found.rows[0]["note"].text.ends_with("up to c199"));
}

TEST_CASE_FIXTURE(nights,
                  "a new level counts however much it scatters, and however long the history") {
    for (int n = 0; n < 500; ++n) {
        lines.push_back(
            night(n, n < 494 ? 1 : std::array{2, 3, 5}[static_cast<std::size_t>(n % 3)]));
        lines.push_back(night(n, n < 498 ? 1 : 2, "box", "b"));
    }
    CHECK(history()["s/a"]["run"].text == "r494");
    CHECK(history()["s/b"]["run"].text == "r498");
}

TEST_CASE_FIXTURE(nights, "machines are kept apart, but hosts that never come back are one") {
    for (int n = 0; n < 60; ++n) {
        lines.push_back(n < 30 ? night(n, 1, "quick") : night(n, 2, "slow"));
        lines.push_back(night(n, n < 40 ? 1 : 2, "job" + std::to_string(n), "b"));
    }
    auto const found = history();
    CHECK(found.column("id") == strings{"s/b"});
    CHECK(found.column("machine") == strings{"other hosts"});
}

TEST_CASE_FIXTURE(nights, "a step that the machine took too is unsure") {
    for (int n = 0; n < 40; ++n) {
        line result = night(n, n < 20 ? 1 : 1.3);
        result.reference *= n < 20 ? 1 : 1.3;
        lines.push_back(result);
    }
    CHECK(history()["s/a"]["verdict"].text == "unsure");
    CHECK(history()["s/a"]["note"].text == containing("30% slower"));
    lines.clear();
    for (int n = 0; n < 40; ++n) {
        line result = night(n, n < 20 ? 1 : 1.45);
        result.reference *= n < 20 ? 1 : 1.2;
        lines.push_back(result);
    }
    CHECK(history().column("verdict") == strings{"regression"});
}

TEST_CASE_FIXTURE(nights, "runs on which the machine was equally fast settle whose step it is") {
    // The machine is slow on one night in five before the step, and on four in five after.
    for (int n = 0; n < 60; ++n) {
        double const pace = (n % 5 == 2) == (n < 30) ? 2 : 1;
        for (line result : {night(n, n < 30 ? 1 : 1.3), night(n, pace, "box", "b")}) {
            result.reference *= pace;
            lines.push_back(result);
        }
    }
    auto const found = history();
    CHECK(found.column("run") == strings{"r30", "r30"});
    CHECK(found["s/a"]["verdict"].text == "regression");
    CHECK(found["s/b"]["verdict"].text == "unsure");
}

TEST_CASE_FIXTURE(nights, "any change of a steady count is a step, from zero too") {
    for (int n = 0; n < 30; ++n) {
        lines.push_back(
            night(n, 1)
                .with("leaks", n < 28 ? "0,0,0" : "1,1,1")
                .with("nodes", n < 10 || n == 20 ? "5000,5000,5000" : "5001,5001,5001"));
    }
    auto const found = history();
    CHECK(found.column("run") == strings{"r28", "r10", "r20", "r21"});
    CHECK(found.column("new") == strings{"1", "5001", "5000", "5001"});
    CHECK(found.rows[0]["ratio"].is_null());
    CHECK(history({"--key", "nodes"}).rows.size() == 3);
    CHECK(refusal({"history", "all.jsonl", "--key", "absent"}) == containing("--key absent"));
}

TEST_CASE_FIXTURE(nights, "too few runs are no error, and two are compared") {
    lines = {night(0, 1)};
    CHECK(history().status == 0);
    CHECK(history().rows.empty());
    lines.push_back(night(1, 2));
    CHECK(history().column("verdict") == strings{"regression"});
}

TEST_CASE_FIXTURE(nights,
                  "another tool's files make a history, with the commit from their context") {
    for (int n = 0; n < 10; ++n) {
        save(
            "google/" + std::to_string(n) + ".json",
            {R"({"context":{"date":"2026-01-1)", std::to_string(n),
             R"(T00:00:00+00:00","commit":"c)", std::to_string(n),
             R"("},"benchmarks":[{"name":"f","iterations":9,"time_unit":"ns","cpu_time":1,"real_time":)",
             n < 6 ? "100" : "150", "}]}"});
    }
    CHECK(ask({"history", "google"}).column("commit") == strings{"c6"});
}

TEST_CASE_FIXTURE(nights, "--key takes a count by its row's name, and labelled values") {
    for (int n = 0; n < 12; ++n) {
        std::string const ops = n < 6 ? R"({"add":10})" : R"({"add":20})";
        lines.push_back(night(n, 1)
                            .with("calls", n < 6 ? "100,100,100" : "102,102,102")
                            .with("ops", ops + ',' + ops + ',' + ops, "null", "tally", "tally"));
    }
    for (char const* const key : {"calls", "per_iter_calls", "ops", "ops[add]"})
        CHECK_MESSAGE(history({"--key", key}).column("run") == strings{"r6"}, key);
}

TEST_CASE_FIXTURE(nights, "waiting for a CPU explains no step in CPU time") {
    for (int n = 0; n < 12; ++n) {
        std::string const result =
            night(n, 1).with("total_cpu_time_s", n < 6 ? "1,1,1" : "1.3,1.3,1.3", "null", "real");
        lines.push_back(replaced(replaced(result, R"("unit":null)", R"("unit":"s")"),
                                 R"("reference_time_s")",
                                 (n < 6 ? R"("cpu_wait":0)" : R"("cpu_wait":0.2)") +
                                     std::string{R"(,"reference_time_s")"}));
    }
    CHECK(history({"--key", "per_iter_cpu_time_s"}).column("verdict") == strings{"regression"});
}

TEST_CASE_FIXTURE(nights, "a step on the night that the CPUs moved apart is unsure") {
    for (int n = 0; n < 40; ++n) {
        line result = night(n, n < 20 ? 1 : 1.5);
        result.handoff = n < 20 ? 80e-9 : 380e-9;
        lines.push_back(result);
    }
    CHECK(history().column("verdict") == strings{"unsure"});
}

TEST_CASE_FIXTURE(nights, "a creep that the machine took too is unsure") {
    for (int n = 0; n < 60; ++n) {
        line result = night(n, std::pow(1.005, n));
        result.reference *= std::pow(1.004, n);
        lines.push_back(result);
    }
    auto const found = history();
    CHECK(found.column("shape") == strings{"creep"});
    CHECK(found.column("verdict") == strings{"unsure"});
}

TEST_CASE_FIXTURE(nights, "a step says which conditions changed with it") {
    for (int n = 0; n < 20; ++n) {
        lines.push_back(night(n, n < 10 ? 1 : 1.2)
                            .with("mhz", n < 10 ? "1500,1500,1500" : "1250,1250,1250", "null",
                                  "integer", "gauge")
                            .declaring("describes_conditions")
                            .with("hot", n < 10 ? "false,false,false" : "false,true,false", "null",
                                  "boolean", "gauge")
                            .declaring("marks_disturbed"));
    }
    CHECK(history().column("note") ==
          strings{"after c9; mhz differs: 1500 against 1250; hot is now set"});
}

TEST_CASE_FIXTURE(nights, "a device's time is one series, which must not vanish") {
    auto const from_the_tenth = [&](char const* samples) {
        lines.clear();
        for (int n = 0; n < 20; ++n)
            lines.push_back(
                night(n, 1).with("cycles", n < 10 ? "50,50,50" : samples).declaring("device_time"));
        return history();
    };
    auto const idle = from_the_tenth("0,0,0");
    CHECK(idle.column("verdict") == strings{"newly_failing"});
    CHECK(idle.err == containing("in 2 series"));
    CHECK(idle.err != containing("Not judged"));
    CHECK(from_the_tenth("null,null,null").column("verdict") == strings{"newly_failing"});
}

TEST_CASE_FIXTURE(nights, "a creep from the first run names the conditions at its two ends") {
    for (int n = 0; n < 40; ++n) {
        std::string const mhz = std::to_string(2000 - 10 * n);
        lines.push_back(night(n, 1 + 0.02 * n)
                            .with("mhz", mhz + ',' + mhz + ',' + mhz, "null", "integer", "gauge")
                            .declaring("describes_conditions"));
    }
    auto const found = history();
    REQUIRE(found.column("run") == strings{"r0"});
    CHECK(found.rows[0]["note"].text == containing("mhz differs: 2000 against 1610"));
}

TEST_CASE_FIXTURE(nights, "traits and gaps do not depend on the order of the file") {
    for (int n = 0; n < 24; ++n) {
        char const* const samples = n < 2 || n == 5 ? "null,null,null"
                                    : n < 12        ? "50,50,50"
                                                    : "0,0,0";
        lines.push_back(night(n, 1).with("cycles", samples).declaring(n < 15 ? "" : "device_time"));
    }
    for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(lines)) {
        auto const found = history();
        CHECK(found.column("verdict") == strings{"newly_failing"});
        CHECK(found.err == containing("Not judged: 1 figure "));
    }
}

TEST_CASE_FIXTURE(nights, "work that is no longer done at all is a regression, if zero is worst") {
    auto const verdicts = [&](char const* later_first_call, char const* trait) {
        lines.clear();
        for (int n = 0; n < 20; ++n)
            lines.push_back(
                night(n, 1)
                    .with("graphs", n < 10 ? "1,1,1" : "0,0,0", n < 10 ? "1" : later_first_call)
                    .declaring(trait));
        return history().column("verdict");
    };
    CHECK(verdicts("0", "zero_is_worst") == strings{"regression"});
    CHECK(verdicts("1", "zero_is_worst") == strings{"improvement"});
    CHECK(verdicts("0", "") == strings{"improvement"});
}

TEST_CASE_FIXTURE(nights, "a fall to zero is seen, though one run lies on the way") {
    for (int n = 0; n < 20; ++n) {
        std::string const count = n < 10 ? "3" : n == 10 ? "1" : "0";
        lines.push_back(night(n, 1).with("graphs", "0,0,0", count).declaring("zero_is_worst"));
    }
    auto const found = history();
    CHECK(found.with("new", "0")["key"].text == "first_graphs");
    CHECK(found.with("new", "0")["verdict"].text == "regression");
}

TEST_CASE_FIXTURE(nights, "a first call is followed where compare would take it") {
    auto const changed = [&](char const* samples, char const* type, char const* trait,
                             strings const& flags = {}) {
        lines.clear();
        for (int n = 0; n < 20; ++n)
            lines.push_back(
                night(n, 1).with("x", samples, n < 10 ? "1" : "5", type).declaring(trait));
        return history(flags).column("key");
    };
    strings const first{"first_x"};
    CHECK(changed("0,0,0", "integer", "") == first);
    CHECK(changed("0,0,0", "integer", "", {"--key", "x"}) == first);
    CHECK(changed("0,0,0", "real", "", {"--key", "x"}) == first);
    CHECK(changed("0,0,0", "real", "").empty());
    CHECK(changed("0,1,0", "integer", "").empty());
    CHECK(changed("0,0,0", "integer", "first_call_varies").empty());
    CHECK(changed("0,0,0", "integer", "", {"--ignore-key", "x"}).empty());
}

TEST_CASE_FIXTURE(nights, "a first call that equals its samples gets no row of its own") {
    for (int n = 0; n < 20; ++n)
        lines.push_back(
            night(n, 1).with("x", n < 10 ? "1,1,1" : "2,2,2", n < 10 ? "1" : "2").declaring());
    CHECK(history().column("key") == strings{"per_iter_x"});
    CHECK(history({"--ignore-key", "per_iter_x"}).column("key") == strings{"first_x"});
}

TEST_CASE_FIXTURE(nights, "a script's cache hits are no history") {
    for (int n = 0; n < 20; ++n) {
        line script = night(n, 1);
        script.times = {100};
        char const* const hits = n < 10 ? "0" : "5";
        lines.push_back(script.with("hits", hits, hits).declaring("first_call_varies"));
    }
    CHECK(history().rows.empty());
}

TEST_CASE_FIXTURE(nights, "a label's amount that is whole by chance makes it no count") {
    for (int n = 0; n < 20; ++n) {
        std::string const sums = n < 10   ? R"({"a":100.5})"
                                 : n < 19 ? R"({"a":101.5})"
                                          : R"({"a":102})";
        lines.push_back(night(n, 1)
                            .with("joules", sums + ',' + sums + ',' + sums, "null", "tally")
                            .declaring());
    }
    CHECK(history({"--key", "joules"}).rows.empty());
    CHECK(history({"--key", "joules", "--min-change", "0.5"}).rows.size() == 1);
}

TEST_CASE_FIXTURE(nights, "a key that two names ask for has one value in each run") {
    for (int n = 0; n < 20; ++n)
        lines.push_back(night(n, 1).with("x", "0,0,0", n == 10 ? "5" : "1").declaring());
    for (char const* const keys : {"first_x", "x,first_x", "first_x,first_x"}) {
        auto const found = history({"--key", keys});
        CHECK(found.status == 0);
        CHECK(found.rows.empty());
    }
}

TEST_CASE_FIXTURE(nights, "a peak is followed by the greatest sample of a process") {
    for (int n = 0; n < 20; ++n) {
        char const* const peaks = n < 10 ? "4,4,4" : "4,9,4";
        line result = night(n, 1);
        result.per_round = 3;
        lines.push_back(result.with("depth", peaks, "null", "integer", "peak").declaring());
    }
    CHECK(history({"--key", "depth"}).with("key", "depth")["new"].number() == near(9));
}

TEST_CASE_FIXTURE(nights, "the first call of a count that only repeats closely is left out") {
    for (int n = 0; n < 20; ++n) {
        lines.push_back(
            night(n, 1).with("x", "7,7,7", n < 10 ? "1" : "5").declaring("repeats_closely"));
    }
    CHECK(history().rows.empty());
}

TEST_CASE_FIXTURE(nights, "the first call of one label can be followed") {
    for (int n = 0; n < 20; ++n) {
        char const* const first = n < 10 ? "{}" : R"({"a":5})";
        lines.push_back(night(n, 1).with("ops", "{},{},{}", first, "tally").declaring());
    }
    CHECK(history({"--key", "first_ops[a]"}).column("key") == strings{"first_ops[a]"});
}

TEST_CASE_FIXTURE(nights, "a label that no run has is refused") {
    for (int n = 0; n < 6; ++n)
        lines.push_back(night(n, 1).with("ops", R"({"a":1},{},{})", "{}", "tally").declaring());
    for (char const* const key : {"ops[b]", "first_ops[b]", "per_iter_ops[b]"})
        CHECK(refusal({"history", save("in", lines), "--key", key}) == containing("no result"));
}

TEST_CASE_FIXTURE(nights, "a device's time that comes without samples is not taken for zero") {
    strings arguments{"history"};
    for (int n = 10; n < 22; ++n) {
        std::string const time = (n < 16 ? "\"0.00100" : "\"0.00050") + std::to_string(n) + '"';
        arguments.push_back(
            save(std::to_string(n), {replaced(read(FILES "/nvbench.json"), "\"0.001\"", time)}));
    }
    CHECK(ask(arguments).column("verdict") == strings{"improvement"});
}

TEST_CASE_FIXTURE(nights, "a step's level leaves out a latest run that went on from it") {
    for (int n = 0; n < 8; ++n) lines.push_back(night(n, n < 6 ? 1 : n == 6 ? 3 : 9));
    auto const found = history();
    REQUIRE(found.column("commit") == strings{"c6", "c7"});
    CHECK(found.rows[0]["new"].number() == found.rows[1]["old"].number());
}
