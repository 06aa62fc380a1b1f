// What a verdict may claim, and what a pass must say of itself.
#include "analyst.hpp"

#include <random>
#include <set>

using namespace test;

namespace {

/// Ten rounds of twenty samples. Every `period`-th sample takes 21 times as long.
line stalling(std::size_t period) {
    line result{.name = "a", .per_round = 20};
    for (std::size_t sample = 1; sample <= 200; ++sample) {
        double const jitter = 1 + static_cast<double>(sample % 7) * 1e-3;
        result.times.push_back(jitter * (sample % period == 0 ? 21 : 1));
    }
    return result;
}

line on_machine(double time, double reference) {
    return {.name = "a", .times = around(time), .reference = reference};
}

/// A number for each round of `around`.
std::string eleven(std::string const& number) {
    std::string samples = number;
    for (int round = 1; round < 11; ++round) samples += ',' + number;
    return samples;
}

line with_gauge(char const* key, char const* value) {
    return line{"a", around(1)}.with(key, eleven(value), "null", "integer", "gauge");
}

} // namespace

TEST_CASE_FIXTURE(gate, "processes that differ by 10% raise no alarm, however steady each is") {
    std::mt19937 random{1};
    auto const suite = [&] {
        strings lines;
        for (int id = 0; id < 10; ++id) {
            line result{.name = std::to_string(id), .per_round = 11};
            for (int round = 0; round < 10; ++round) {
                auto const samples = around(std::lognormal_distribution<>{0, 0.1}(random));
                result.times.insert(result.times.end(), samples.begin(), samples.end());
            }
            lines.push_back(result);
        }
        return lines;
    };
    int alarms = 0;
    for (int trial = 0; trial < 40; ++trial) {
        strings const old_side = suite();
        alarms += compare(old_side, suite()).status;
    }
    CHECK(alarms <= 2);
}

TEST_CASE_FIXTURE(gate, "the scatter within one process is not taken for certainty") {
    auto const lone = [](double time) {
        return line{.name = "a", .times = around(time), .per_round = 0};
    };
    auto const said = compare({lone(1)}, {lone(1.08)});
    CHECK(said["s/a"]["verdict"].text == "unsure");
    CHECK(said["s/a"]["ratio_low"].number() == doctest::Approx(1.08 / 1.6).epsilon(1e-3));
    CHECK(compare({lone(1)}, {line{"a", around(1.08)}}).status == 0);
    CHECK(compare({lone(1)}, {lone(1.7)}).status == 1);
}

TEST_CASE_FIXTURE(gate, "a slower machine makes a verdict unsure, and rescales nothing") {
    auto const said = compare({on_machine(1, 1)}, {on_machine(1.3, 1.3)});
    CHECK(said["s/a"]["verdict"].text == "unsure");
    CHECK(said["s/a"]["ratio"].number() == near(1.3));
    CHECK(said["s/a"]["note"].text == "the machine was 30% slower for the new side");

    auto const verdict = [&](double time, double reference) {
        return compare({on_machine(1, 1)}, {on_machine(time, reference)})["s/a"]["verdict"].text;
    };
    CHECK(verdict(2, 1.3) == "regression");
    CHECK(verdict(1.3, 0.7) == "regression");
    CHECK(verdict(0.7, 0.7) == "unsure");
    // A faster machine could hide slower code.
    CHECK(verdict(1, 0.7) == "unsure");
}

TEST_CASE_FIXTURE(gate, "threads whose CPUs have moved apart make no regression, and hide none") {
    auto const side = [](double time, double handoff, double reference = 1) {
        line made = on_machine(time, reference);
        made.handoff = handoff;
        return strings{made};
    };
    double const close = 80e-9, far = 380e-9;
    auto const said = compare(side(1, close), side(1.75, far));
    CHECK(said.status == 3);
    CHECK(said["s/a"]["ratio"].number() == near(1.75));
    CHECK(said["s/a"]["note"].text == containing("farther apart"));
    // A body that only passes data between threads.
    CHECK(compare(side(1, close), side(4.75, far)).status == 3);
    CHECK(compare(side(1, close), side(6, far)).status == 1);
    CHECK(compare(side(1, far), side(2 / 4.75, close)).status == 3);
    CHECK(compare(side(1, far), side(1, close)).status == 3);
    CHECK(compare(side(1, far), side(0.6, close))["s/a"]["verdict"].text == "unsure");
    CHECK(compare(side(1, far), side(1.2, close)).status == 1);
    // Closer CPUs do not make up for a slower machine.
    auto const both = compare(side(1, far), side(1.3, close, 1.3));
    CHECK(both.status == 3);
    CHECK(both["s/a"]["note"].text == containing("30% slower"));
    // The usual scatter costs nothing, and nor does a side that does not say.
    for (double const handoff : {1.2 * close, 0.0}) {
        CHECK(compare(side(1, close), side(1.1, handoff)).status == 1);
        CHECK(compare(side(1, close), side(1, handoff))["s/a"]["verdict"].text == "unchanged");
    }
}

TEST_CASE_FIXTURE(gate, "CPUs that moved apart excuse no count and no first call") {
    auto const side = [](double handoff, std::string const& amount) {
        line made{.name = "a", .times = around(1), .handoff = handoff};
        made.with("calls", eleven(amount) + "1", "null", "real")
            .with("load_s", eleven("1"), amount, "real");
        return strings{replaced(made, R"("load_s":{"type":"real","unit":null)",
                                R"("load_s":{"type":"real","unit":"s")")};
    };
    for (std::string const key : {"calls", "first_load_s"})
        CHECK_MESSAGE(compare(side(80e-9, "1.0"), side(380e-9, "3.0"), {"--key", key}).status == 1,
                      key);
}

