#include "analyst.hpp"

#include <cmath>
#include <numbers>

using namespace test;

namespace {

constexpr char const* xla_file = FILES "/xla.jsonl";

line by(std::string const& model, std::string const& backend, numbers const& times, int began = 1) {
    return {model + "/dynamo=" + backend,   times,
            "r" + std::to_string(began),    began,
            times.empty() ? "error" : "ok", R"("dynamo":")" + backend + '"'};
}

} // namespace

TEST_CASE_FIXTURE(analyst, "a speedup is the baseline's time over the variant's, with its error") {
    double const e = std::numbers::e;
    save("in", {by("a", "None", {4 / e, 4 * e}), by("a", "inductor", {1, 1}),
                by("b", "None", {1, 1}), by("b", "inductor", {1, 1}), by("c", "inductor", {1, 1})});
    auto const said = ask({"speedup", "in", "--axis", "dynamo", "--baseline", "None"});
    CHECK(said.column("benchmark") == strings{"s/a", "s/b", "s/c", "GEOMEAN"});
    CHECK(said.rows[0]["speedup"].number() == near(4));
    CHECK(said.rows[0]["error"].number() == near(4));
    CHECK(said.rows[2]["speedup"].is_null());
    CHECK(said.rows[2]["note"].text == "it has no baseline");
    CHECK(said.rows[3]["speedup"].number() == near(2));
    CHECK(said.rows[3]["error"].number() == near(1));

    CHECK(refusal({"speedup", "in", "--baseline", "eager"}) == containing("None, inductor"));
    CHECK(refusal({"speedup", "in", "--axis", "size", "--baseline", "1"}) ==
          containing("there are dynamo"));
}

TEST_CASE_FIXTURE(analyst, "a small speedup keeps three digits") {
    save("in", {by("a", "None", {1, 1}), by("a", "inductor", {800, 800})});
    CHECK(runsheet({"speedup", "in", "--baseline", "None"}).out == containing(" 0.00125 "));
}

TEST_CASE_FIXTURE(analyst, "a history's geomeans are over one set, and name what fell out of it") {
    save("in", {by("a", "None", {18}), by("a", "inductor", {9}), by("b", "None", {1}),
                by("b", "inductor", {2}), by("a", "None", {18}, 2), by("a", "inductor", {10}, 2),
                by("b", "None", {1}, 2), by("b", "inductor", {}, 2)});
    auto const said = ask({"speedup", "in", "--baseline", "None", "--report", "history"});
    REQUIRE(said.column("run") == strings{"r1", "r2"});
    CHECK(said.rows[0]["speedup"].number() == near(2));
    CHECK(said.rows[1]["speedup"].number() == near(1.8));
    CHECK(said.rows[1]["error"].is_null());
    CHECK(said.err == containing("error: it broke"));
}

TEST_CASE_FIXTURE(analyst, "the baseline is of the same run, or else the one asked for") {
    save("in", {by("a", "None", {8}), by("a", "None", {4}, 2), by("a", "inductor", {1}, 3)});
    auto const speedup = [&](char const* run) {
        return ask({"speedup", "in", "--baseline", "None", "--baseline-run", run})
            .with("variant", "inductor");
    };
    CHECK(speedup("same")["speedup"].number() == near(4));
    CHECK(speedup("same")["note"].text == "against run r2");
    CHECK(speedup("oldest")["speedup"].number() == near(8));
    CHECK(speedup("latest")["speedup"].number() == near(4));
}

TEST_CASE_FIXTURE(analyst,
                  "XLA's records pair across its xla setting, and --compat follows aggregate.py") {
    CHECK(ask({"speedup", xla_file, "--baseline", "inductor", "-k", "ant"})
              .with("variant", "openxla")["speedup"]
              .number() == near((0.4 + 0.3 + 0.15 + 0.25) / 4 / 0.1));
    // After three repeats are dropped, inductor has 0.4 ± 0.1414 and openxla 0.2 ± 0.
    auto const report = [&](char const* name) {
        return runsheet(
                   {"speedup", xla_file, "--compat", "xla", "--format", "csv", "--report", name})
            .out;
    };
    CHECK(report("speedup") == "# Datetime(UTC),Speedup(Inductor/Oldest "
                               "Inductor),StdDev,Speedup(XLA+Dynamo/Oldest Inductor),StdDev\n"
                               "2023-11-14 22:13:20.250000,1.0,0.5,2.0,0.70710678\n");
    CHECK(report("latest_grouped") == containing("\nGEOMEAN,1.0,0.5,2.0,0.70710678\n"));
    CHECK(report("latest") == containing("\n0,1.0,0.5,ant,2.0,0.70710678,ant\n"));
    CHECK(report("histogram") == containing(",1.0,1.0,1.0,2.0,2.0,2.0\n"));
    CHECK(refusal({"speedup", "--compat", "xla", xla_file,
                   save("b", {replaced(read(xla_file), "Model A", "Model B")})}) ==
          containing("--accelerator"));
}

