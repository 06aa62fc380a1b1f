// Figures that a cache decides, and the functions behind a count of calls.
#include "analyst.hpp"

using namespace test;

namespace {

/// Its first round found the cache in that state, and the others warm.
std::string compiled(std::string const& cache, double seconds) {
    line made{"a", around(1, 0.001, 3)};
    made.with("cache", "null,null,null", '"' + cache + '"', "text", "gauge")
        .declaring("describes_cache");
    made.with("compile_s", "0,0,0", std::to_string(seconds), "real");
    return replaced(
        replaced(made, R"("compile_s":{"type":"real","unit":null)",
                 R"("compile_s":{"type":"real","unit":"s")"),
        R"("missing":{})",
        R"("later_first_calls":{"cache":["warm","warm"],"compile_s":[1,1]},"missing":{})");
}

struct caller {
    std::string name;
    int times_called, inclusive_calls;
};

std::string counted(std::vector<caller> const& callers) {
    std::string const total = std::to_string(callers.front().inclusive_calls);
    std::string const source =
        R"({"runsheet":1,"table":"TABLE","run":"r","experiment":"s/a","attempt":1000,"phase":"first_call",)";
    std::string text =
        line{"a", around(1)}
            .with("python_calls", "5,5,5", total, "integer", "counter", "lower", "calls")
            .declaring("repeats_closely");
    text += replaced(source, "TABLE", "stacks") + R"("path":"body","function":"body","calls":)" +
            total + "}\n";
    for (auto const& one : callers) {
        text += replaced(source, "TABLE", "functions") + R"("name":")" + one.name +
                R"(","times_called":)" + std::to_string(one.times_called) +
                R"(,"inclusive_calls":)" + std::to_string(one.inclusive_calls) + "}\n";
    }
    return text;
}

} // namespace

TEST_CASE_FIXTURE(gate, "first calls are compared only where they found a cache alike") {
    strings const key{"--key", "first_compile_s"};
    auto const unlike = compare({compiled("cold", 60)}, {compiled("warm", 1)}, key);
    CHECK(unlike["s/a"]["verdict"].text == "not_comparable");
    CHECK(unlike.status == 3);

    auto const alike = compare({compiled("cold", 10)}, {compiled("cold", 30)}, key);
    CHECK(alike["s/a"]["old"].number() == near(10));
    CHECK(alike["s/a"]["new"].number() == near(30));
    CHECK(alike.status == 1);
    CHECK(compare({compiled("cold", 60)}, {compiled("warm", 1)}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a gauge is judged unasked only with the trait") {
    auto const with = [](std::string const& value, std::string const& trait) -> std::string {
        return line{"a", around(1, 0.001, 2)}
            .with("size", value + ',' + value, "null", "real", "gauge")
            .declaring(trait);
    };
    CHECK(compare({with("1", "")}, {with("2", "")}).status == 0);
    CHECK(compare({with("1", "always_compared")}, {with("2", "always_compared")}).status == 1);
}

TEST_CASE_FIXTURE(gate,
                  "the note names the innermost function that was called as often as before") {
    auto const note = [&](std::vector<caller> const& after) {
        std::vector<caller> const before{{"body", 1, 100'000},
                                         {"outer", 1, 90'000},
                                         {"one", 2, 500},
                                         {"other", 3, 800},
                                         {"helper", 40, 300}};
        return compare({counted(before)}, {counted(after)})
            .with("key", "first_python_calls")["note"]
            .text;
    };
    CHECK(note({{"body", 1, 101'000},
                {"outer", 1, 91'000},
                {"one", 2, 1500},
                {"other", 3, 800},
                {"helper", 90, 1250}}) == "one +1%");
    CHECK(note({{"body", 1, 101'000},
                {"outer", 1, 91'000},
                {"one", 2, 1100},
                {"other", 3, 1200},
                {"helper", 90, 1250}}) == "outer +1%, one +0.6%, other +0.4%");
    CHECK(note({{"body", 1, 101'000}, {"outer", 1, 20'000}, {"fresh", 1, 71'000}}) ==
          "body +1%; fresh is new");
}

TEST_CASE_FIXTURE(gate, "a compile that no cache spared does not pass unjudged") {
    auto const costing = [](std::string const& fresh, std::string const& warm,
                            std::string const& state) {
        line made{"a", around(1, 0.001, 2)};
        made.with("fresh_s", fresh + ",null", "null", "real", "gauge")
            .declaring(R"(always_compared","first_call_varies)");
        made.with("warm_s", "null," + warm, "null", "real", "gauge").declaring("always_compared");
        made.with("state", '"' + state + R"(","warm")", "null", "text", "gauge")
            .declaring("describes_cache");
        return replaced(made, R"("type":"real","unit":null)", R"("type":"real","unit":"s")");
    };
    CHECK(compare({costing("5", "1", "cold")}, {costing("50", "1", "cold")}).status == 1);
    CHECK(compare({costing("5", "1", "cold")}, {costing("50", "1", "cold, after others")}).status ==
          3);
    CHECK(compare({costing("null", "1", "warm")}, {costing("50", "1", "cold")}).status == 3);
    CHECK(compare({costing("5", "1", "cold")}, {costing("null", "1", "warm")}).status == 0);
}

TEST_CASE_FIXTURE(gate, "a time that was nearly all a wait for a CPU is no sure regression") {
    auto const waiting = [](double cpu, double share) {
        line made{"a", around(cpu / (1 - share), 0.001, 2)};
        made.per_round = 2;
        made.with("total_cpu_time_s", std::to_string(cpu) + ',' + std::to_string(cpu), "null",
                  "real");
        return replaced(made, R"("reference_time_s")",
                        R"("cpu_wait":)" + std::to_string(share) + R"(,"reference_time_s")");
    };
    CHECK(compare({waiting(1, 0)}, {waiting(4, 0.5)}).status == 1);
    CHECK(compare({waiting(1, 0)}, {waiting(4, 0.88)}).status == 3);
}

TEST_CASE_FIXTURE(gate, "an earlier release's lookups tell a warm cache from another") {
    auto const looking = [](std::string const& hits, std::string const& misses) -> std::string {
        line made{"a", around(1, 0.001, 2)};
        made.with("torch_compiles", "0,0", hits == "0" ? "2" : "1").declaring("zero_is_worst");
        made.with("local_fx_graph_cache_hits", "0,0", hits).declaring("first_call_varies");
        return made.with("local_fx_graph_cache_misses", "0,0", misses)
            .declaring("first_call_varies");
    };
    strings const key{"--key", "first_torch_compiles"};
    CHECK(compare({looking("2", "0")}, {looking("0", "2")}, key)["s/a"]["verdict"].text ==
          "not_comparable");
    CHECK(compare({looking("0", "2")}, {looking("0", "2")}, key)["s/a"]["verdict"].text !=
          "not_comparable");
}
