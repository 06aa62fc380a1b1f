#include <runsheet/cuda.hpp>

#include "clean_machine.hpp"
#include "stand_in/streams.hpp"

#include <runsheet/format/json.hpp>

#include <random>
#include <sys/wait.h>
#include <thread>

using namespace test;
using namespace stand_in;
using namespace std::chrono_literals;

namespace {

struct gpu : clean_machine {
    template <class Body>
    static auto traced(Body body) {
        return runsheet::timed_run(body, runsheet::cuda_probe{});
    }
    static auto traced_work(std::vector<record> const& records,
                            std::chrono::nanoseconds lasting = 100us) {
        return traced([&] { play(records, lasting); });
    }
    static auto one_kernel() { return traced_work({kernel(0, 1000)}); }

    static std::string why_unavailable() {
        auto const result = one_kernel();
        CHECK_FALSE(result.total_cuda_time);
        CHECK_FALSE(result.cuda_kernels);
        CHECK(result.info.missing.size() == runsheet::keys<runsheet::CudaProfile>.size());
        return result.info.missing.at("total_cuda_time_s");
    }
};

// Another profiler's callbacks.
alignas(8) std::array<std::uint8_t, 4096> foreign_memory;
void foreign_request(std::uint8_t** buffer, std::size_t* size, std::size_t* /*records*/) {
    *buffer = foreign_memory.data();
    *size = foreign_memory.size();
}
void foreign_complete(void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {}

} // namespace

TEST_CASE_FIXTURE(gpu, "100 windows each see the same, from one pooled buffer") {
    auto const serial = load_recording(RECORDINGS "/cupti-13.0/serial.jsonl");
    runsheet::cuda_probe probe;
    for (int i = 0; i < 100; ++i) {
        auto const result = runsheet::timed_run([&] { play(serial); }, probe);
        REQUIRE(result.cuda_kernels == 10);
        REQUIRE(result.total_cuda_time == 1005298ns);
        REQUIRE(result.per_iter_cuda_time.value().count() == 0.001005298);
    }
    CHECK(m.buffers_seen.size() == 1);
    CHECK(m.clocks_registered == 0);
}

TEST_CASE_FIXTURE(gpu, "work from before a window is not in it") {
    m.enabled = {10};
    m.request = runsheet::detail::collector::request;
    m.complete = runsheet::detail::collector::complete;
    play({kernel(0, 5000)}, 5us);
    m.dropped = 3;
    auto const result = one_kernel();
    CHECK(result.total_cuda_time == 1000ns);
    CHECK(result.cuda_incomplete == false);
}

TEST_CASE_FIXTURE(gpu, "busy time is a union on each device, and agrees with counting ticks") {
    std::mt19937 random{7};
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<record> records;
        std::set<std::pair<std::uint32_t, std::int64_t>> busy_ticks;
        std::int64_t total = 0, first = 1000, last = 0;
        for (auto n = 1 + random() % 20; n != 0; --n) {
            auto const start = static_cast<std::int64_t>(random() % 200);
            auto const end = start + static_cast<std::int64_t>(random() % 50);
            auto const on = static_cast<std::uint32_t>(random() % 2);
            records.push_back(kernel(start, end, on));
            records.back().buffer = static_cast<int>(random() % 3);
            for (auto tick = start; tick < end; ++tick) busy_ticks.emplace(on, tick);
            total += end - start;
            first = std::min(first, start);
            last = std::max(last, end);
        }
        auto const result = traced_work(records);
        CHECK(result.total_cuda_time.value().count() == total);
        CHECK(result.cuda_busy_time.value().count() == std::ssize(busy_ticks));
        CHECK(result.cuda_span_time.value().count() == last - first);
    }
}

TEST_CASE_FIXTURE(gpu, "array, peer and host copies have a direction too") {
    auto const result = traced_work({copy(3, 1, 0, 10), copy(4, 2, 0, 10), copy(5, 4, 0, 10),
                                     copy(9, 8, 0, 10), copy(10, 16, 0, 10), peer_copy(32, 0, 10)});
    CHECK(result.cuda_copy_h2d == runsheet::bytes{1});
    CHECK(result.cuda_copy_d2h == runsheet::bytes{2});
    CHECK(result.cuda_copy_d2d == runsheet::bytes{4});
    CHECK(result.cuda_copy_other == runsheet::bytes{8});
    CHECK(result.cuda_copy_peer == runsheet::bytes{48});
    CHECK(result.total_cuda_time == 60ns);
}

