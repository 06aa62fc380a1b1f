#include "analyst.hpp"

#include <runsheet/metrics/cache_timings.hpp>
#include <runsheet/schema/fields.hpp>

#include <cmath>
#include <random>

using namespace test;

namespace {

numbers const before{10.1, 9.8, 10.4, 10.0, 9.9, 10.2, 31.0, 10.3, 9.7, 10.05, 10.15};
numbers const after{10.9, 11.3, 10.7, 11.0, 11.8, 10.6, 11.1, 11.2};

void check_interval(json const& row, double ratio, double low, double high) {
    CHECK(row["ratio"].number() == near(ratio));
    CHECK(row["ratio_low"].number() == doctest::Approx(low).epsilon(1e-8));
    CHECK(row["ratio_high"].number() == doctest::Approx(high).epsilon(1e-8));
}

} // namespace

TEST_CASE_FIXTURE(analyst, "a result for which CUDA could not start is no improvement") {
    std::string const fast = replaced(line{"a", around(1e-8)}, R"("attempt")",
                                      R"("warnings":["CUDA cannot start: no"],"attempt")");
    save("good", {line{"a", around(1e-4)}});
    CHECK(ask({"compare", "good", save("failed", {fast})})["s/a"]["verdict"].text ==
          "newly_failing");
    CHECK(ask({"compare", "failed", "good"})["s/a"]["verdict"].text == "fixed");
    CHECK(ask({"compare", "failed", "failed"}).err == containing("CUDA"));
}

// Yuen's test on the logarithms, with a fifth trimmed, worked out with mpmath for a risk of
// 0.05 / k. Each time is a round.
TEST_CASE_FIXTURE(gate, "ratios and intervals are Yuen's, with the risk shared among the rows") {
    auto const last_row = [&](strings const& old_side, strings const& new_side) {
        return compare(old_side, new_side).rows.at(old_side.size() - 1);
    };
    check_interval(
        last_row({line{"a", before}}, {line{.name = "a", .times = after, .iterations = 7}}),
        1.0923143250737415, 1.0602656298922768, 1.1253317575544983);
    check_interval(last_row({line{"a", {10.1, 9.8, 10.4}}}, {line{"a", {10.9, 11.3, 10.7, 11.0}}}),
                   1.0867427581334508, 1.0242529601350385, 1.1530450663279457);
    auto const four = [](numbers const& times) {
        return strings{line{"a", times}, line{"b", times}, line{"c", times}, line{"d", times}};
    };
    check_interval(last_row(four(before), four(after)), 1.0923143250737415, 1.0486928631247845,
                   1.1377502667521535);
}

TEST_CASE_FIXTURE(gate,
                  "the exit status tells no regression, a regression and unusable input apart") {
    strings const base{line{"a", around(1)}, line{"b", around(2)}};
    auto const faster = compare(base, {line{"a", around(0.8)}, line{"b", around(1.6)}});
    CHECK(faster.status == 0);
    CHECK(faster.column("verdict") == strings{"improvement", "improvement", "null"});
    auto const slower = compare(base, {line{"a", around(0.5)}, line{"b", around(2.4)}});
    CHECK(slower.status == 1);
    CHECK(slower.rows[0]["id"].text == "s/b");
    CHECK(slower.rows[0]["verdict"].text == "regression");
    CHECK(slower["GEOMEAN"]["ratio"].number() == near(std::sqrt(0.6)));
    CHECK(compare({line{.name = "a", .status = "error"}}, {line{"a", around(1)}}).status == 0);
    CHECK(compare(base, {"nonsense"}).status == 2);
    CHECK(compare(base, {line{"c", around(1)}}).status == 2);
    CHECK(compare(base, base, {"--key", "tpyo"}).status == 2);
}

TEST_CASE_FIXTURE(gate, "a change must exceed both its noise and the minimum size") {
    auto const verdict = [&](numbers const& one, numbers const& other, strings const& flags = {}) {
        return compare({line{"a", one}}, {line{"a", other}}, flags)["s/a"]["verdict"].text;
    };
    CHECK(verdict(around(500e-6), around(501.5e-6)) == "unchanged");
    CHECK(verdict(around(500e-6), around(501.5e-6), {"--min-change", "0.2%"}) == "regression");
    CHECK(verdict(around(1), around(1.05)) == "regression");
    CHECK(verdict(around(1, 0.5), around(1.1, 0.5)) == "unsure");
    CHECK(verdict(around(1, 0.5), around(1, 0.5)) == "unsure");

    CHECK(verdict({1}, {1.08}) == "unsure");
    CHECK(verdict({1}, {1.08}, {"--assume-noise", "5"}) == "regression");
    CHECK(verdict({1}, {1.55}) == "unsure");
    CHECK(verdict({1}, {1.65}) == "regression");
    CHECK(verdict({1}, {1}) == "unsure");
    CHECK(verdict({1}, {1}, {"--assume-noise", "5"}) == "unchanged");
}