TEST_CASE_FIXTURE(gate, "PyTorch's records keep the distance between CPUs") {
    for (bool const is_new : {false, true}) {
        line const made{
            .name = "a", .times = around(is_new ? 3 : 1), .handoff = is_new ? 380e-9 : 80e-9};
        REQUIRE(runsheet({"export", "--to", "pytorch", save("in", {made}), "-o",
                          is_new ? "new.json" : "old.json"})
                    .status == 0);
    }
    CHECK(ask({"compare", "old.json", "new.json"}).status == 3);
}

TEST_CASE_FIXTURE(gate, "a cost that comes in stalls counts") {
    auto const often = compare({stalling(999)}, {stalling(10)});
    CHECK(often["s/a"]["verdict"].text == "regression");
    CHECK(often["s/a"]["ratio"].number() == doctest::Approx(3).epsilon(0.01));

    auto const seldom = compare({stalling(999)}, {stalling(100)}, {"--strict"});
    CHECK(seldom.status == 1);
    CHECK(seldom["s/a"]["note"].text == containing("1.00 s to 1.20 s"));
}

TEST_CASE_FIXTURE(gate, "a pass says what it could have seen, and what it did not judge") {
    strings const both{with_gauge("depth", "4"), line{"wide", around(1, 0.3)}};
    strings old_side = both;
    old_side.push_back(line{"gone", around(1)});
    auto const said = compare(old_side, both);
    CHECK(said.status == 0);
    CHECK(said.err == containing("s/wide may have changed by +31%"));
    CHECK(said.err == containing(": depth."));
    CHECK(said["s/gone"]["verdict"].text == "missing");
    CHECK(compare({stalling(999)}, {stalling(999)}).err == containing("made 20 calls"));
}

TEST_CASE_FIXTURE(gate, "zero is a value like any other") {
    auto const verdict = [&](char const* one, char const* other) {
        return compare({with_gauge("leaked", one)}, {with_gauge("leaked", other)},
                       {"--key", "leaked"})["s/a"]["verdict"]
            .text;
    };
    CHECK(verdict("0", "4096") == "regression");
    CHECK(verdict("0", "0") == "unchanged");
    CHECK(verdict("4096", "0") == "improvement");
    CHECK(verdict("-8", "-2") == "regression");
    CHECK(compare({with_gauge("leaked", "0")}, {with_gauge("leaked", "4096")},
                  {"--key", "leaked", "--min-change", "200"})
              .status == 1);
}

TEST_CASE_FIXTURE(gate, "a count that varies a little is compared") {
    auto const allocating = [](std::string const& zeros) {
        std::string samples = "142" + zeros;
        for (int round = 1; round < 11; ++round)
            samples += (round % 7 == 0 ? ",142" : ",143") + zeros;
        return line{.name = "a", .times = around(1), .iterations = 1000}.with("allocs", samples);
    };
    strings const only_counts{"--strict", "--ignore-key", "per_iter_*time_s"};
    CHECK(compare({allocating("")}, {allocating("")}, only_counts).status == 0);
    auto const said = compare({allocating("")}, {allocating("000")}, only_counts);
    CHECK(said.with("key", "per_iter_allocs")["verdict"].text == "regression");
    CHECK(said.with("key", "per_iter_allocs")["ratio"].number() == near(1000));
}

TEST_CASE_FIXTURE(gate, "a count that has few calls, or rises in few rounds, is never unchanged") {
    auto const once = [](char const* count) {
        return line{.name = "a", .times = {1}, .per_round = 0}.with("allocs", count);
    };
    CHECK(compare({once("1")}, {once("2")}, {"--key", "allocs"})["s/a"]["verdict"].text ==
          "regression");

    auto const rounds = [](std::string const& last_two) {
        return line{.name = "a", .times = around(1), .iterations = 1000}.with(
            "allocs", "142,143,142,143,142,143,142,143,142," + last_two);
    };
    auto const said = compare({rounds("143,142")}, {rounds("143000,142000")}, {"--key", "allocs"});
    CHECK(said["s/a"]["verdict"].text == "unsure");
    CHECK(said["s/a"]["note"].text == containing("0.142 to 26.0"));

    line const without{.name = "a", .times = around(1), .iterations = 1000};
    CHECK(compare({rounds("143,142")}, {without}).with("key", "per_iter_allocs")["verdict"].text ==
          "not_comparable");
    CHECK(compare({rounds("143,142")}, {without}, {"--key", "allocs"})["s/a"]["verdict"].text ==
          "newly_failing");
}

TEST_CASE_FIXTURE(gate, "a peak that one round raises is not unchanged") {
    auto const peaking = [](std::string const& last) {
        return line{"a", around(1)}.with("held", "9,9,9,9,9,9,9,9,9,9," + last, "null", "integer",
                                         "peak");
    };
    auto const said = compare({peaking("9")}, {peaking("18")}, {"--key", "held"});
    CHECK(said["s/a"]["verdict"].text == "unsure");
    CHECK(said["s/a"]["note"].text == containing("9 to 18"));
}

