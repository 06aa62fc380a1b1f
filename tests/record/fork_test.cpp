// A program of its own, since a module uses each shared object for the first time only once.
#include <runsheet/record/events.hpp>
#include <runsheet/record/recorder.hpp>

#include "support/support.hpp"

#include <atomic>
#include <chrono>
#include <dlfcn.h>
#include <filesystem>
#include <sys/wait.h>
#include <thread>

namespace {

struct Queue {
    std::uint64_t pushes;
    double depth;
    runsheet::tally kinds;
};
BOOST_DESCRIBE_STRUCT(Queue, (), (pushes, depth, kinds))
using queue = runsheet::recorder<Queue>;

struct slow_to_make {
    static inline std::atomic<bool> begun{false};
    static std::string shared_name() { return "slow to make"; }
    slow_to_make() {
        begun = true;
        std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
};

/// False also if the child hangs.
bool holds_in_a_child(auto check) {
    pid_t const child = fork();
    if (child == 0) {
        alarm(10);
        _exit(check() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

} // namespace

TEST_CASE("a child that is forked during a first use can use that object, and others") {
    std::jthread const first{[] { runsheet::detail::process_wide<slow_to_make>(); }};
    while (!slow_to_make::begun) std::this_thread::yield();
    CHECK(holds_in_a_child([] {
        runsheet::detail::process_wide<slow_to_make>();
        return !runsheet::events_on();
    }));
}

TEST_CASE("a child that is forked while a thread records can record, and keeps earlier counts") {
    std::atomic<bool> begun{false};
    std::jthread const busy{[&](std::stop_token const& stop) {
        queue::record<&Queue::pushes>(5);
        for (begun = true; !stop.stop_requested();) {
            queue::record<&Queue::depth>(1);
            queue::record<&Queue::kinds>("busy");
            (void)runsheet::detail::events().directory();
        }
    }};
    while (!begun) std::this_thread::yield();
    for (int i = 0; i < 50; ++i) {
        REQUIRE(holds_in_a_child([] {
            queue::record<&Queue::pushes>(2);
            queue::record<&Queue::depth>(3);
            Queue const total = queue::total().value_or(Queue{});
            return total.pushes == 7 && total.depth == 3 && !runsheet::events_on();
        }));
    }
    CHECK(queue::total().value_or(Queue{}).pushes == 5);
}

TEST_CASE("a shared object that recorded stays loaded for forks, though another has its symbols") {
    test::scratch const folder;
    std::string const twin = folder / "twin.so";
    std::filesystem::copy(VISIBLE_PLUGIN, twin);
    REQUIRE(dlopen(VISIBLE_PLUGIN, RTLD_NOW | RTLD_LOCAL) != nullptr);
    void* const second = dlopen(twin.c_str(), RTLD_NOW | RTLD_LOCAL);
    REQUIRE(second != nullptr);
    auto* const work = reinterpret_cast<void (*)(int)>(dlsym(second, "work"));
    work(1);
    dlclose(second);
    REQUIRE(dlopen(twin.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr);
    CHECK(holds_in_a_child([&] {
        work(2);
        return true;
    }));
}
