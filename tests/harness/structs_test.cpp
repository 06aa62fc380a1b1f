// A struct gives the figures of one call, as its author wrote it.
#include "harness/subject.hpp"

using namespace test;

namespace {

struct with_structs : workplace {
    finished measure(std::string const& filter, int iterations) const {
        return run({SUBJECT, "-k", filter, "--repeat", "3", "--iterations-per-run",
                    std::to_string(iterations)},
                   folder.path());
    }
};

} // namespace

TEST_CASE_FIXTURE(
    with_structs,
    "the figures do not depend on the iterations, the threads or how the row is given") {
    for (int const iterations : {1, 7, 2000})
        CHECK(measure("taken|assigned|returned", iterations).status == 0);
    REQUIRE(rows().size() == 12);
    for (auto const& line : rows()) {
        CAPTURE(line["id"].text);
        auto const& metrics = line["metrics"];
        auto const each = [&](json const& total) {
            return doctest::Approx(total.number() / line["iterations"].number()).scale(0);
        };
        CHECK(metrics["flops"].text == "[1000,1000,1000]");
        CHECK(metrics["high_water"].text == "[640,640,640]");
        CHECK(each(metrics["max_depth"][2]) == 7);
        CHECK(each(metrics["tokens"][2]) == 40'000);
        CHECK(each(metrics["latency_s"][2]) == 250e-6);
        CHECK(each(metrics["pass_time_s"][2]["fold"]) == 2e-6);
        CHECK(each(metrics["pass_time_s"][2]["inline"]) == 30e-6);
        CHECK(line["keys"]["cache_hits"]["better"].text == "higher");
    }
}

TEST_CASE_FIXTURE(with_structs,
                  "the table has each label for one iteration under its row, the largest first") {
    auto const lines = lines_of(measure("returned", 50).out);
    CHECK(lines.at(2) == "    pass_time[inline]  30.0 µs");
    CHECK(lines.at(3) == "    pass_time[fold]    2.00 µs");
}

TEST_CASE_FIXTURE(with_structs,
                  "a declared gauge that nothing set is null, and one set to 0 is 0") {
    CHECK(measure("unset|zero|seldom|one_thread", 2).status == 0);
    for (char const* const key : {"queue_len", "worst_error", "in_percent", "slots"}) {
        CHECK(row("unset")["metrics"][key].text == "[null,null,null]");
        CHECK(row("unset")["first_call"][key].is_null());
        CHECK(row("unset")["missing"].has(key));
    }
    CHECK(row("zero")["metrics"]["queue_len"].text == "[0,0,0]");
    CHECK(row("zero")["metrics"]["worst_error"].text == "[0,0,0]");
    CHECK(row("seldom")["metrics"]["worst_error"].text == "[null,0.5,null]");
    CHECK(row("seldom")["metrics"]["in_percent"].text == "[null,50,null]");
    CHECK(row("seldom")["metrics"]["slots"].text == "[null,1,null]");
    CHECK(row("threads=3")["metrics"]["worst_error"].text == "[9,9,9]");
    CHECK(row("threads=3")["metrics"]["overflowed"].text == "[true,true,true]");
}

TEST_CASE_FIXTURE(with_structs, "a limit holds for every iteration, and NaN breaks it") {
    CHECK(measure("limited", 100).status == 1);
    CHECK(row("=workers_at_first")["status"].text == "error");
    CHECK(row("=none")["status"].text == "ok");
    for (std::string const key : {"accuracy", "depth", "miss", "workers"}) {
        CHECK(row('=' + key)["status"].text == "error");
        CHECK(row('=' + key)["error"].text.starts_with(key));
    }
}

TEST_CASE_FIXTURE(with_structs, "the table gives a counter that lost data as a lower bound") {
    CHECK(measure("lossy", 2).out == containing(" ≥4321 "));
}

TEST_CASE_FIXTURE(with_structs, "a probe's derived metric is for one iteration too") {
    measure("recorded", 120);
    CHECK(row("recorded")["metrics"]["lookups"].text == "[4,4,4]");
    measure("metered", 120);
    CHECK(row("metered")["metrics"]["per_op"].text == "[2,2,2]");
}

TEST_CASE_FIXTURE(with_structs,
                  "a body that reads its gauge loses nothing by the calls that test it") {
    CHECK(measure("minds_a_mark", 2).status == 0);
    CHECK(row("minds_a_mark")["metrics"]["queue_len"].text == "[0,0,0]");
}