TEST_CASE_FIXTURE(
    analyst, "the partitions of one night are one point of the history, with its own baseline") {
    save("in",
         {by("a", "inductor", {1}, 100), by("a", "None", {2}, 101), by("b", "None", {8}, 102),
          by("b", "inductor", {1}, 103), by("a", "inductor", {3}, 200), by("a", "None", {9}, 201),
          by("b", "None", {3}, 202), by("b", "inductor", {1}, 203)});
    auto const said = ask({"speedup", "in", "--baseline", "None", "--report", "history"});
    REQUIRE(said.column("run") == strings{"r100", "r200"});
    CHECK(said.rows[0]["speedup"].number() == near(4));
    CHECK(said.rows[1]["speedup"].number() == near(3));

    auto const two_gpus =
        ask({"speedup", xla_file, save("b", {replaced(read(xla_file), "Model A", "Model B")}),
             "--baseline", "inductor", "-k", "ant"});
    CHECK(two_gpus.rows.at(1)["benchmark"].text == containing(" on "));
    CHECK(two_gpus.rows.at(1)["speedup"].text == two_gpus.rows.at(0)["speedup"].text);
    CHECK_FALSE(two_gpus.rows.at(1)["speedup"].is_null());
}

TEST_CASE_FIXTURE(analyst, "a key that no result has is refused, with those that there are") {
    std::string const xla = FILES "/xla.jsonl";
    CHECK(refusal({"speedup", xla, "--baseline", "inductor", "--key", "tim"}) ==
          containing("per_iter_time_s"));
}

TEST_CASE_FIXTURE(analyst, "a variant for which CUDA could not start has no speedup") {
    save("in", {by("a", "None", {1, 1}),
                replaced(by("a", "inductor", {1e-3, 1e-3}), R"("missing":{})",
                         R"("missing":{},"warnings":["CUDA cannot start: no device"])")});
    auto const said = ask({"speedup", "in", "--baseline", "None"});
    CHECK(said.rows.at(0)["speedup"].is_null());
    CHECK(said.rows.at(0)["note"].text == containing("CUDA"));
}

TEST_CASE_FIXTURE(analyst, "a variant's own warnings reach its speedup") {
    save("in", {by("a", "None", {1, 1}), replaced(by("a", "inductor", {2, 2}), R"("missing":{})",
                                                  R"("missing":{},"warnings":["crowded"])")});
    CHECK(ask({"speedup", "in", "--baseline", "None"}).err == containing("crowded"));
}

TEST_CASE_FIXTURE(analyst, "a condition that differs in every experiment gets one warning") {
    strings lines;
    for (char const* const model : {"a", "b", "c"}) {
        for (auto const& [backend, mhz] : {std::pair{"None", "900,900"}, {"inductor", "500,500"}})
            lines.push_back(by(model, backend, {1, 1})
                                .with("mhz", mhz, "null", "integer", "gauge")
                                .declaring("describes_conditions"));
    }
    std::string const said = ask({"speedup", save("in", lines), "--baseline", "None"}).err;
    CHECK(said == containing("mhz differs"));
    CHECK(said.find("mhz differs") == said.rfind("mhz differs"));
}

TEST_CASE_FIXTURE(analyst, "a speedup takes a count by its mean, and can take one label") {
    auto const variant = [](char const* backend, char const* misses, char const* ops) {
        line made = by("a", backend, {1, 1, 1, 1, 1});
        made.per_round = 5;
        std::string samples = ops;
        for (int more = 0; more < 4; ++more) (samples += ',') += ops;
        return made.with("misses", misses).with("ops", samples, "null", "tally");
    };
    save("in", {variant("None", "1,1,1,1,1", R"({"add":10})"),
                variant("inductor", "1,1,1,1,16", R"({"add":5})")});
    auto const by_key = [](char const* key) {
        return strings{"speedup", "in", "--baseline", "None", "--key", key};
    };
    CHECK(ask(by_key("misses")).rows.at(0)["speedup"].number() == near(0.25));
    CHECK(ask(by_key("ops[add]")).rows.at(0)["speedup"].number() == near(2));
    CHECK(refusal(by_key("ops")) == containing("[LABEL]"));
    CHECK(refusal(by_key("ops[mul]")) == containing("no such label"));
}
