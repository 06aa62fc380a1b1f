#include <runsheet/harness/sampling/handoff.hpp>

#include "subject.hpp"

using namespace runsheet::detail;
using namespace test;

namespace {

bool has_one_cpu() { return cpu_mask::of_this_thread().count() == 1; }

} // namespace

TEST_CASE("one CPU has no handoff, and nor has work on one thread") {
    cpu_mask const own = cpu_mask::of_this_thread();
    CHECK(!time_handoff(own.narrowed_to(own.numbers().front())));
    CHECK(!handoff_watch{}.time());
}

TEST_CASE("a player with no partner gives up") { CHECK(!rally{}.play(0)); }

TEST_CASE("a handoff is timed, and leaves the thread its CPUs" * doctest::skip(has_one_cpu())) {
    cpu_mask const own = cpu_mask::of_this_thread();
    CHECK(eventually([&] { return time_handoff(own) > 0; }));
    CHECK(cpu_mask::of_this_thread().numbers() == own.numbers());
}

TEST_CASE_FIXTURE(workplace, "a round on several threads has it" * doctest::skip(has_one_cpu())) {
    CHECK(eventually([&] {
        REQUIRE(quick("threads", {"-k", "meet"}).status == 0);
        CHECK(row("meet/threads=1")["rounds"][0]["handoff_time_s"].is_null());
        return !row("meet/threads=3")["rounds"][0]["handoff_time_s"].is_null();
    }));
}
