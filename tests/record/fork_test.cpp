// A program of its own, since a module checks the log for the first time only once.
#include <runsheet/record/events.hpp>

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <thread>

TEST_CASE("a child that is forked during the first check of the log can check it too") {
    static std::atomic<bool> forking{false};
    // Handlers run in reverse, so this one runs while the sink's holds its lock.
    pthread_atfork(
        [] {
            forking = true;
            std::this_thread::sleep_for(std::chrono::milliseconds{50});
        },
        nullptr, nullptr);
    runsheet::detail::events();
    std::jthread const first{[] {
        while (!forking) std::this_thread::yield();
        (void)runsheet::events_on();
    }};
    pid_t const child = fork();
    if (child == 0) {
        alarm(10);
        _exit(runsheet::events_on() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
