#include <runsheet/harness/sampling/thread_team.hpp>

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
    body_maker const make = [&](std::size_t thread) -> std::unique_ptr<any_body> {
        auto body = [&, thread](Calls& m) {
            if (fails && thread == 2) throw std::runtime_error{"told to fail"};
            ++m.calls;
        };
        return std::make_unique<erased_body<decltype(body)>>([&] { return body; });
    };
    thread_team team{3, make, [](std::exception_ptr const&) {}};
    for (std::uint64_t iterations = 1; iterations < 20; ++iterations) {
        team.get_ready();
        team.run(iterations);
        std::vector<reading> merged;
        runsheet::sample_info info;
        team.merged().collect(merged, info);
        CHECK(merged.at(0).value.text == std::to_string(3 * iterations));
    }
    fails = true;
    team.get_ready();
    CHECK(test::error_of([&] { team.run(1); }) == "told to fail");
}
