#include "analyst.hpp"

#include <csignal>

using namespace test;

namespace {

struct referee : analyst {
    /// A program whose n-th process, of those of both sides, reports `lines[n]`, again and again.
    std::string pretender(std::string const& name, strings const& lines) const {
        save(name + ".lines", lines);
        return script(name,
                      "for out; do :; done; [ $out = --help ] && exit; mkdir -p \"$out\"; echo " +
                          name +
                          " >>order\n"
                          "sed -n \"$((($(wc -l <order) - 1) % " +
                          std::to_string(lines.size()) + " + 1))p\" " + name +
                          ".lines >\"$out/results.jsonl\"");
    }

    /// The machine's speed changes threefold from pair to pair, and a little within each.
    static strings drifting(double time) {
        strings lines;
        for (int process = 0; process < 34; ++process) {
            int const pair = process / 2;
            lines.push_back(line{
                "a", around(time * (1 + pair * 7 % 17 / 8.0) * (1 + process * 5 % 11 * 1e-3))});
        }
        return lines;
    }
};

} // namespace

TEST_CASE_FIXTURE(referee, "pairs cancel the machine's drift, so 5% is found and nothing is not") {
    auto const old_program = pretender("old", drifting(1));
    auto const slower = ask({"ab", old_program, pretender("slower", drifting(1.05))});
    CHECK(slower.status == 1);
    CHECK(slower["s/a"]["ratio"].number() == doctest::Approx(1.05).epsilon(0.01));
    auto const order = lines_of(read(folder / "order"));
    for (std::size_t i = 0; i + 1 < order.size(); i += 2) CHECK(order[i] != order[i + 1]);

    auto const same = ask({"ab", old_program, pretender("same", drifting(1)), "--strict"});
    CHECK(same.status == 0);
    CHECK(same["s/a"]["verdict"].text == "unchanged");
    CHECK(ask({"ab", old_program, pretender("faster", drifting(0.8))})["s/a"]["verdict"].text ==
          "improvement");
}

TEST_CASE_FIXTURE(referee, "out of time it is inconclusive, and says how to go on") {
    auto const steady = pretender("old", {line{"a", around(1)}});
    auto const jumpy = pretender(
        "new", {line{"a", {1, 1}}, line{"a", {1, 1}}, line{"a", {3, 3}}, line{"a", {3, 3}}});
    auto const said = ask({"ab", steady, jumpy, "--time-budget", "0"});
    CHECK(said.status == 3);
    CHECK(said["s/a"]["verdict"].text == "unsure");
    CHECK(lines_of(said.err).back().ends_with("./old ./new --time-budget 0 --time-budget 60"));
    CHECK(ask({"ab", steady, steady, "--time-budget", "0", "--time-budget", "60"})["s/a"]["note"]
              .text == "8 pairs");
    CHECK(ask({"ab", steady, jumpy, "--time-budget", "0", "--strict"}).status == 1);
}

TEST_CASE_FIXTURE(referee, "a failure in a later process is a new failure, and counts are exact") {
    line const good{"a", around(1)};
    auto const flaky =
        ask({"ab", pretender("old", {good}),
             pretender("new", {good, good, good, good, line{.name = "a", .status = "crashed"},
                               line{.name = "a", .status = "crashed"}})});
    CHECK(flaky.status == 1);
    CHECK(flaky["s/a"]["verdict"].text == "newly_failing");

    auto const counted =
        ask({"ab", pretender("old", {line{good}.with("dynamo_graph_breaks", "0,0", "1")}),
             pretender("new", {line{good}.with("dynamo_graph_breaks", "0,0", "2")})});
    CHECK(counted.status == 1);
    CHECK(counted.rows.at(0)["key"].text == "first_dynamo_graph_breaks");
}

TEST_CASE_FIXTURE(referee,
                  "one failure of the old program costs one pair, and hides no regression") {
    strings flaky(40, line{"a", around(1)});
    flaky[0] = flaky[4] = flaky[5] = line{.name = "a", .status = "crashed"};
    auto const said =
        ask({"ab", pretender("old", flaky), pretender("new", {line{"a", around(2)}})});
    CHECK(said["s/a"]["verdict"].text == "regression");
    CHECK(said["s/a"]["note"].text == "8 pairs");
}

// Tukey and McLaughlin's interval, worked out with mpmath: the mean of the middle six logarithms,
// their winsorized squares over 6 * 5, and t for 5 degrees and a risk of 0.01.
TEST_CASE_FIXTURE(referee, "the first look takes a fifth of the risk") {
    strings slower;
    for (double const time : {1.50, 1.52, 1.47, 1.55, 1.49, 1.90, 1.51, 1.48})
        slower.insert(slower.end(), 2, line{"a", {time, time}});
    auto const said = ask({"ab", pretender("old", {line{"a", {1, 1}}}), pretender("new", slower)});
    CHECK(said["s/a"]["ratio"].number() == near(1.5081640328097368));
    CHECK(said["s/a"]["ratio_low"].number() == near(1.4543294763921706));
    CHECK(said["GEOMEAN"]["ratio_low"].text == said["s/a"]["ratio_low"].text);
}

