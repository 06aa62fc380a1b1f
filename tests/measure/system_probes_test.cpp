#include <runsheet/measure/resource_probe.hpp>

#include "support/support.hpp"

#include <runsheet/measure/cpu_counters_probe.hpp>
#include <runsheet/measure/timed_run.hpp>

#include <latch>
#include <sys/mman.h>
#include <thread>

using namespace test;
using namespace std::chrono_literals;

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Returns the number of page faults that it caused.
std::uint64_t touch(std::size_t size) {
    auto* const memory = static_cast<char*>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, size, MADV_NOHUGEPAGE);
    auto const page = static_cast<std::size_t>(getpagesize());
    for (std::size_t at = 0; at < size; at += page) memory[at] = 1;
    munmap(memory, size);
    return size / page;
}

bool kernel_refuses(std::uint32_t type, std::uint64_t event) {
    runsheet::detail::perf_counter counter;
    counter.open(type, event);
    return !counter.take();
}

bool const no_hardware_counters = kernel_refuses(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

} // namespace

TEST_CASE("each run has its own peak of resident memory, and its own faults") {
    runsheet::resource_probe probe;
    std::uint64_t pages = 0;
    auto const large = runsheet::timed_run([&] { pages = touch(128 * mebibyte); }, probe);
    auto const small = runsheet::timed_run([] { std::this_thread::sleep_for(5ms); }, probe);
    CHECK(large.minor_page_faults >= pages);
    CHECK(small.minor_page_faults < pages / 10);
    CHECK(small.voluntary_context_switches >= 1);
    auto const difference =
        large.peak_resident.largest.value().count - small.peak_resident.largest.value().count;
    CHECK(difference > 120 * mebibyte);
    CHECK(difference < 136 * mebibyte);
}

TEST_CASE("with no hardware counters, each is null with the reason" *
          doctest::skip(!no_hardware_counters)) {
    auto const result = runsheet::timed_run([] {}, runsheet::cpu_counters_probe{});
    CHECK_FALSE(result.cpu_instructions);
    CHECK(result.info.missing.at("cpu_instructions") == containing("perf_event_open"));
}

TEST_CASE("hardware counters count a known loop" * doctest::skip(no_hardware_counters)) {
    auto const result = runsheet::timed_run(
        [] {
            for (int i = 0; i < 1'000'000; ++i) runsheet::do_not_optimize(i);
        },
        runsheet::cpu_counters_probe{});
    if (!result.cpu_instructions) {
        CHECK(result.info.missing.at("cpu_instructions") == containing("only part of the time"));
        return;
    }
    CHECK(*result.cpu_instructions >= 1'000'000);
    CHECK(*result.cpu_instructions < 200'000'000);
}

// Page faults are a software event, which a machine with no hardware counters still has.
TEST_CASE("a perf counter covers threads that exist and threads that start, only while enabled" *
          doctest::skip(kernel_refuses(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS))) {
    std::latch go{1};
    std::uint64_t pages = 0;
    std::thread earlier{[&] {
        go.wait();
        pages = touch(8 * mebibyte);
    }};
    runsheet::detail::perf_counter counter;
    counter.open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    touch(32 * mebibyte);
    counter.enable();
    go.count_down();
    earlier.join();
    std::thread{[] { touch(8 * mebibyte); }}.join();
    counter.disable();
    touch(32 * mebibyte);

    auto const faults = counter.take().value();
    CHECK(faults >= 2 * pages);
    CHECK(faults < 4 * pages);
}

TEST_CASE("an event that the kernel refuses is null with the reason") {
    runsheet::detail::perf_counter counter;
    counter.open(PERF_TYPE_SOFTWARE, 1'000'000);
    CHECK_FALSE(counter.take());
    CHECK(counter.why_missing() == containing("perf_event_open"));
}