TEST_CASE_FIXTURE(gate, "a script's cache hits follow the cache, and fail no gate") {
    auto const script = [](char const* hits) {
        return line{.name = "a", .times = {100}, .per_round = 0}
            .with("hits", hits, hits)
            .declaring("first_call_varies");
    };
    CHECK(compare({script("0")}, {script("5")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "two runs a side show as much as one does") {
    auto const at = [](double time, int began) {
        return line{"a", around(time), "r" + std::to_string(began), began};
    };
    auto const said = compare({at(1, 1), at(1.1, 2)}, {at(2.1, 3), at(2.3, 4)}, {"--all-runs"});
    CHECK(said["s/a"]["verdict"].text == "regression");
}

TEST_CASE_FIXTURE(gate, "a key that was asked for is judged, or is an error") {
    auto const compiling = [](char const* first, char const* later = "0") {
        return line{"a", around(1)}.with("build_time_s", eleven(later), first, "real");
    };
    strings const asked{"--key", "build_time_s,per_iter_time_s"};
    for (char const* const later : {"0", "null"}) {
        auto const said = compare({compiling("1", later)}, {compiling("3", later)}, asked);
        CHECK(said.with("key", "first_build_time_s")["verdict"].text == "regression");
        CHECK(said.status == 1);
    }
    CHECK(compare({compiling("1")}, {line{"a", around(1)}}, asked).status == 1);
    auto const said = compare({line{"a", around(1)}}, {compiling("1")}, asked);
    CHECK(said.status == 2);
    CHECK(said.err == containing("--key build_time_s"));
}

TEST_CASE_FIXTURE(gate, "a key with no better direction has changed, until one is given") {
    auto const side = [](char const* value) {
        return with_gauge("depth", value).declaring("no_better_direction");
    };
    auto const verdict = [&](strings flags) {
        flags.insert(flags.end(), {"--key", "depth"});
        return compare({side("2")}, {side("4")}, flags)["s/a"]["verdict"].text;
    };
    CHECK(verdict({}) == "changed");
    CHECK(verdict({"--higher-is-better", "dep*"}) == "improvement");
    CHECK(verdict({"--lower-is-better", "depth"}) == "regression");
}

TEST_CASE_FIXTURE(gate, "where zero is worst, doing none of the work is no improvement") {
    auto const verdict = [&](char const* one, char const* other) {
        auto const side = [](char const* first) {
            return line{"a", around(1)}.with("dynamo_unique_graphs", eleven("0"), first);
        };
        return compare({side(one)}, {side(other)})
            .with("key", "first_dynamo_unique_graphs")["verdict"]
            .text;
    };
    CHECK(verdict("1", "0") == "regression");
    CHECK(verdict("0", "1") == "improvement");
    CHECK(verdict("1", "2") == "regression");

    auto const always = [](char const* graphs) {
        return line{"a", around(1)}.with("dynamo_unique_graphs", eleven(graphs), graphs);
    };
    CHECK(compare({always("0")}, {always("5")}).status == 1);
}

TEST_CASE_FIXTURE(gate, "a side's own warnings reach the verdict") {
    line const plain{"a", around(1)};
    auto const said =
        compare({line{"a", around(1.001)}},
                {replaced(plain, R"("attempt")", R"("warnings":["optimised away"],"attempt")")});
    CHECK(said.err == containing("new side: optimised away [s/a]"));
    CHECK(lines_of(said.err).front() == containing("1 warning"));
}

TEST_CASE_FIXTURE(gate, "what makes two runs incomparable is named") {
    auto const warning = [&](std::string const& one, std::string const& other) {
        return compare({line{.name = "a", .times = around(1), .context = one}},
                       {line{.name = "a", .times = around(1), .context = other}})
            .err;
    };
    CHECK(warning(R"("usable_cpus":8)", R"("usable_cpus":1)") == containing("8 against 1"));
    CHECK(warning(R"("cpu_quota":2)", R"("cpu_quota":0.5)") ==
          containing("quotas differ: 2 against 0.5"));
    CHECK(warning(R"("governor":"performance")", R"("governor":"powersave")") ==
          containing("governors differ"));
    CHECK(warning(R"("gpu_max_sm_clock_mhz":1980)", R"("gpu_max_sm_clock_mhz":1410)") ==
          containing("1980 against 1410"));
    CHECK(warning(R"("environment":{})", R"("environment":{"OMP_NUM_THREADS":"2"})") ==
          containing(R"(OMP_NUM_THREADS differs: not set against "2")"));
    // A file that records no variables says nothing of them.
    CHECK(warning("", R"("environment":{"OMP_NUM_THREADS":"2"})") != containing("OMP"));

    auto const cached = [](char const* hits) {
        return line{"a", around(1)}.with("hits", eleven("0"), hits).declaring("first_call_varies");
    };
    CHECK(compare({cached("0")}, {cached("3")}).err == containing("hits is 0"));
    CHECK(compare({with_gauge("gpu_sm_clock_mhz", "1980")}, {with_gauge("gpu_sm_clock_mhz", "990")})
              .err == containing("1980 against 990"));
}

TEST_CASE_FIXTURE(gate, "a key of one's own can describe the conditions") {
    auto const volts = [](char const* value) {
        return with_gauge("volts", value).declaring("describes_conditions");
    };
    CHECK(compare({volts("100")}, {volts("103")}).err == containing("100 against 103"));
    CHECK(compare({volts("100")}, {with_gauge("volts", "90").declaring()}).err ==
          containing("100 against 90"));
    for (line const& other : {volts("101"), volts("null"), line{"a", around(1)}})
        CHECK(compare({volts("100")}, {other}).err != containing("warning"));

    auto const mode = [](char const* samples, char const* type = "text") {
        return line{"a", {1, 1}}
            .with("mode", samples, "null", type, "gauge")
            .declaring("describes_conditions");
    };
    CHECK(compare({mode(R"("eco","eco")")}, {mode(R"("eco","turbo")")}).err ==
          containing(R"(: "eco" against "eco", "turbo")"));
    CHECK(compare({mode(R"("eco","eco")")}, {mode(R"(null,"eco")")}).err != containing("differs"));
    CHECK(compare({mode("true,true", "boolean")}, {mode("false,false", "boolean")}).err ==
          containing(": true against false"));
}

TEST_CASE_FIXTURE(gate, "a probe that changes the conditions must be on both sides") {
    auto const flushed = [](char const* size) {
        return with_gauge("flushed", size).declaring("changes_conditions");
    };
    for (line const& other : {flushed("null"), line{"a", around(1)}})
        CHECK(compare({flushed("64")}, {other}).err == containing("only the old side has flushed"));
    CHECK(compare({flushed("64")}, {flushed("32")}).err != containing("warning"));

    auto const as = [](char const* value, char const* type, char const* kind) {
        return line{"a", around(1)}
            .with("flushed", eleven(value), "null", type, kind)
            .declaring("changes_conditions");
    };
    CHECK(compare({as("false", "boolean", "gauge")}, {as("true", "boolean", "gauge")}).err ==
          containing("only the new side has flushed"));
    CHECK(compare({as("1", "integer", "counter")}, {as("9", "integer", "counter")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a mark of a disturbance is warned of, and fails nothing") {
    auto const resets = [](std::string const& count) {
        return line{"a", around(1)}
            .with("resets", count + ",0,0,0,0,0,0,0,0,0,0")
            .declaring("marks_disturbed");
    };
    auto const said = compare({resets("0")}, {resets("10")});
    CHECK(said.status == 0);
    CHECK(said.err == containing("warning: resets was set during some new samples"));
    CHECK(said.err != containing("old samples"));
    CHECK(said.err != containing("per_iter_resets was"));
}

TEST_CASE_FIXTURE(gate, "a device's time is compared unasked, and must not vanish") {
    for (char const* const type : {"real", "integer"}) {
        auto const on_device = [&](char const* time, char const* trait = "device_time") {
            return line{"a", around(1)}.with("npu", eleven(time), "null", type).declaring(trait);
        };
        auto const verdict = [&](line const& before, line const& after) {
            return compare({before}, {after}).with("key", "per_iter_npu")["verdict"].text;
        };
        CHECK(verdict(on_device("1000"), on_device("3000")) == "regression");
        CHECK(verdict(on_device("1000"), on_device("1010")) == "unchanged");
        CHECK(verdict(on_device("1000", ""), on_device("0")) == "newly_failing");
        CHECK(verdict(on_device("1000"), on_device("0")) == "newly_failing");
        CHECK(compare({on_device("0")}, {on_device("0")}).out != containing("npu"));
        CHECK(compare({on_device("1000")}, {on_device("3000")}, {"--ignore-key", "npu"}).status ==
              0);
    }
}

TEST_CASE_FIXTURE(gate, "a slower host does not explain a slower device") {
    auto const side = [](char const* time, double reference) {
        std::string text = on_machine(1, reference)
                               .with("npu_s", eleven(time), "null", "real")
                               .declaring("device_time");
        return text.replace(text.rfind(R"("unit":null)"), 11, R"("unit":"s")");
    };
    CHECK(compare({side("1.0", 1)}, {side("1.1", 1.2)})
              .with("key", "per_iter_npu_s")["verdict"]
              .text == "regression");
}

TEST_CASE_FIXTURE(gate, "a key named first_x does not hide the first call of x") {
    auto const side = [](char const* first_call) {
        return line{"a", around(1)}
            .with("token_s", eleven("0"), first_call, "real")
            .declaring()
            .with("first_token_s", eleven("5"), "5", "real", "gauge")
            .declaring()
            .with("misses", eleven("0"), first_call)
            .declaring()
            .with("first_misses", eleven("5"), "5", "integer", "gauge")
            .declaring();
    };
    auto const said = compare({side("1")}, {side("9")}, {"--key", "token_s,first_token_s"});
    CHECK(said.with("key", "first(token_s)")["verdict"].text == "regression");
    CHECK(said.with("key", "first_token_s")["verdict"].text == "unchanged");
    CHECK(compare({side("1")}, {side("9")}).with("key", "first(misses)")["new"].text == "9");
    CHECK(compare({side("1")}, {side("9")}, {"--key", "first(misses)"}).status == 1);
}

TEST_CASE_FIXTURE(gate, "a key named first_x is not compared with the first call of x") {
    line const called = line{"a", around(1)}.with("x", eleven("0"), "1", "real").declaring();
    line const named = line{called}.with("first_x", eleven("9"), "9", "real", "gauge").declaring();
    CHECK(compare({called}, {named}, {"--key", "first_x"}).with("key", "first_x")["verdict"].text ==
          "not_comparable");
}

TEST_CASE_FIXTURE(gate, "a key that 0.1.0 lacked has no trait in its files") {
    auto const side = [](char const* count) {
        return line{"a", {1}}.with("torch_graph_breaks", "0", count);
    };
    CHECK(compare({side("1")}, {side("2")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a key that is only spelt like a built-in one means nothing") {
    auto const own = [](char const* value) {
        line result{"a", around(1)};
        for (char const* const key : {"per_iter_cuda_time_s", "gpu_throttled",
                                      "traced_gpu_sm_clock_mhz", "l2_flushed_bytes"})
            result.with(key, eleven(value), "null", "real", "gauge").declaring();
        return result;
    };
    auto const said = compare({own("1")}, {own("5")});
    CHECK(said.status == 0);
    CHECK(said.err != containing("warning"));
}

TEST_CASE_FIXTURE(gate, "a label that may be under (other) is not taken for 0") {
    auto const side = [](std::string const& samples) {
        return strings{line{"a", {1, 1}}.with("work", samples, R"({"x":1})", "tally", "tally")};
    };
    auto const overflowed = side(R"j({"(other)":2,"x":1,"y":4},{"(other)":5,"x":1,"z":1})j");
    auto const whole = side(R"({"x":1,"y":4,"z":1},{"x":1,"y":4,"z":1})");
    auto const said = compare(overflowed, whole, {"--key", "work[x],work[z]"});
    CHECK(said.status != 1);
    CHECK(said.with("key", "per_iter_work[z]")["verdict"].text == "not_comparable");
    CHECK(said.with("key", "per_iter_work[x]")["verdict"].text == "unchanged");
    CHECK(compare(whole, overflowed, {"--key", "work"}).status == 0);
    CHECK(compare(overflowed, overflowed, {"--key", "work[(other)]"}).rows.at(0)["verdict"].text ==
          "not_comparable");
    CHECK(ask({"sheet", save("in", overflowed)}).rows.at(0)["sum_work"].text ==
          R"j({"(other)":12,"x":2})j");

    CHECK(compare(whole, whole, {"--key", "first_work[x]"}).column("key") ==
          strings{"first_work[x]"});
    CHECK(compare(whole, whole, {"--key", "work[w]"}).err == containing("no such label"));
}

TEST_CASE_FIXTURE(gate, "a tally that is empty on both sides has not changed") {
    std::string const empty = line{"a", {1, 1, 1}}.with("why", "{},{},{}", "{}", "tally", "tally");
    CHECK(compare({empty}, {empty}, {"--key", "why"}).status == 0);
}

TEST_CASE_FIXTURE(
    gate, "a count that repeats closely is judged sample by sample, past a threshold of its own") {
    auto const counted = [](std::string const& samples) {
        return strings{
            line{"a", around(1, 0.001, 3)}.with("steps", samples).declaring("repeats_closely")};
    };
    auto const verdict = [&](std::string const& samples, strings const& flags = {}) {
        return compare(counted("1000,2000,3000"), counted(samples), flags)
            .with("key", "per_iter_steps")["verdict"]
            .text;
    };
    CHECK(verdict("1001,2001,2999") == "unchanged");
    CHECK(verdict("1005,2010,3015") == "regression");
    CHECK(verdict("1005,2010,3015", {"--min-count-change", "1"}) == "unchanged");
    CHECK(verdict("900,1800,2700") == "improvement");
    CHECK(verdict("1010,2500,3300") == "unsure");
    CHECK(compare(counted("10,10,10"), counted("15,15,21")).status == 1);
    CHECK(compare(counted("10,20,30"), counted("10,20"), {"--key", "steps"})
              .with("key", "per_iter_steps")["ratio"]
              .number() == 1);
}

TEST_CASE_FIXTURE(gate, "a counting pass that gave nothing never passes in silence") {
    auto const counted = [](std::string const& samples) {
        std::string const text = line{"a", around(1)}.with(
            "instructions", samples, "null", "integer", "counter", "lower", "instructions");
        return replaced(text, R"("traced":)", R"("instructions":)");
    };
    std::string const lost =
        replaced(counted("null"), R"("missing":{})", R"("missing":{"instructions":"no Valgrind"})");
    auto const newly = compare({counted("5,5")}, {lost});
    CHECK(newly.status == 1);
    CHECK(newly.with("key", "per_iter_instructions")["note"].text.ends_with("no Valgrind"));
    CHECK(compare({lost}, {lost}).with("key", "per_iter_instructions")["verdict"].text ==
          "not_comparable");
    CHECK(compare({lost}, {lost}, {"--key", "instructions"}).status == 2);
    CHECK(compare({lost}, {lost}, {"--ignore-key", "per_iter_time_s"}).status == 2);
    CHECK(compare({counted("0,0")}, {line{"a", around(1)}}).status == 1);
}

namespace {

/// A run for each of `counts`, which every sample of `key` has.
strings runs_counting(std::string const& key, strings const& counts, std::string const& trait) {
    strings runs;
    for (auto const& count : counts) {
        int const n = static_cast<int>(runs.size());
        runs.push_back(line{"a", around(1, 0.001, 2), 'r' + std::to_string(n), 1000 + n}
                           .with(key, count + ',' + count, count)
                           .declaring(trait));
    }
    return runs;
}

} // namespace

TEST_CASE_FIXTURE(gate, "with --all-runs, every run's close count is judged") {
    auto const verdict = [&](strings const& before, strings const& after) {
        return compare(runs_counting("steps", before, "repeats_closely"),
                       runs_counting("steps", after, "repeats_closely"), {"--all-runs"})
            .with("key", "per_iter_steps")["verdict"]
            .text;
    };
    CHECK(verdict({"1000"}, {"1500", "1500", "1500"}) == "regression");
    CHECK(verdict({"1000"}, {"1000", "1500", "1500"}) == "unsure");
    CHECK(verdict({"1100", "1000", "1000"}, {"1100"}) == "unsure");

    line const one_sample = line{"a", {1}}.with("steps", "1000").declaring("repeats_closely");
    CHECK(compare({one_sample}, runs_counting("steps", {"1000", "1500"}, "repeats_closely"),
                  {"--all-runs"})
              .with("key", "per_iter_steps")["verdict"]
              .text == "unsure");
}

TEST_CASE_FIXTURE(gate, "one incomplete run among several costs only its own count") {
    auto const side = [](std::string const& count, int incomplete) {
        strings runs;
        for (int n = 0; n < 3; ++n) {
            runs.push_back(line{"a", around(1, 0.001, 2), 'r' + std::to_string(n), 1000 + n}
                               .with("launches", count + ',' + count)
                               .with("lossy", n == incomplete ? "true,false" : "false,false",
                                     "null", "boolean", "gauge")
                               .declaring("marks_incomplete"));
        }
        return runs;
    };
    CHECK(compare(side("100", 1), side("150", -1), {"--all-runs"})
              .with("key", "per_iter_launches")["verdict"]
              .text == "regression");
    CHECK(compare(side("100", -1), side("100", 1), {"--all-runs", "--key", "launches"}).status ==
          0);
}

TEST_CASE_FIXTURE(gate, "a first call's count is exact when it is all that is asked for") {
    auto const before = runs_counting("calls", {"100"}, "");
    auto const after = runs_counting("calls", {"101"}, "");
    for (strings const& flags :
         {strings{"--key", "first_calls"}, {"--ignore-key", "per_iter_calls"}})
        CHECK(compare(before, after, flags).with("key", "first_calls")["verdict"].text ==
              "regression");
}

TEST_CASE_FIXTURE(gate, "a counter that is null keeps its reason") {
    auto const with = [](std::string const& samples) -> std::string {
        return line{"a", {1, 1}}.with("charge", samples, "null", "real");
    };
    auto const lacking =
        replaced(with("null,null"), R"("missing":{})", R"("missing":{"charge":"no sensor"})");
    CHECK(compare({with("1.5,1.5")}, {lacking}, {"--key", "charge"})["s/a"]["note"].text ==
          containing("no sensor"));
}

TEST_CASE_FIXTURE(gate, "a rate that fell as the machine slowed is no regression") {
    auto const side = [](std::string const& rate, double slower) -> strings {
        line made{
            .name = "a", .times = numbers(3, 150 / std::stod(rate)), .reference = 1e-4 * slower};
        made.with("items_per_s", rate + ',' + rate + ',' + rate, "null", "real", "gauge", "higher");
        return {replaced(made, R"("unit":null)", R"("unit":"items/s")")};
    };
    auto const verdict = [&](double slower) {
        return compare(side("150", 1), side("100", slower),
                       {"--key", "items_per_s"})["s/a"]["verdict"]
            .text;
    };
    CHECK(verdict(1) == "regression");
    CHECK(verdict(1.5) == "unsure");
}

TEST_CASE_FIXTURE(gate, "with --all-runs, the order of a side's runs decides no verdict") {
    // A value that ends in ! is incomplete.
    auto const side = [](strings const& values, char const* trait) {
        strings runs;
        for (auto value : values) {
            bool const lossy = value.ends_with('!');
            if (lossy) value.pop_back();
            int const n = static_cast<int>(runs.size());
            runs.push_back(
                line{"a", around(1), 'r' + std::to_string(n), 1000 + n}
                    .with("work", eleven(value), value)
                    .declaring(trait)
                    .with("lossy", eleven(lossy ? "true" : "false"), "null", "boolean", "gauge")
                    .declaring("marks_incomplete"));
        }
        return runs;
    };
    auto const verdicts = [&](strings before, strings after, char const* trait) {
        std::set<std::string> found;
        for (int turn = 0; turn < 2;
             ++turn, std::ranges::reverse(before), std::ranges::reverse(after)) {
            found.insert(compare(side(before, trait), side(after, trait), {"--all-runs"})
                             .with("key", "per_iter_work")["verdict"]
                             .text);
        }
        return strings{found.begin(), found.end()};
    };
    CHECK(verdicts({"9", "9", "9"}, {"0", "0", "9"}, "device_time") == strings{"newly_failing"});
    CHECK(verdicts({"9", "9", "0"}, {"0", "0", "0"}, "device_time") == strings{"newly_failing"});
    CHECK(verdicts({"9", "9", "0"}, {"0", "9", "9"}, "device_time") == strings{"unchanged"});
    CHECK(verdicts({"9", "9", "1!"}, {"20", "20", "20"}, "device_time") == strings{"regression"});
    CHECK(verdicts({"9", "9", "9"}, {"9", "9", "1!"}, "device_time") == strings{"unchanged"});
    CHECK(verdicts({"5", "5", "5"}, {"5", "5", "0"}, "zero_is_worst") == strings{"regression"});
    CHECK(verdicts({"5", "5", "0"}, {"1", "1", "1"}, "zero_is_worst") == strings{"improvement"});
}

TEST_CASE_FIXTURE(gate, "a mark of lost data that only the old side declares holds for the new") {
    auto const side = [](char const* time, char const* lost, char const* trait) {
        return line{"a", around(1)}
            .with("npu", eleven(time), "null", "real")
            .declaring("device_time")
            .with("lost", eleven(lost), "null", "boolean", "gauge")
            .declaring(trait);
    };
    CHECK(compare({side("2", "false", "marks_incomplete")}, {side("1", "true", "")})
              .with("key", "per_iter_npu")["verdict"]
              .text == "newly_failing");
}

TEST_CASE_FIXTURE(gate, "a direction holds for what its flag names, and for nothing else") {
    auto const first_call = [&](char const* named) {
        auto const side = [](char const* count) {
            return line{"a", around(1)}.with("hits", eleven("0"), count).declaring();
        };
        return compare({side("1")}, {side("5")}, {"--higher-is-better", named})
            .with("key", "first_hits")["verdict"]
            .text;
    };
    CHECK(first_call("hits") == "improvement");
    CHECK(first_call("first_hits") == "improvement");
    CHECK(first_call("per_iter_hits") == "regression");

    auto const labelled = [](char const* sums) {
        return line{"a", around(1)}.with("ops", eleven(sums), "null", "tally").declaring();
    };
    CHECK(compare({labelled(R"({"add":10})")}, {labelled(R"({"add":20})")},
                  {"--key", "ops", "--higher-is-better", "ops"})
              .with("key", "per_iter_ops[add]")["verdict"]
              .text == "improvement");
}

TEST_CASE_FIXTURE(gate, "with --all-runs, a run without the figure changes no verdict") {
    auto const run = [](int n, std::string const& value, char const* trait) {
        line made{"a", around(1), 'r' + std::to_string(n), 1000 + n};
        if (value == "absent") return std::string{made};
        std::string const number = value == "other unit" ? "9000" : value;
        std::string const text = made.with("work", eleven(number), number).declaring(trait);
        return value == number ? text : replaced(text, R"("unit":null)", R"("unit":"B")");
    };
    for (char const* const trait : {"", "zero_is_worst", "device_time"}) {
        for (std::string const lack : {"null", "absent", "other unit"}) {
            for (int place = 0; place < 8; ++place) {
                // The latest run says what the unit is.
                if (lack == "other unit" && place % 4 == 3) continue;
                CAPTURE(std::string{trait} + ' ' + lack + ' ' + std::to_string(place));
                strings before, after;
                for (int n = 0; n < 4; ++n) {
                    before.push_back(run(n, n == place ? lack : "9", trait));
                    after.push_back(run(n, n + 4 == place ? lack : "20", trait));
                }
                auto const said = compare(before, after, {"--all-runs"});
                auto const& row = said.with("key", "per_iter_work");
                CHECK(row["verdict"].text == "regression");
                CHECK(row["ratio"].number() == near(20.0 / 9));
            }
        }
    }
}

TEST_CASE_FIXTURE(gate,
                  "with --all-runs, a run whose samples are null still gives its first call") {
    auto const run = [](int n, char const* samples, char const* first) -> std::string {
        return line{"a", around(1), 'r' + std::to_string(n), 1000 + n}
            .with("x", eleven(samples), first)
            .declaring("repeats_exactly");
    };
    auto const said = compare({run(0, "0", "1"), run(1, "0", "1")},
                              {run(0, "0", "1"), run(1, "null", "7")}, {"--all-runs"});
    CHECK(said.with("key", "first_x")["verdict"].text == "unsure");
}

TEST_CASE_FIXTURE(gate, "with --all-runs, a count that was dropped long ago is not missed") {
    auto const run = [](int n) { return line{"a", around(1), 'r' + std::to_string(n), 1000 + n}; };
    auto const said = compare({run(0), run(1).with("x", eleven("3"), "3").declaring(), run(2)},
                              {run(0), run(1), run(2)}, {"--all-runs"});
    CHECK(std::ranges::count(said.column("key"), "per_iter_x") == 0);
}

TEST_CASE_FIXTURE(gate, "counts in different units are not compared") {
    auto const side = [](char const* count) -> std::string {
        return line{"a", around(1)}.with("x", eleven(count), count).declaring();
    };
    auto const said =
        compare({replaced(side("9000"), R"("unit":null)", R"("unit":"B")")}, {side("9")});
    CHECK(said.with("key", "per_iter_x")["verdict"].text == "not_comparable");
    CHECK(std::ranges::count(said.column("verdict"), "improvement") == 0);
}

TEST_CASE_FIXTURE(gate, "each round's first call is a draw") {
    auto const side = [](std::string const& first, std::string const& later) {
        return replaced(line{"a", around(1)}.with("misses", eleven("0"), first), R"("missing")",
                        R"("later_first_calls":{"misses":[)" + later + R"(]},"missing")");
    };
    auto const by_chance = side("100", "101,100,101,101,100,100,101,100,101,100");
    CHECK(compare({by_chance}, {side("101", "100,100,101,101,100,101,101,100,101,100")}).status ==
          0);
    CHECK(compare({by_chance}, {side("100", "200,201,200,200,201,200,201,201,200,200")}).status ==
          1);
    CHECK(compare({side("100", "100,100,100,100")}, {side("101", "101,101,101,101")}).status == 1);
    CHECK(compare({side("100", "")}, {side("101", "")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a first call that is only a little slower has compiled nothing") {
    auto const compiled = [&](char const* one, char const* other) {
        auto const side = [](std::string const& first) {
            return replaced(line{"a", around(1e-5)}, R"("total_time_s":100)",
                            R"("total_time_s":)" + first);
        };
        return compare({side(one)}, {side(other)}, {"--key", "compile_time_s"})["s/a"];
    };
    CHECK(compiled("6e-6", "11e-6")["verdict"].text == "unchanged");
    CHECK(compiled("6e-6", "11e-6")["old"].number() == 0);
    CHECK(compiled("6e-6", "0.5")["verdict"].text == "regression");
}

TEST_CASE_FIXTURE(gate, "durations, peaks, percentiles and float counters are judged unasked") {
    auto const status = [&](char const* kind, char const* unit, char const* better = "lower",
                            bool is_percentile = false) {
        auto const side = [&](std::string const& value) {
            std::string text = replaced(line{"a", around(1)}
                                            .with("x", eleven(value), "null", "real", kind, better)
                                            .declaring(),
                                        R"("unit":null)", R"("unit":)" + std::string{unit});
            return is_percentile ? replaced(text, R"("attempt")",
                                            R"("pooled":{"x":)" + value + R"(},"attempt")")
                                 : text;
        };
        return compare({side("1.5")}, {side("150")}).status;
    };
    CHECK(status("counter", R"("s")") == 1);
    CHECK(status("counter", "null") == 1);
    CHECK(status("counter", "null", "higher") == 0);
    CHECK(status("peak", R"("bytes")") == 1);
    CHECK(status("gauge", R"("s")", "lower", true) == 1);
    CHECK(status("gauge", "null") == 0);
    CHECK(status("peak", R"("s")") == 0);
}

TEST_CASE_FIXTURE(gate, "a wait for a CPU that another program held is no part of the time") {
    auto const side = [](double wall, std::string const& cpu, std::string const& wait,
                         std::string const& more = {}) {
        line made{.name = "a", .times = numbers(11, wall), .context = R"("usable_cpus":2)" + more};
        return replaced(made.with("total_cpu_time_s", eleven(cpu), "null", "real"),
                        R"("reference_time_s")",
                        R"("cpu_wait":)" + wait + R"(,"reference_time_s")");
    };
    auto const against_quiet = [&](std::string const& other) {
        return compare({side(1, "1", "0")}, {other})["s/a"];
    };
    CHECK(against_quiet(side(4, "1", "0.75"))["ratio"].number() == near(1));
    CHECK(against_quiet(side(8, "2", "0.75"))["verdict"].text == "regression");
    // It slept, or waited for its own threads.
    CHECK(against_quiet(side(4, "1", "0"))["verdict"].text == "regression");
    CHECK(against_quiet(side(8, "16", "0.875"))["verdict"].text == "regression");
    // Two threads shared a CPU with another program, or a GPU may have worked meanwhile.
    CHECK(against_quiet(side(2, "2", "0.5"))["verdict"].text == "unsure");
    CHECK(against_quiet(side(5, "5", "0.5"))["verdict"].text == "unsure");
    CHECK(against_quiet(side(4, "1", "0.75", R"(,"gpu":"A")"))["new"].number() == 4);
    CHECK(against_quiet(side(4, "1", "0.75", R"(,"gpu":"A")"))["verdict"].text == "unsure");
}

TEST_CASE_FIXTURE(gate,
                  "Google Benchmark's time off the CPU is a wait as far as the load explains it") {
    auto const time = [&](std::string const& name, std::string const& wall,
                          std::string const& load) {
        save("in",
             {R"({"context":{"num_cpus":2,"load_avg":[)", load, R"(]},"benchmarks":[{"name":")",
              name, R"(","iterations":9,"time_unit":"s","cpu_time":1,"real_time":)", wall, "}]}"});
        return ask({"sheet", "in"}).rows.at(0)["time_s"].number();
    };
    CHECK(time("f", "4.5", "9.4,9,6") == near(1));
    CHECK(time("f", "4.5", "0.2,9,6") == 4.5);
    CHECK(time("f", "4.5", "") == 4.5);
    CHECK(time("f", "100", "9.4,9,6") > 90);
    CHECK(time("f/real_time", "4.5", "9.4,9,6") == 4.5);

    // The same body may have blocked on both sides.
    time("f", "4.5", "9.4");
    std::string const crowded = read(folder / "in");
    CHECK(compare({crowded}, {replaced(crowded, "9.4", "0.1")}).status == 3);
    // Or only on the new side.
    CHECK(
        compare({replaced(crowded, "4.5", "1")}, {crowded}, {"--assume-noise", "1"})["f"]["verdict"]
            .text == "unsure");
    // However sure the rest is, what was left out may be a doubling.
    auto const hidden =
        compare({replaced(crowded, "4.5", "2")}, {crowded}, {"--assume-noise", "1"});
    CHECK(hidden.status == 3);
    CHECK(hidden["f"]["ratio_high"].number() == near(2.25));
    // One crowded run among many sways neither the middle nor the guess.
    auto const quiet = [&](double wall) {
        strings runs;
        for (int run = 0; run < 8; ++run)
            runs.push_back(replaced(replaced(crowded, "9.4", "0.0" + std::to_string(run)), "4.5",
                                    std::to_string(wall + run / 1000.0)) +
                           '\n');
        return runs;
    };
    strings mixed = quiet(1);
    mixed.push_back(crowded + '\n');
    CHECK(compare(mixed, quiet(1.3)).status == 1);
    CHECK(compare(quiet(1.0001), mixed).status == 0);
    strings nights;
    for (int night = 10; night < 30; ++night)
        nights.push_back(
            replaced(night < 20 ? crowded : replaced(crowded, "9.4", "0.1"), R"("num_cpus")",
                     R"("date":"2026-01-)" + std::to_string(night) + R"( 00:00:00","num_cpus")") +
            '\n');
    auto const over_time = ask({"history", save("nights", nights)});
    CHECK(over_time.status == 0);
    CHECK(std::ranges::count(over_time.column("verdict"), "regression") == 0);
    CHECK(compare({crowded}, {replaced(crowded, R"("cpu_time":1)", R"("cpu_time":3)")}).status ==
          1);
}

TEST_CASE_FIXTURE(gate, "one process on a crowded machine says less of a time") {
    auto const side = [](double cpu, double wait) {
        return R"({"context":{"num_cpus":2,"load_avg":[3]},"benchmarks":[{"name":"f",)"
               R"("iterations":9,"time_unit":"s","cpu_time":)" +
               std::to_string(cpu) + R"(,"real_time":)" + std::to_string(cpu + wait) + "}]}";
    };
    CHECK(compare({side(1, 0)}, {side(1.8, 0)}).status == 1);
    CHECK(compare({side(1, 0)}, {side(1.8, 0.04)}).status == 3);
    CHECK(compare({side(1, 0.02)}, {side(1.8, 0)}).status == 3);
    CHECK(compare({side(1, 0.02)}, {side(2.2, 0.04)}).status == 1);
    CHECK(compare({side(1, 0.02)}, {side(1.8, 0.04)}, {"--assume-noise", "60"}).status == 1);
    // A slow moment for the old side may hide most of a slowdown.
    CHECK(compare({side(1, 0)}, {side(1.2, 0)}).status == 0);
    CHECK(compare({side(1, 0.02)}, {side(1.2, 0)}).status == 3);
}

TEST_CASE_FIXTURE(gate, "a gate on instructions fails for a time that surely rose by half") {
    auto const side = [](numbers const& times, char const* count) {
        return replaced(line{"a", times}.with("instructions", count, "null", "integer", "counter",
                                              "lower", "instructions"),
                        R"("traced":)", R"("instructions":)");
    };
    auto const status = [&](numbers const& one, numbers const& other, strings flags = {}) {
        flags.insert(flags.end(), {"--key", "instructions"});
        return compare({side(one, "100,100")}, {side(other, "91,91")}, flags).status;
    };
    CHECK(status(around(1), around(2.3)) == 1);
    CHECK(status(around(1), around(2.3), {"--ignore-key", "per_iter_time_s"}) == 0);
    CHECK(status(around(1), around(1.3)) == 0);
    CHECK(status({1}, {2.3}) == 0);
}

TEST_CASE_FIXTURE(gate, "a small amount that repeats closely is judged like a large one") {
    auto const side = [](char const* joules) {
        return line{"a", around(1)}
            .with("energy", eleven(joules), "null", "real")
            .declaring("repeats_closely");
    };
    CHECK(compare({side("1e-5")}, {side("1e-3")}).status == 1);
}

TEST_CASE_FIXTURE(gate, "Google Benchmark's files of one second are two draws") {
    auto const file = [](std::string const& time) {
        return R"({"context":{"date":"2026-01-01 00:00:00"},"benchmarks":[{"name":"f",)"
               R"("iterations":9,"time_unit":"s","real_time":)" +
               time + "}]}\n";
    };
    auto const said = compare({file("1"), file("1.01")}, {file("3"), file("3.01")});
    CHECK(said.status == 1);
    CHECK(said["f"]["old"].number() == near(std::sqrt(1.01)));
    CHECK(ask({"sheet", save("copies", {file("1"), file("1")})}).rows.size() == 1);
}
