// Recording from where a program least expects work: operator new, signal handlers, doomed threads.
#include <runsheet/record/recorder.hpp>

#include "support/support.hpp"

#include <runsheet/measure/do_not_optimize.hpp>
#include <runsheet/record/events.hpp>

#include <csignal>
#include <cstdlib>
#include <sys/time.h>

using namespace test;

namespace {

struct Heap {
    std::uint64_t allocations;
    runsheet::distribution<std::uint64_t> size;
};
BOOST_DESCRIBE_STRUCT(Heap, (), (allocations, size))
using heap = runsheet::recorder<Heap>;

struct Ticks {
    std::uint64_t ticks;
};
BOOST_DESCRIBE_STRUCT(Ticks, (), (ticks))
using ticks = runsheet::recorder<Ticks>;

std::atomic<std::uint64_t> signals_handled;

} // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
    heap::record<&Heap::allocations>(1);
    heap::record<&Heap::size>(size);
    if (void* const memory = std::malloc(size)) return memory;
    throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

TEST_CASE("operator new can record, and taking an interval adds no allocation") {
    static_cast<void>(heap::since_last());
    std::string text(1000, 'x');
    runsheet::do_not_optimize(text);
    auto const seen = heap::since_last().value();
    CHECK(seen.allocations == 1);
    CHECK(seen.size.max() == 1001);
}

TEST_CASE("a signal handler's adds to an integer counter are exact") {
    ticks::record<&Ticks::ticks>(1);
    std::signal(SIGALRM, [](int) {
        ticks::record<&Ticks::ticks>(1);
        ++signals_handled;
    });
    itimerval timer{{0, 100}, {0, 100}};
    setitimer(ITIMER_REAL, &timer, nullptr);
    std::uint64_t own = 1;
    for (; signals_handled < 1000; ++own) ticks::record<&Ticks::ticks>(1);
    timer = {};
    setitimer(ITIMER_REAL, &timer, nullptr);
    CHECK(ticks::total().value().ticks == own + signals_handled);
}

TEST_CASE("a signal handler that records to a distribution cannot spoil it") {
    heap::record<&Heap::size>(5);
    static_cast<void>(heap::since_last());
    signals_handled = 0;
    std::signal(SIGALRM, [](int) {
        heap::record<&Heap::size>(5), heap::record<&Heap::size>(5);
        ++signals_handled;
    });
    itimerval timer{{0, 50}, {0, 50}};
    setitimer(ITIMER_REAL, &timer, nullptr);
    while (signals_handled < 5000) heap::record<&Heap::size>(5);
    timer = {};
    setitimer(ITIMER_REAL, &timer, nullptr);
    auto const seen = heap::since_last().value();
    CHECK(seen.size.max() == 5);
    CHECK(seen.size.mean() == 5);
}

TEST_CASE("logging keeps errno, and a thread that logs can be cancelled") {
    scratch const folder;
    runsheet::event_log const log{folder / "new"};
    errno = EAGAIN;
    runsheet::log_event<"rows">(Ticks{1});
    CHECK(errno == EAGAIN);

    pthread_t thread{};
    auto const log_until_cancelled = [](void*) -> void* {
        for (;; pthread_testcancel()) runsheet::log_event<"rows">(Ticks{2});
    };
    REQUIRE(pthread_create(&thread, nullptr, log_until_cancelled, nullptr) == 0);
    CHECK(
        eventually([&] { return std::filesystem::file_size(folder / "new/rows.jsonl") > 10'000; }));
    pthread_cancel(thread);
    void* ended = nullptr;
    pthread_join(thread, &ended);
    CHECK(ended == PTHREAD_CANCELED);
    CHECK(read_rows(folder / "new/rows.jsonl").back()["ticks"].text == "2");
    CHECK(log.lost() == 0);
}
