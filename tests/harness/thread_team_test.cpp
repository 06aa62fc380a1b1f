#include <runsheet/harness/sampling/thread_team.hpp>
#include <runsheet/results/readings.hpp>

#include "support/support.hpp"

using namespace runsheet::detail;

namespace {

struct Calls {
    std::uint64_t calls;
};
BOOST_DESCRIBE_STRUCT(Calls, (), (calls))

} // namespace

TEST_CASE("a team runs each sample once on each thread, until one throws") {
    bool fails = false;
    body_maker const make = [&](std::size_t thread) {
        auto body = [&, thread](Calls& m) {
            if (fails && thread == 2) throw std::runtime_error{"told to fail"};
            ++m.calls;
        };
        return new erased_body<decltype(body)>{[&] { return body; }};
    };
    thread_team team{3, make, [](std::exception_ptr const&) {}};
    for (std::uint64_t iterations = 1; iterations < 20; ++iterations) {
        team.get_ready();
        team.run(iterations);
        readings merged;
        merged.read(team.merged(), "");
        CHECK(number_of(merged.all.at(0).value) == 3 * iterations);
    }
    fails = true;
    team.get_ready();
    CHECK(test::error_of([&] { team.run(1); }) == "told to fail");
}