TEST_CASE_FIXTURE(gate, "what may be much worse, and is not sure, is inconclusive") {
    auto const said = [&](numbers const& one, numbers const& other) {
        return compare({line{"a+", one}, line{"b", around(1)}},
                       {line{"a+", other}, line{"b", around(1)}});
    };
    CHECK(said({1}, {1.2}).status == 0);
    CHECK(said({1}, {1.3}).status == 3);
    CHECK(said({1.3}, {1}).status == 0);
    CHECK(said({0.5, 1, 2}, {0.5, 1, 2}).status == 3);
    CHECK(
        lines_of(said({1}, {1.3}).err).back().ends_with("runsheet compare OLD_FOLDER NEW_FOLDER"));
    CHECK(compare({line{"a", {1}}, line{"b", {1}}}, {line{"a", {1.3}}, line{"b", {2}}}).status ==
          1);

    auto const built = [](double time) {
        return replaced(line{"a+", {time}}, R"("attempt")", R"("fingerprint":"f","attempt")");
    };
    CHECK(lines_of(compare({built(1)}, {built(1.3)}).err)
              .back()
              .ends_with(R"(runsheet ab OLD_PROGRAM NEW_PROGRAM -k '^(s/a\+)$')"));
}

TEST_CASE_FIXTURE(gate,
                  "people read the verdict first, and each change with the digits that show it") {
    auto const side = [](double time, char const* nodes) {
        return strings{line{"a", around(time)}, line{"b", around(1)}.with("nodes", nodes)};
    };
    save("old", side(1, "100000,100000"));
    save("new", side(1.09, "100003,100003"));
    auto const lines = lines_of(runsheet({"compare", "old", "new"}).out);
    CHECK(lines.at(0).starts_with("FAILED"));
    CHECK(lines.at(3) == containing(" +9% "));
    CHECK(lines.at(4) == containing(" +0.003% "));

    std::string const comment = runsheet({"compare", "old", "new", "--format", "markdown"}).out;
    CHECK(comment.starts_with("**FAILED"));
    CHECK(comment.find("regression |") < comment.find("<details>"));
    CHECK(comment.find("unchanged |") > comment.find("<details>"));
    CHECK(comment.ends_with("</details>\n"));

    strings older, newer;
    for (int id = 0; id < 2000; ++id) {
        older.push_back(line{std::to_string(id), {1, 1}});
        newer.push_back(line{std::to_string(id), {1.0 + id % 2, 1.0 + id % 2}});
    }
    CHECK(runsheet({"compare", save("old", older), save("new", newer), "--format", "markdown"})
              .out.size() < 65'536);
}

TEST_CASE_FIXTURE(gate, "three hundred noisy experiments together raise no false alarm") {
    std::mt19937 random{1};
    auto const noisy = [&] {
        strings lines;
        for (int i = 0; i < 300; ++i) {
            numbers times(10);
            for (double& each : times) each = std::lognormal_distribution<>{0, 0.2}(random);
            lines.push_back(line{std::to_string(i), times});
        }
        return lines;
    };
    auto const one = noisy();
    auto const verdicts = compare(one, noisy()).column("verdict");
    CHECK(std::ranges::count(verdicts, "unsure") == 300);
}

TEST_CASE_FIXTURE(gate,
                  "what is missing, new, failing or zero is named, and stays out of the geomean") {
    strings const old_side{line{"same", around(1)},
                           line{"gone", around(1)},
                           line{"zero", {0, 0}},
                           line{"breaks", around(1)},
                           line{.name = "mended", .status = "error"},
                           line{.name = "broken", .status = "error"},
                           line{"skips", around(1)}};
    strings new_side{line{"same", around(1.01)},
                     line{"fresh", around(9)},
                     line{"zero", around(3e-3)},
                     line{"mended", around(1)},
                     line{.name = "broken", .status = "error"},
                     line{.name = "skips", .status = "skipped"}};
    auto const said = compare(old_side, new_side);
    CHECK(said.status == 0);
    CHECK(said.column("verdict") == strings{"unchanged", "new", "not_comparable", "fixed",
                                            "still_failing", "missing", "missing", "missing",
                                            "null"});
    CHECK(said["s/zero"]["ratio"].is_null());
    CHECK(said["GEOMEAN"]["ratio"].number() == near(1.01));
    CHECK(compare(old_side, new_side, {"--strict"}).status == 1);
    new_side.push_back(line{.name = "breaks", .status = "timeout"});
    auto const failing = compare(old_side, new_side);
    CHECK(failing.status == 1);
    CHECK(failing["s/breaks"]["verdict"].text == "newly_failing");
    CHECK(failing["s/breaks"]["note"].text == "timeout: it broke");
}

TEST_CASE_FIXTURE(gate, "a count that never varies is compared exactly") {
    auto const timed = [](int iterations) {
        return line{.name = "a", .times = around(1), .iterations = iterations};
    };
    auto const kernels = [&](std::string const& samples) {
        return timed(1).with("cuda_kernels", samples, "null", "integer", "counter", "lower",
                             "traced");
    };
    auto const more = compare({kernels("5000,5000")}, {kernels("5005,5005")});
    CHECK(more.status == 1);
    CHECK(more.with("key", "per_iter_cuda_kernels")["new"].number() == 1001);
    CHECK(compare({kernels("5000,5000")}, {kernels("5005,5005")}, {"--ignore-key", "cuda_*"})
              .status == 0);
    CHECK(compare({kernels("10,10")}, {kernels("15,20")}).status == 1);
    CHECK(compare({kernels("10,15")}, {kernels("15,20")}).status == 3);

    auto const breaks = compare({timed(1).with("dynamo_graph_breaks", "0,0", "0")},
                                {timed(1).with("dynamo_graph_breaks", "0,0", "1")});
    CHECK(breaks.status == 1);
    CHECK(breaks.with("key", "first_dynamo_graph_breaks")["ratio"].is_null());

    auto const found = [&](std::string const& samples) {
        return timed(1).with("found", samples, "null", "integer", "counter", "higher");
    };
    CHECK(compare({found("2,2")}, {found("3,3")}).with("key", "per_iter_found")["verdict"].text ==
          "improvement");

    CHECK(compare({timed(2).with("calls", "6,6", "3")}, {timed(5).with("calls", "15,15", "3")})
              .rows.size() == 2);
    CHECK(
        compare({timed(700).with("flushes", "1,1")}, {timed(600).with("flushes", "1,1")}).status ==
        0);
    for (char const* const key : {"minor_page_faults", "local_fx_graph_cache_misses"})
        CHECK(compare({timed(1).with(key, "0,0", "1")}, {timed(1).with(key, "0,0", "2")}).status ==
              0);
}

TEST_CASE_FIXTURE(gate, "a key gets no meaning from its spelling") {
    auto const first_call = [&](char const* key, bool has_traits) {
        auto const side = [&](char const* count) {
            line made = line{"a", around(1)}.with(key, "0,0", count);
            return has_traits ? made.declaring() : made;
        };
        return compare({side("1")}, {side("2")}).status;
    };
    CHECK(first_call("tile_cache_misses", false) == 1);
    CHECK(first_call("minor_page_faults", true) == 1);
    CHECK(first_call("minor_page_faults", false) == 0);
}

TEST_CASE_FIXTURE(gate, "a trait holds if either side declares it") {
    auto const side = [](char const* samples, char const* trait) {
        return line{"a", around(1)}.with("waits", samples).declaring(trait);
    };
    CHECK(compare({side("1,1", "")}, {side("2,2", "")}).status == 1);
    for (char const* const trait : {"depends_on_machine", "no_better_direction"}) {
        CHECK(compare({side("1,1", trait)}, {side("2,2", "")}).status == 0);
        CHECK(compare({side("1,1", "")}, {side("2,2", trait)}).status == 0);
    }
}

TEST_CASE_FIXTURE(gate, "the first release's CacheTimings is known under any prefix") {
    auto const side = [](char const* first_misses) {
        line made{"a", around(1)};
        for (std::string_view const key : runsheet::keys<runsheet::CacheTimings>)
            made.with("mine_" + std::string{key}, "0,0", key == "misses" ? first_misses : "0");
        return made;
    };
    CHECK(compare({side("0")}, {side("1")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a count that marks its pass as incomplete is itself compared") {
    auto const side = [](char const* samples, char const* first) {
        return line{"a", around(1)}
            .with("rows", "4,4")
            .with("dropped", samples, first)
            .declaring("marks_incomplete");
    };
    auto const said = compare({side("0,0", "0")}, {side("1,1", "1")});
    CHECK(said.with("key", "per_iter_dropped")["verdict"].text == "regression");
    CHECK(said.with("key", "per_iter_rows")["verdict"].text == "not_comparable");
    CHECK(compare({side("0,0", "0")}, {side("0,0", "1")})
              .with("key", "per_iter_rows")["verdict"]
              .text == "not_comparable");
}

TEST_CASE_FIXTURE(gate, "GPU time is gated too, unless it is a lower bound") {
    auto const on_gpu = [](std::string const& times, std::string const& incomplete) {
        return line{"a", around(1)}
            .with("total_cuda_time_s", times, "null", "real", "counter", "lower", "traced")
            .with("cuda_incomplete", incomplete, "null", "boolean", "gauge", "lower", "traced");
    };
    CHECK(compare({on_gpu("1,1", "false,false")}, {on_gpu("2,2", "false,false")}).status == 1);
    auto const lossy = compare({on_gpu("1,1", "true,false")}, {on_gpu("2,2", "false,false")});
    CHECK(lossy.status == 0);
    CHECK(compare({on_gpu("1,1", "false,false")}, {on_gpu("1,1", "true,false")}).status == 1);
    CHECK(compare({on_gpu("1,1", "false,false")}, {on_gpu("null,null", "null,null")}).status == 1);
    CHECK(compare({on_gpu("1,1", "false,false")}, {on_gpu("0,0", "false,false")}).status == 1);
    CHECK(compare({on_gpu("1,1", "false,false")}, {line{"a", around(1)}}).status == 1);
    CHECK(lossy.with("key", "per_iter_cuda_time_s")["verdict"].text == "not_comparable");
}

TEST_CASE_FIXTURE(gate, "a key is a lower bound by its pass, whatever its name") {
    auto const lossy = [](std::string const& samples) {
        return line{"a", around(1)}
            .with("attention_time_s", samples, "null", "real", "counter", "lower", "traced")
            .with("cuda_calls", samples, "null", "real")
            .with("partial", "true,true", "null", "boolean", "gauge", "lower", "traced")
            .declaring("marks_incomplete");
    };
    auto const said =
        compare({lossy("2,2")}, {lossy("1,1")}, {"--key", "attention_time_s,cuda_calls"});
    CHECK(said.column("verdict").at(0) == "not_comparable");
    CHECK(said.with("key", "per_iter_cuda_calls")["verdict"].text == "improvement");

    auto const profiled = [](double time) {
        return line{"a", around(time)}.with("cuda_incomplete", "true", "true", "boolean", "gauge");
    };
    CHECK(compare({profiled(1)}, {profiled(2)}).status == 1);

    line const whole = line{"a", around(1)}.with("cuda_kernels", "4,4");
    line const partial = profiled(1).with("cuda_kernels", "2,2");
    CHECK(compare({partial}, {whole}).with("key", "per_iter_cuda_kernels")["old"].is_null());
    CHECK(compare({whole}, {partial}).with("key", "per_iter_cuda_kernels")["new"].is_null());
}

TEST_CASE_FIXTURE(gate, "throttling, a cold cache and another driver are each warned of") {
    line plain{"a", around(1)};
    plain.context = R"("gpu_driver":"570.1")";
    line other{"a", around(1)};
    other.context = R"("gpu_driver":"580.1")";
    other.with("traced_gpu_throttled", "false,true", "null", "boolean", "gauge", "lower", "traced")
        .with("l2_flushed_bytes", "64,64", "64", "integer", "gauge");
    auto const said = compare({plain}, {other});
    CHECK(said.err == containing("570.1 against 580.1"));
    CHECK(said.err == containing("traced_gpu_throttled was"));
    CHECK(said.err == containing("has l2_flushed_bytes"));
    CHECK(compare({plain}, {plain}).err != containing("throttled"));
}

TEST_CASE_FIXTURE(gate, "results come back whole from a history too large to hold") {
    strings history;
    for (int run = 1; run <= 60; ++run) {
        history.push_back(line{"a", around(run, 0.001, 3001), "r" + std::to_string(run), run}
                              .with("huge", "18446744073709551615,null", std::to_string(run))
                              .with("name", R"("a\u0000b",null)", "null", "text", "gauge"));
    }
    save("all", history);
    CHECK(ask({"compare", "all", "--old", "run=r2"})["s/a"]["ratio"].number() == near(30));
    for (char const* const run : {"run=r2", "run=r60"}) {
        CHECK(ask({"sheet", "all", "--latest", "--where", run}).out ==
              ask({"sheet", "all", "--where", run}).out);
    }
}

TEST_CASE_FIXTURE(gate, "--key takes a user's key, and knows which way is better") {
    auto const rate = [](std::string const& samples) {
        return line{"a", around(1)}.with("rate", samples, "null", "real", "gauge", "higher");
    };
    auto const said = compare({rate("100,101,99")}, {rate("50,51,49")}, {"--key", "rate"});
    CHECK(said.status == 1);
    CHECK(said.column("key") == strings{"rate", "rate"});
}

TEST_CASE_FIXTURE(
    gate, "differences of machine and build are warned of, and other GPUs need asking for") {
    line const here{"a", around(1)};
    line there = here;
    there.context = R"("host":"other","build_type":"debug")";
    auto const said =
        compare({here}, {replaced(there, "\"after_cupti\":false", "\"after_cupti\":true")});
    CHECK(said.err == containing("box against other"));
    CHECK(said.err == containing("optimized against debug"));
    CHECK(said.err == containing("CUPTI"));

    std::string const file = read(FILES "/nvbench.json");
    CHECK(compare({file}, {replaced(file, ": 3,", ": 0,")}).rows.at(0)["ratio"].number() == 1);
    std::string const other_model = replaced(file, "Model A", "Model B");
    CHECK(compare({file}, {other_model}).status == 3);
    auto const asked = compare({file}, {other_model}, {"--across-gpus"});
    CHECK(asked.rows.at(0)["ratio"].number() == 1);
    CHECK(asked.err == containing("Model A against Model B"));
}

TEST_CASE_FIXTURE(gate,
                  "a side is its latest results, partitions included, unless others are chosen") {
    auto const at = [](char const* name, double time, int began) {
        return line{name, around(time), "r" + std::to_string(began), began};
    };
    save("all", {at("a", 4, 5), at("b", 4, 6), at("a", 1, 1), at("b", 1, 1), at("a", 2, 3),
                 at("b", 2, 4)});
    auto const last_two = ask({"compare", "all"});
    CHECK(last_two["s/b"]["ratio"].number() == near(2));
    CHECK(last_two["s/a"]["ratio"].number() == near(2));
    CHECK(ask({"compare", "all", "--old", "run=r1"})["s/b"]["ratio"].number() == near(4));
    CHECK(ask({"compare", "all", "--new", "run=r3"})["s/a"]["old"].number() == doctest::Approx(1));
    save("hashed", {replaced(at("a", 1, 1), R"("host")", R"("commit":"0123456789ab","host")"),
                    at("a", 2, 2), at("a", 4, 3)});
    CHECK(ask({"compare", "hashed", "--old", "commit=0123456"})["s/a"]["ratio"].number() ==
          near(4));
    CHECK(ask({"compare", "all", "all"}).err == containing("same results"));
    CHECK(refusal({"compare", save("one", {at("a", 1, 1)})}) == containing("no earlier run"));

    // A filtered rerun hides none of the other experiments, on either side.
    CHECK(compare({at("a", 1, 1), at("b", 1, 1), at("a", 1, 2)},
                  {at("a", 1, 3), at("b", 9, 3), at("a", 1, 4)})["s/b"]["ratio"]
              .number() == near(9));
    save("retired", {at("a", 1, 1), at("b", 1, 1), at("c", 1, 1), at("a", 1, 2), at("b", 1, 2),
                     at("a", 1, 3)});
    CHECK(ask({"compare", "retired"}).column("id") == strings{"s/a", "s/b", "GEOMEAN"});

    strings const drifting{at("a", 1.2, 1), at("a", 0.9, 2), at("a", 1.0, 3)};
    strings const as_much{at("a", 0.95, 4), at("a", 1.0, 5), at("a", 1.2, 6)};
    CHECK(compare(drifting, as_much, {"--latest"}).status == 1);
    CHECK(compare(drifting, as_much)["s/a"]["verdict"].text == "unsure");
    CHECK(compare(drifting, {at("a", 3, 4), at("a", 3.1, 5), at("a", 2.9, 6)}).status == 1);

    // Runs of another build or commit are of other code.
    for (std::string const other :
         {R"("fingerprint":"f","context":{)", R"("context":{"commit":"c",)"}) {
        strings const rebuilt{at("a", 1, 4), at("a", 1, 5),
                              replaced(at("a", 4, 6), R"("context":{)", other)};
        CHECK(compare({at("a", 1, 1)}, rebuilt)["s/a"]["ratio"].number() == near(4));
        CHECK(compare({at("a", 1, 1)}, rebuilt, {"--all-runs"})["s/a"]["verdict"].text == "unsure");
    }
}

TEST_CASE_FIXTURE(
    gate, "--all-runs sees a failure or a moved count in any run, and one kind of machine") {
    auto const at = [](double time, int began, char const* calls = "2,2") {
        return line{"a", around(time), "r" + std::to_string(began), began}.with("calls", calls);
    };
    strings const steady{at(1, 1), at(1.01, 2), at(0.99, 3)};
    line const crashed{.name = "a", .run = "r5", .began = 5, .status = "crashed"};
    CHECK(compare(steady, {at(1, 4), crashed, at(1, 6)}, {"--all-runs"})["s/a"]["verdict"].text ==
          "newly_failing");
    CHECK(compare({at(1, 1), at(1.01, 2), at(0.99, 3), crashed}, {at(2, 6), at(2.01, 7)},
                  {"--all-runs"})["s/a"]["verdict"]
              .text == "regression");
    CHECK(compare(steady, {at(1, 4), at(1, 5, "3,3"), at(1, 6)}, {"--all-runs"})
              .with("key", "per_iter_calls")["verdict"]
              .text == "unsure");

    line debug = at(30, 4);
    debug.context = R"("build_type":"debug")";
    auto const mixed = compare(steady, {debug, at(1, 5), at(1, 6)}, {"--all-runs"});
    CHECK(mixed["s/a"]["verdict"].text == "unchanged");
    CHECK(mixed.err == containing("leaves out 1"));
    CHECK(mixed.err != containing("--all-runs"));
    CHECK(compare(steady, {debug, at(1, 5)}, {"--latest"}).err != containing("--all-runs"));
    CHECK(compare(steady, {debug, at(1, 5)}).err == containing("--all-runs"));
    for (char const* const hardware : {R"(,"cpu":"other")", R"(,"gpu":"other")"}) {
        line elsewhere = at(1, 4);
        elsewhere.context += hardware;
        CHECK(compare(steady, {elsewhere, at(1, 5), at(1, 6)}, {"--all-runs"}).err ==
              containing("leaves out 1"));
    }
}

TEST_CASE_FIXTURE(gate, "results that share an id pair by program and machine, or not at all") {
    auto const by = [](std::string const& program, char const* time) {
        return R"({"context":{"executable":")" + program +
               R"(","num_cpus":2},"benchmarks":[{"name":"BM_copy","iterations":9,"real_time":)" +
               time +
               R"(,"cpu_time":1,"time_unit":"ns"}]})"
               "\n";
    };
    auto const programs = compare({by("x", "10"), by("y", "50")}, {by("y", "50"), by("x", "20")});
    CHECK(programs["BM_copy [x]"]["ratio"].number() == near(2));
    CHECK(programs["BM_copy [y]"]["ratio"].number() == near(1));
    CHECK(compare({by("old", "10")}, {by("new", "20")}).status == 1);

    auto const on = [](std::string const& host, double time, int began) {
        return line{.name = "a",
                    .times = around(time),
                    .began = began,
                    .context = R"("host":")" + host + '"'};
    };
    strings const both{on("p", 1, 1), on("q", 5, 2)};
    CHECK(compare(both, {on("q", 5, 3), on("p", 2, 4)})["s/a [p]"]["ratio"].number() == near(2));
    CHECK(compare(both, {on("z", 1, 3)}).column("verdict") == strings{"not_comparable"});
}

TEST_CASE_FIXTURE(gate, "a key or count that is not there never passes unseen") {
    line const plain{"a", around(1)};
    auto const counted = [&](char const* samples, int iterations = 1) {
        return line{.name = "a", .times = around(1), .iterations = iterations}.with("calls",
                                                                                    samples);
    };
    CHECK(compare({plain}, {plain}, {"--key", "per_iter_time_s,tpyo"}).err ==
          containing("--key tpyo"));
    CHECK(compare({plain}, {plain}, {"--where", "szie=1"}).err == containing("szie"));
    CHECK(compare({counted("2,2")}, {plain}).with("key", "per_iter_calls")["verdict"].text ==
          "not_comparable");

    strings const only_counts{"--ignore-key", "per_iter_time_s", "--strict"};
    CHECK(compare({counted("2,2")}, {counted("2,2")}, only_counts).status == 0);
    CHECK(compare({counted("2,2")}, {counted("3,3")}, only_counts).status == 1);
    CHECK(compare({counted("0,0", 600)}, {counted("1,1", 700)}, {"--strict"}).status == 0);
    CHECK(compare({counted("0,0", 700)}, {counted("1,1", 600)}).status == 1);
}

TEST_CASE_FIXTURE(gate, "one value must lie outside the other side's scatter") {
    CHECK(compare({line{"a", around(1, 0.5)}}, {line{"a", {2}}})["s/a"]["verdict"].text ==
          "unsure");
    CHECK(compare({line{"a", around(1)}}, {line{"a", {2}}}).status == 1);
}

TEST_CASE_FIXTURE(gate,
                  "stored results are judged by busy time, or by the sum if one has only that") {
    // As 0.2.0 wrote them, with the trait on the sum.
    auto const on_gpu = [](char const* sum, char const* busy) {
        return line{"a", {1, 1}}
            .with("total_cuda_time_s", sum, "null", "real", "counter", "lower", "traced")
            .declaring(R"(device_time","sums_kernels)")
            .with("cuda_busy_time_s", busy, "null", "real", "counter", "lower", "traced")
            .declaring("sums_kernels");
    };
    auto const judged = [&](line const& before, line const& after) {
        auto const said = compare({before}, {after}, {"--ignore-key", "per_iter_time_s"});
        REQUIRE(said.rows.size() == 2);
        return said.rows[0]["key"].text + ' ' + said.rows[0]["verdict"].text;
    };
    CHECK(judged(on_gpu("10,10", "10,10"), on_gpu("15,15", "5,5")) ==
          "per_iter_cuda_busy_time_s improvement");
    CHECK(judged(on_gpu("10,10", "null,null"), on_gpu("15,15", "5,5")) ==
          "per_iter_cuda_time_s regression");
    CHECK(judged(on_gpu("15,15", "5,5"), on_gpu("10,10", "null,null")) ==
          "per_iter_cuda_time_s improvement");

    line rated = on_gpu("10,10", "5,5")
                     .with("bytes_per_s", "3,3", "null", "real", "gauge", "higher", "traced");
    rated.keys.replace(rated.keys.rfind("null"), 4, R"("bytes/s")");
    rated.with("own_per_s", "3,3", "null", "real", "gauge", "higher", "traced");
    save("in", {replaced(rated, R"("attempt")", R"("timed_by":"total_cuda_time_s","attempt")")});
    CHECK(ask({"sheet", "in"})["s/a"]["median_bytes_per_s"].number() == 6);
    CHECK(ask({"sheet", "in"})["s/a"]["median_own_per_s"].number() == 3);
}

TEST_CASE_FIXTURE(gate, "an allocation that only the longer samples could show is no regression") {
    auto const counted = [](char const* iterations, char const* calls, char const* bytes) {
        line made{"a", {1, 1}};
        made.with("heap_allocations", calls, "null", "integer", "counter", "lower", "allocations")
            .with("heap_peak_bytes", bytes, "null", "integer", "peak", "lower", "allocations")
            .with("heap_allocated_bytes", bytes, "null", "integer", "counter", "lower",
                  "allocations");
        made.keys.replace(made.keys.rfind("null"), 4, R"("bytes")");
        return replaced(made, R"("traced":{"iterations":5})",
                        R"("allocations":{"iterations":)" + std::string{iterations} + '}');
    };
    auto const slow = counted("100", "0,0,0", "0,0,0"),
               quick = counted("10000", "10,10,10", "640,640,640");
    CHECK(compare({slow}, {quick}).status == 0);
    CHECK(compare({slow}, {quick}, {"--key", "heap_peak_bytes"})["s/a"]["verdict"].text ==
          "not_comparable");
    CHECK(compare({slow}, {counted("10000", "10000,10000,10000", "80000,80000,80000")}).status ==
          1);
}

TEST_CASE_FIXTURE(gate, "a disturbed sample is in no figure or verdict, and stays in SQL") {
    auto const throttled = [](numbers const& times, char const* marks) {
        return line{"a", times}
            .with("gpu_throttled", marks, "null", "boolean", "gauge")
            .declaring("marks_disturbed");
    };
    line const calm = throttled({1, 1, 1, 1, 1}, "false,false,false,false,false");
    auto const said = compare({calm}, {throttled({9, 1, 9, 1, 9}, "true,false,true,false,true")});
    CHECK(said["s/a"]["verdict"].text == "unchanged");
    CHECK(ask({"sheet", "new"})["s/a"]["max_per_iter_time_s"].number() == 1);
    CHECK(ask({"sql", "select sum(per_iter_time_s) t from samples", "new"})
              .rows.at(0)["t"]
              .number() == 29);

    auto const hot = compare({calm}, {throttled({9, 9}, "true,true")});
    CHECK(hot["s/a"]["verdict"].text == "not_comparable");
    CHECK(hot.status == 3);
    line const other{"b", {1, 1}};
    CHECK(compare({calm, other}, {throttled({9, 9}, "true,true"), other}).status == 3);
}

TEST_CASE_FIXTURE(analyst, "machines that work side by side are each compared with themselves") {
    strings lines;
    for (int night = 0; night < 3; ++night) {
        for (auto const& [host, slower] : {std::pair{"alpha", 1}, {"beta", 2}}) {
            lines.push_back(line{"a", around(slower), host + std::to_string(night),
                                 100 * night + slower, night == 2 && slower == 1 ? "crashed" : "ok",
                                 "", R"("host":")" + std::string{host} + '"'});
        }
    }
    auto const said = ask({"compare", save("all", lines)});
    CHECK(said["s/a [alpha]"]["verdict"].text == "newly_failing");
    CHECK(said["s/a [beta]"]["verdict"].text == "unchanged");
    CHECK(ask({"history", "all"}).column("machine") == strings{"alpha"});
}

TEST_CASE_FIXTURE(gate, "another host is one draw, and another CPU leaves only the counts") {
    auto const on = [](std::string const& context, double time, char const* nodes = "5,5") {
        return line{.name = "a", .times = around(time), .context = context}.with("nodes", nodes);
    };
    CHECK(compare({on(R"("host":"p")", 1)}, {on(R"("host":"q")", 1.4)}).status == 3);
    CHECK(compare({on(R"("host":"p")", 1)}, {on(R"("host":"q")", 1.4)}, {"--assume-noise", "10"})
              .status == 1);
    CHECK(compare({on(R"("cpu":"p")", 1)}, {on(R"("cpu":"q")", 4)}).status == 3);
    CHECK(compare({on(R"("cpu":"p")", 1)}, {on(R"("cpu":"q")", 4)}, {"--across-machines"}).status ==
          1);
    CHECK(compare({on(R"("cpu":"p")", 1)}, {on(R"("cpu":"q")", 1, "6,6")}).status == 1);
    CHECK(compare({on(R"("cpu":"p")", 1)}, {on(R"("cpu":"q")", 4)}, {"--key", "nodes"}).status ==
          0);
}

TEST_CASE_FIXTURE(gate, "earlier runs outvote no latest run that is worse, or has lost a key") {
    auto const runs = [](double last_time, char const* last_count, int with_key = 9) {
        strings all;
        for (int n = 0; n < 9; ++n) {
            line run{"a", around(n == 8 ? last_time : 1), 'r' + std::to_string(n), n};
            all.push_back(n < with_key ? run.with("nodes", n == 8 ? last_count : "5,5") : run);
        }
        return all;
    };
    CHECK(compare(runs(1, "5,5"), runs(1, "5,5")).status == 0);
    CHECK(compare(runs(1, "5,5"), runs(1.5, "5,5")).status == 3);
    CHECK(compare(runs(1, "5,5"), runs(1, "6,6")).status == 3);
    CHECK(compare(runs(1, "5,5"), runs(1, "6,6"), {"--latest"}).status == 1);
    CHECK(compare(runs(1, "5,5"), runs(1, "5,5", 2), {"--key", "nodes"}).status == 1);
    CHECK(ask({"history", "new", "--key", "nodes"}).column("verdict") == strings{"newly_failing"});
}

TEST_CASE_FIXTURE(analyst, "a night that failed or skipped hides no regression") {
    for (char const* const status : {"error", "skipped"}) {
        save("all", {line{"a", around(1), "r1", 1}, line{"a", {}, "r2", 2, status},
                     line{"a", around(10), "r3", 3}});
        CHECK(ask({"compare", "all"})["s/a"]["verdict"].text == "regression");
    }
}

TEST_CASE_FIXTURE(gate, "failures that became much more frequent are at least inconclusive") {
    auto const failing = [](int count) {
        strings all;
        for (int n = 0; n < 10; ++n)
            all.push_back(
                line{"a", around(1), 'r' + std::to_string(n), n, n < count ? "crashed" : "ok"});
        return all;
    };
    CHECK(compare(failing(1), failing(2)).status == 0);
    CHECK(compare(failing(1), failing(5)).status == 3);
    CHECK(compare(failing(1), failing(6)).status == 1);
}