TEST_CASE_FIXTURE(referee, "real programs run one experiment at a time, whatever its name") {
    auto const old_program = script("old", "exec " SUBJECT " basics --extra 'f(x[0])+$' \"$@\"");
    auto const new_program =
        script("new", "exec " SUBJECT " basics --extra 'f(x[0])+$' --extra extra \"$@\"");
    auto const said = ask({"ab", old_program, new_program, "-k", "n=8|x", "--time-budget", "0",
                           "--min-change", "1000", "--output-dirname", "kept", "--",
                           "--iterations-per-run", "2", "--repeat", "3"});
    CHECK_MESSAGE((said.status == 0 || said.status == 3), said.err);
    CHECK(said["basics/extra"]["verdict"].text == "new");
    for (char const* const id : {"basics/count/n=8", "basics/count/n=80", "basics/f(x[0])+$"})
        CHECK(said[id]["note"].text == containing("3 pairs"));
    CHECK(said.err == containing(" equal"));
    CHECK(ask({"sheet", "kept", "-k", "n=8$"}).column("iterations") == strings(6, "2"));
}

TEST_CASE_FIXTURE(referee,
                  "a program that cannot be used is an error, and Ctrl-C leaves nothing behind") {
    auto const good = pretender("good", {line{"a", around(1)}});
    CHECK(refusal({"ab", good, "./absent"}) == containing("cannot run ./absent"));
    CHECK(refusal({"ab", good, script("other", "echo usage: other; exit 1")}) ==
          containing("usage: other"));
    CHECK(refusal({"ab", good, good, "--", "--run-id=x"}) == containing("--run-id"));

    std::filesystem::create_directory(folder / "tmp");
    program running{{RUNSHEET, "ab", good, script("hangs", "echo $$ >pid; exec sleep 600")},
                    folder.path(),
                    {"TMPDIR=" + folder / "tmp"}};
    REQUIRE(eventually([&] { return read(folder / "pid").ends_with('\n'); }));
    kill(running.pid(), SIGINT);
    CHECK(running.wait().status == 128 + SIGINT);
    CHECK(kill(std::stoi(read(folder / "pid")), 0) != 0);
    CHECK(std::filesystem::is_empty(folder / "tmp"));
}

TEST_CASE_FIXTURE(analyst, "what ab keeps is never compared by the order of its runs") {
    save("bench", {"#!/bin/sh\nexec " SUBJECT " basics \"$@\"\n"});
    std::filesystem::permissions(folder / "bench", std::filesystem::perms::owner_all);
    CHECK(runsheet({"ab", "--time-budget", "0", "--output-dirname", "kept", "-k", "talk", "bench",
                    "bench"})
              .out == containing("--all-runs"));
    CHECK(refusal({"compare", "kept"}) == containing("both programs"));
    CHECK(ask({"compare", "kept", "--old", "ab_side=old", "--new", "ab_side=new", "--all-runs"})
              .err != containing("leaves out"));
    CHECK(refusal({"compare", "kept", "kept"}) == containing("both programs"));

    for (std::string const name : {"one", "two"})
        CHECK(shell("./bench -k talk --repeat 1 --output-dirname kept --run-id " + name).status ==
              0);
    CHECK(ask({"compare", "kept"}).err == containing("Old is run one, and new is run two"));
    CHECK(refusal({"compare", "kept", "--new", "ab_side=new"}) == containing("no earlier run"));
}

TEST_CASE_FIXTURE(referee, "a count that varies gets its pairs when no timing is asked for") {
    auto const retrying = [](int usual) {
        strings lines;
        for (int const more : {0, 3, 1, 4, 2}) {
            lines.push_back(line{"a", {1, 1}}.with("retries", std::to_string(usual + more) + ',' +
                                                                  std::to_string(usual + 9)));
        }
        return lines;
    };
    auto const said = ask({"ab", pretender("old", retrying(1000)), pretender("new", retrying(1080)),
                           "--key", "retries"});
    CHECK(said["s/a"]["verdict"].text == "regression");
}

TEST_CASE_FIXTURE(referee,
                  "data that the old program loses in its first run costs only that pair") {
    auto const process = [](char const* time, char const* lost) {
        return line{"a", {1, 1}}
            .with("npu", time, "null", "real")
            .declaring("device_time")
            .with("lost", lost, "null", "boolean", "gauge")
            .declaring("marks_incomplete");
    };
    strings old_lines(40, process("1,1", "false,false"));
    old_lines[0] = old_lines[1] = process("1,1", "true,true");
    auto const said =
        ask({"ab", pretender("old", old_lines), pretender("new", {process("2,2", "false,false")})});
    CHECK(said.with("key", "per_iter_npu")["verdict"].text == "regression");
}

TEST_CASE_FIXTURE(referee, "a null in the first pair changes no verdict") {
    for (std::string const type : {"real", "integer"}) {
        auto const process = [&](char const* work) {
            return line{"a", {1, 1}}
                .with("work", work, "null", type, "counter", "higher")
                .declaring("zero_is_worst");
        };
        for (std::string const lacking : {"old", "new", "both"}) {
            CAPTURE(type + ' ' + lacking);
            std::filesystem::remove(folder / "order");
            strings older(60, process("10,10")), newer(60, process("5,5"));
            if (lacking != "new") older[0] = process("null,null");
            if (lacking != "old") newer[1] = process("null,null");
            auto const said =
                ask({"ab", pretender("old", older), pretender("new", newer), "--key", "work"});
            CHECK(said["s/a"]["verdict"].text == "regression");
            CHECK(std::ranges::count(said.column("id"), "s/a") == 1);
        }
    }
}

TEST_CASE_FIXTURE(referee, "a figure that the new program lost fails, though no more pairs come") {
    auto const process = [](char const* time) {
        return line{"a", {1, 1}}.with("npu", time, "null", "real").declaring("device_time");
    };
    strings older(40, line{.name = "a", .status = "crashed"});
    older[0] = process("1,1");
    auto const said =
        ask({"ab", pretender("old", older), pretender("new", {process("null,null")})});
    CHECK(said.with("key", "per_iter_npu")["verdict"].text == "newly_failing");
}