TEST_CASE_FIXTURE(gpu, "records past many buffers reuse them, and dropped ones mark the sample") {
    std::vector<record> const many(10'000, kernel(0, 10));
    auto const result = traced([&] {
        for (int i = 0; i < 10; ++i) {
            play(many, 10ns);
            if (m.worker.joinable()) m.worker.join();
        }
        m.dropped = 42;
    });
    CHECK(m.buffers_seen.size() <= 2); // One fills while the other is decoded.
    CHECK(result.cuda_kernels == 100'000);
    CHECK(result.cuda_dropped_records == 42);
    CHECK(result.cuda_incomplete == true);
    CHECK(result.info.warnings.back() == containing("dropped records"));
    CHECK_FALSE(result.cuda_memset);
    CHECK(one_kernel().cuda_incomplete == false);

    auto const all_dropped = traced([&] { m.dropped = 1; });
    CHECK_FALSE(all_dropped.total_cuda_time);
    CHECK_FALSE(all_dropped.cuda_kernels);
}

TEST_CASE_FIXTURE(gpu,
                  "a record with no time, or an end before its start, adds none and is counted") {
    auto const some = traced_work({kernel(0, 1000), untimed_kernel(), kernel(900, 100)});
    CHECK(some.total_cuda_time == 1000ns);
    CHECK(some.cuda_span_time == 1000ns);
    CHECK(some.cuda_kernels == 3);
    CHECK(some.cuda_untimed_records == 2);
    CHECK(some.cuda_incomplete == true);

    auto const all = traced_work({untimed_kernel(), copy(1, 1, 0, 10)});
    CHECK(all.info.missing.at("cuda_kernel_time_s") == "records have no usable timestamps");
    CHECK(all.cuda_kernels == 1);
}

TEST_CASE_FIXTURE(gpu, "a kernel dated before its window is counted, or counted as lost") {
    auto const skewed = traced_work({kernel(-2'000'000, -1'999'000)});
    CHECK(skewed.total_cuda_time == 1000ns);
    CHECK(skewed.cuda_incomplete == false);

    auto const far = traced_work({kernel(0, 1000), kernel(-3'600'000'000'000, -3'599'000'000'000)});
    CHECK(far.total_cuda_time == 1000ns);
    CHECK(far.cuda_kernels == 2);
    CHECK(far.cuda_untimed_records == 1);
    CHECK(far.cuda_incomplete == true);
}

TEST_CASE_FIXTURE(gpu, "a clock that changes inside a window gives no times") {
    auto const result = traced([&] {
        play({kernel(0, 1000)}, 1us);
        m.clock = foreign_time;
    });
    CHECK(result.cuda_kernels == 1);
    CHECK(result.cuda_incomplete == true);
    CHECK(result.info.missing.at("total_cuda_time_s") == containing("clock disagrees"));
}

TEST_CASE_FIXTURE(gpu, "a clock of the right epoch and the wrong rate gives no times") {
    static std::uint64_t origin = 0;
    auto const result = traced([&] {
        origin = real_time();
        m.clock = [] { return origin + (real_time() - origin) * 21 / 10; };
        play({kernel(0, 2'100'000)}, 50ms);
    });
    CHECK(result.info.missing.at("total_cuda_time_s") == containing("clock disagrees"));
}

TEST_CASE_FIXTURE(gpu,
                  "a buffer that is held back is forced out, and a bad record marks the sample") {
    auto const unfinished = traced([&] {
        play({kernel(0, 1000), untimed_kernel()}, 1us);
        m.held.back().unfinished = true;
    });
    CHECK(unfinished.total_cuda_time == 1000ns);
    CHECK(unfinished.cuda_untimed_records == 1);

    auto const bad =
        traced_work({kernel(0, 1000), record{std::vector<std::uint8_t>(64)}, kernel(0, 1000)});
    CHECK(bad.cuda_kernels == 1);
    CHECK(bad.cuda_incomplete == true);
}

TEST_CASE_FIXTURE(gpu,
                  "another profiler gives nulls with the reason, and its buffers are left alone") {
    m.other_subscriber = true;
    CHECK(why_unavailable() == containing("another profiler"));
    CHECK(std::ranges::count(m.calls, "cuptiActivityRegisterCallbacks") == 0);

    m.other_subscriber = false;
    m.request = foreign_request;
    m.enabled = {10};
    play({kernel(0, 1000)}, 1us);
    m.enabled.clear();
    CHECK(why_unavailable() == containing("another profiler"));
    CHECK(foreign_memory[0] == 10);
}

TEST_CASE_FIXTURE(gpu, "a profiler that takes the records inside a window does not leave a zero") {
    auto const result = traced([&] {
        play({kernel(0, 1000)}, 1us);
        m.complete = foreign_complete;
    });
    CHECK(result.cuda_incomplete == true);
    CHECK(result.info.missing.at("total_cuda_time_s") == containing("buffer"));
    CHECK(one_kernel().cuda_incomplete == false);
}

TEST_CASE_FIXTURE(gpu, "each error code has its explanation") {
    std::map<int, std::string> const explanations{{1, "bug in runsheet"},
                                                  {7, "bug in runsheet"},
                                                  {8, "free some memory"},
                                                  {14, "newer activity calls"},
                                                  {15, "too old"},
                                                  {23, "another profiler"},
                                                  {26, "pick another GPU"},
                                                  {27, "kind of device"},
                                                  {33, "virtual GPU"},
                                                  {35, "CAP_SYS_ADMIN"},
                                                  {39, "another profiler"},
                                                  {40, "hypervisor"},
                                                  {41, "confidential"},
                                                  {42, "mining"},
                                                  {43, "MIG"},
                                                  {44, "SLI"},
                                                  {45, "WSL"},
                                                  {46, "install a newer"},
                                                  {999, "no usable driver"},
                                                  {77, "CUPTI failed"}};
    for (auto const& [code, explanation] : explanations) {
        m.errors = {{"cuptiActivityEnable", code}};
        auto const reason = why_unavailable();
        CHECK(reason == containing(explanation));
        CHECK(reason == containing("cuptiActivityEnable returned " + std::to_string(code)));
        CHECK(reason == containing("CUDA 13.0, CUPTI version 130001 at " STAND_IN_FOLDER));
    }
}

TEST_CASE("MIG, SLI, WSL and virtual GPUs lack counters, and are not said to lack tracing") {
    for (int const code : {33, 43, 44, 45})
        CHECK(runsheet::detail::explain_cupti_error(code) == containing("hardware counters"));
}

TEST_CASE_FIXTURE(gpu, "a launch does not wait while an earlier buffer is being decoded") {
    struct slow_observer : runsheet::detail::record_observer {
        std::atomic<bool> entered{false}, launched{false};
        bool gave_up = false;
        void add(runsheet::detail::activity_record const& /*record*/) override {
            if (!entered.exchange(true)) gave_up = !eventually([&] { return launched.load(); });
        }
    };
    auto const observer = std::make_shared<slow_observer>();
    auto& tracer = runsheet::detail::process_wide<runsheet::detail::tracer>();
    std::vector<record> const over_a_buffer(20'000, kernel(0, 10));
    tracer.open({observer});
    play(over_a_buffer, 0ns);
    REQUIRE(eventually([&] { return observer->entered.load(); }));
    play(over_a_buffer, 0ns);
    observer->launched = true;
    CHECK(tracer.close().records.work.of_all().records == 40'000);
    CHECK_FALSE(observer->gave_up);
}

TEST_CASE_FIXTURE(gpu,
                  "a failure of any call, at a window's start or end, costs only that window") {
    for (std::string const& call :
         test::strings{"cuptiSubscribe", "cuptiUnsubscribe", "cuptiActivityRegisterCallbacks",
                       "cuptiActivitySetAttribute", "cuptiActivityFlushAll",
                       "cuptiActivityGetNumDroppedRecords", "cuptiGetTimestamp"}) {
        m.errors = {{call, 999}};
        CHECK(why_unavailable() == containing(call));
        m.errors.clear();
        CHECK(one_kernel().total_cuda_time == 1000ns);
    }
    for (std::string const& call : test::strings{"cuptiGetTimestamp", "cuptiActivityFlushAll",
                                                 "cuptiActivityGetNumDroppedRecords"}) {
        auto const result = traced([&] {
            play({kernel(0, 5000)}, 5us);
            m.errors = {{call, 999}};
        });
        CHECK(result.info.missing.at("cuda_kernels") == containing(call));
        m.errors.clear();
        CHECK(one_kernel().total_cuda_time == 1000ns);
    }
}

TEST_CASE_FIXTURE(gpu, "a body that throws leaves the probe usable, with none of its work") {
    runsheet::cuda_probe probe;
    auto const fails = [] {
        play({kernel(0, 5000)}, 5us);
        throw std::runtime_error{"no"};
    };
    CHECK_THROWS(runsheet::timed_run(fails, probe));
    CHECK(m.enabled.empty());
    CHECK(runsheet::timed_run([] {}, probe).total_cuda_time == 0ns);
}

TEST_CASE_FIXTURE(gpu, "there is one window at a time") {
    auto const outer = traced([] { CHECK(why_unavailable() == containing("another timed run")); });
    CHECK(outer.total_cuda_time == 1000ns);
}

TEST_CASE_FIXTURE(gpu, "a forked child makes no CUPTI call") {
    one_kernel();
    m.calls.clear();
    pid_t const child = fork();
    if (child == 0) {
        bool const explained =
            traced([] {}).info.missing.at("cuda_kernels") == containing("forked child");
        _exit(explained && std::ranges::none_of(
                               m.calls, [](auto const& call) { return call.starts_with("cupti"); })
                  ? 0
                  : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

TEST_CASE_FIXTURE(gpu, "with no probe, the clock waits for every device and not for earlier work") {
    auto const result = runsheet::timed_run([] { std::thread{[] { play({}, 30ms, 1); }}.join(); });
    CHECK(result.total_time >= 30ms);

    play({}, 30ms);
    runsheet::timed_run(
        [&] { CHECK(m.devices[0].busy_until <= std::chrono::steady_clock::now()); });
    CHECK(std::ranges::count(m.calls, "cuptiActivityEnable") == 0);
}

TEST_CASE_FIXTURE(gpu, "GPU work that failed is an error, not a time") {
    auto const fails = [&] {
        play({kernel(0, 1000)}, 1us);
        m.errors = {{"cuCtxSynchronize", 700}};
    };
    CHECK(error_of([&] { traced(fails); }) == containing("CUDA error 700"));
}

TEST_CASE_FIXTURE(gpu,
                  "memory stays bounded after a burst of buffers, and past the interval limit") {
    std::vector<record> burst(40, kernel(0, 10));
    for (int number = 0; auto& each : burst) each.buffer = number++;
    CHECK(traced_work(burst).cuda_kernels == 40);

    runsheet::detail::buffer_pool pool;
    std::vector<std::uint8_t*> lent(40);
    for (auto& each : lent) each = pool.lend().data();
    for (auto* const each : lent) CHECK(pool.take_back(each, 0));
    CHECK(pool.idle() == 16);

    runsheet::detail::closed_window window{{runsheet::detail::activity{39}}, true, {}};
    for (auto const& each : burst)
        window.records.work.add(
            runsheet::detail::activity_record{each.raw.data(), {1, ~0ULL}}.span().value());
    runsheet::sample_info info;
    auto const profile = runsheet::detail::to_profile(window, info);
    CHECK(profile.total_cuda_time == 400ns);
    CHECK(profile.cuda_span_time == 10ns);
    CHECK(info.missing.at("cuda_busy_time_s") == containing("too many records"));
}

TEST_CASE_FIXTURE(gpu, "kernels that overlap on one stream count once in busy time") {
    play({}, 0ns);
    operation const first{kernel(0, 0), 50'000'000};
    operation second = first;
    second.is_dependent = true;
    graph const both{first, second};
    auto const result = traced([&] { launch_graph(both, nullptr); });
    CHECK(result.total_cuda_time == 100ms);
    CHECK(result.cuda_busy_time == 50ms + 5us);
    CHECK(result.cuda_incomplete == false);
}

TEST_CASE_FIXTURE(gpu, "a while node that lost its iterations does not pass for complete") {
    play({}, 0ns);
    operation const work{.made = kernel(0, 0), .nanoseconds = 100'000, .rounds = 3};
    graph body{work};
    for (int const keeps_graph : {1, 0}) {
        for (bool const each_round : {false, true}) {
            m.body_keeps_its_graph = keeps_graph;
            graph const whole{
                work, {.made = work.made, .body = &body, .traces_each_round = each_round}, work};
            auto const result =
                traced([&] { launch_graph(whole, nullptr), launch_graph(whole, nullptr); });
            CHECK(result.cuda_kernels == (each_round ? 10 : 6));
            CHECK(result.cuda_incomplete == !each_round);
        }
    }
}

TEST_CASE_FIXTURE(gpu, "a graph with a pause, or with a node that is no work, is complete") {
    auto const node = [](std::uint64_t index, std::int64_t start) {
        return kernel(start, start + 1000).set(144, (std::uint64_t{2} << 32U) + index).set(156, 2U);
    };
    CHECK(traced_work({node(0, 0), node(1, 90'000)}).cuda_incomplete == false);
    CHECK(traced_work({node(0, 0), node(2, 4000)}).cuda_incomplete == false);
    CHECK(traced_work({node(0, 0), node(2, 90'000)}).cuda_incomplete == true);
}

TEST_CASE_FIXTURE(gpu, "a client of CUPTI's newer calls is named as the cause") {
    m.used_newer_calls = true;
    CHECK(why_unavailable() == containing("PyTorch's CUPTI monitor"));
}

// These come last, since PyTorch cannot be unloaded.
TEST_CASE_FIXTURE(gpu, "after torch.profiler has run, and run again, times are still right") {
    REQUIRE(dlopen(NAMED_LIKE_TORCH, RTLD_NOW) != nullptr);
    auto const serial = load_recording(RECORDINGS "/cupti-13.0/serial.jsonl");
    for (int session = 1; session <= 3; ++session) {
        start_torch_profiler();
        play(serial);
        stop_torch_profiler();
        for (int i = 0; i < 3; ++i) {
            auto const result = traced([&] { play(serial); });
            CHECK(result.cuda_incomplete == false);
            CHECK(std::abs(result.total_cuda_time.value().count() - 1'005'298) < 200);
        }
        CHECK(m.clocks_registered == session);
    }
}

TEST_CASE_FIXTURE(gpu, "a torch.profiler that traced the CPU alone has still set the clock") {
    start_torch_profiler(torch_traces::cpu_alone);
    stop_torch_profiler();
    auto const result = traced_work({kernel(0, 1'000'000)}, 1ms);
    CHECK(result.cuda_incomplete == false);
    CHECK(std::abs(result.cuda_busy_time.value().count() - 1'000'000) < 200);
}

TEST_CASE_FIXTURE(gpu, "kernels that torch.profiler's clock has spoilt make times null") {
    REQUIRE(dlopen(NAMED_LIKE_TORCH, RTLD_NOW) != nullptr);
    for (int session = 0; session < 2; ++session) {
        start_torch_profiler();
        stop_torch_profiler();
    }
    auto const result = traced_work(std::vector(5, kernel(0, 1000)));
    CHECK(result.cuda_kernels == 5);
    CHECK(result.info.missing.at("total_cuda_time_s") == containing("another profiler"));
}

TEST_CASE_FIXTURE(gpu, "torch.profiler inside a window leaves no zero, nor a broken promise") {
    REQUIRE(dlopen(NAMED_LIKE_TORCH, RTLD_NOW) != nullptr);
    for (int session = 0; session < 2; ++session) {
        auto const result = traced([] {
            start_torch_profiler();
            play({kernel(0, 1000)}, 1us);
            stop_torch_profiler();
        });
        CHECK_FALSE(result.cuda_kernels);
        CHECK(result.info.missing.at("total_cuda_time_s") == containing("another profiler"));
    }
}
