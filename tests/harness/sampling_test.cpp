#include "subject.hpp"

using namespace test;

namespace {

struct sampling : workplace {
    finished done;

    json sampled(std::string const& name, strings flags = {}) {
        flags.insert(flags.end(), {"--filter", '/' + name + '$', "--print-subprocess"});
        done = run(command("sampling", flags), folder.path());
        REQUIRE_MESSAGE(done.status == 0, done.out);
        return row(name);
    }
};

double least(json const& values) {
    return std::ranges::min(values.items, {}, &json::number).number();
}

} // namespace

TEST_CASE_FIXTURE(sampling, "with no flags, a tiny body gets many iterations and a warning") {
    auto const line = sampled("empty");
    CHECK(line["iterations"].number() >= 1000);
    CHECK(line["passes"]["untraced"]["samples"].number() >= 10);
    CHECK(line["noise"].number() >= 0);
    std::string const build = line["context"]["build_type"].text;
    CHECK((line["warnings"].text == containing("debug build")) == !OPTIMIZED);
    if (build == "optimized") CHECK(line["warnings"].text == containing("optimised away"));
}

// 20,000 dependent steps take thousands of cycles on any CPU. Hoisted, they would read as none.
TEST_CASE_FIXTURE(sampling,
                  "work that is the same in each iteration is not hoisted out of the loop") {
    auto const line = sampled("invariant", {"--repeat", "3", "--iterations-per-run", "200"});
    CHECK(least(line["metrics"]["per_iter_time_s"]) > 2e-6);
    CHECK(line["warnings"].text != containing("optimised away"));
}

TEST_CASE_FIXTURE(sampling, "one slow call after the first is warm-up, not the result") {
    auto const line = sampled("stall", {"--time-budget", "0.2"});
    CHECK(std::ranges::max(line["metrics"]["total_time_s"].items, {}, &json::number).number() <
          1.1);
}

TEST_CASE_FIXTURE(sampling, "a body that outlasts the budget gets three samples, and null noise") {
    auto const line = sampled("slow", {"--time-budget", "0.05"});
    CHECK(line["metrics"]["total_time_s"].items.size() == 3);
    CHECK(line["noise"].is_null());
    CHECK(lines_of(done.out).at(1) == containing(" - "));
}

TEST_CASE_FIXTURE(sampling, "a noisy result is warned of") {
    auto const line = sampled("noisy", {"--iterations-per-run", "1", "--repeat", "10"});
    CHECK(line["warnings"].text == containing("noisy result"));
    CHECK(done.out == containing("warning: noisy result"));
}

TEST_CASE_FIXTURE(sampling, "a body that shares its CPU is warned of, and one that sleeps is not") {
    strings const few{"--iterations-per-run", "1", "--repeat", "3"};
    CHECK(sampled("crowded", few)["warnings"].text == containing("share"));
    CHECK(sampled("crowded_sleeper", few)["warnings"].text != containing("share"));
}

TEST_CASE_FIXTURE(sampling, "a set-up with no count serves one iteration, and more is warned of") {
    auto const line = sampled("fresh_input", {"--repeat", "4"});
    CHECK(line["iterations"].text == "1");
    CHECK(line["metrics"]["calls"].text == "[1,1,1,1]");

    auto const forced = sampled("fresh_input", {"--repeat", "4", "--iterations-per-run", "2"});
    CHECK(forced["warnings"].text == containing("several iterations"));
    CHECK(std::ranges::count(lines_of(done.out), "torn down") == 5);
}

TEST_CASE_FIXTURE(sampling, "a set-up that takes the count prepares for every iteration") {
    CHECK(sampled("counted_input", {"--repeat", "4"})["iterations"].number() > 1);
}

TEST_CASE_FIXTURE(sampling, "set-up is outside the clock") {
    CHECK(least(sampled("slow_set_up", {"--repeat", "3", "--iterations-per-run",
                                        "1"})["metrics"]["total_time_s"]) < 0.3);
}

TEST_CASE_FIXTURE(workplace, "a probe can repeat a sample, hear of a failure, and stop a suite") {
    quick("replays");
    CHECK(row("/a")["metrics"]["number"].text == "[4,6,8]");
    CHECK(row("throw")["output"].text == "abandoned\n");

    write(folder / "refuse", "");
    auto const refused = quick("replays");
    CHECK(refused.status == 2);
    CHECK(refused.err == containing("the probe refuses"));
    CHECK(rows().size() == 2);
}

TEST_CASE_FIXTURE(workplace, "a duration too coarse for its samples is warned of") {
    auto const said = quick("traps", {"-k", "ticks"}).out;
    CHECK(said == containing("coarse_s counts in steps"));
    CHECK(said == containing("hidden_s counts in steps"));
    CHECK(said != containing("steady_s counts"));
    CHECK(said != containing("assigned_s counts"));
}
