#include <runsheet/measure/timed_run.hpp>

#include "support/support.hpp"

#include <runsheet/format/json.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/record/scoped_timer.hpp>

#include <atomic>
#include <numeric>
#include <thread>

using namespace test;
using namespace std::chrono_literals;

struct Work {
    std::uint64_t items;
    std::optional<int> unset;
    double ratio;
};
BOOST_DESCRIBE_STRUCT(Work, (), (items, unset, ratio))

struct Count {
    int runs;
};
BOOST_DESCRIBE_STRUCT(Count, (), (runs))

template <runsheet::detail::fixed_string Name, runsheet::pass Pass = runsheet::pass::untraced>
struct logging_probe {
    static constexpr runsheet::pass pass = Pass;
    std::string* log;
    std::string fails_in{};
    int runs = 0;

    void note(std::string const& step) const {
        *log += step + ':' + std::string{Name.view()} + ' ';
        if (step == fails_in) throw std::runtime_error{step + " failed"};
    }
    void prepare() const { note("prepare"); }
    void start() const { note("start"); }
    void stop() const { note("stop"); }
    runsheet::prefixed<Name, Count> collect() {
        note("collect");
        return Count{++runs};
    }
};

static_assert(runsheet::probe<logging_probe<"a">>);
static_assert(!runsheet::probe<Count>);

struct text_probe {
    void start();
    void stop();
    std::string collect();
};
static_assert(!runsheet::probe<text_probe>);

static void fill(Work& m) { m.items += 2; }

TEST_CASE("the body runs once, on a zeroed schema, and the result is a schema") {
    int calls = 0;
    auto const result = runsheet::timed_run([&](Work& m) {
        m.items += 3;
        m.ratio = std::nan("");
        ++calls;
    });
    CHECK(calls == 1);
    CHECK(result.items == 3);
    CHECK(json::parse(runsheet::to_json(result)).keys ==
          strings{"total_time_s", "per_iter_time_s", "total_cpu_time_s", "per_iter_cpu_time_s",
                  "items", "unset", "ratio"});
    CHECK(result.info.missing.at("unset") == "the body gave it no value");
    CHECK(result.info.missing.at("ratio") == "the value was NaN or infinite");
    CHECK_FALSE(result.info.after_cupti);
}

TEST_CASE("a body may be a function, mutable, or move-only") {
    CHECK(runsheet::timed_run(fill).items == 2);
    CHECK(runsheet::timed_run([n = std::make_unique<unsigned>(4)](Work& m) mutable noexcept {
              m.items = ++*n;
          }).items == 5);
}

TEST_CASE("wall time counts sleep, and CPU time counts every thread's work") {
    auto const asleep = runsheet::timed_run([] { std::this_thread::sleep_for(100ms); });
    CHECK(asleep.total_time >= 100ms);
    CHECK(asleep.total_cpu_time < asleep.total_time / 2);
    CHECK(asleep.per_iter_time.count() ==
          doctest::Approx(std::chrono::duration<double>{asleep.total_time}.count()));

    auto const busy = runsheet::timed_run([] {
        std::thread{[] {
            for (timespec used{}; used.tv_nsec < 20'000'000;)
                clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
        }}.join();
    });
    CHECK(busy.total_cpu_time >= 19ms);
}

// However the two threads are scheduled, the process used at least what the worker saw itself use.
TEST_CASE("CPU time includes a thread that is still running") {
    std::atomic<std::int64_t> worker_used{0};
    std::jthread const worker{[&](std::stop_token const& stop) {
        for (timespec used{}; !stop.stop_requested();) {
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
            worker_used = used.tv_sec * 1'000'000'000 + used.tv_nsec;
        }
    }};
    int short_runs = 0;
    for (int i = 0; i < 40; ++i) {
        std::int64_t gained = 0;
        auto const result = runsheet::timed_run([&] {
            for (std::int64_t const before = worker_used; gained < 300'000;
                 gained = worker_used - before) {
                std::this_thread::sleep_for(200us);
            }
        });
        short_runs += result.total_cpu_time.count() < gained * 9 / 10 ? 1 : 0;
    }
    CHECK(short_runs <= 2);
}

TEST_CASE("the runner fixes the order, with tracers outermost") {
    std::string log;
    auto const result = runsheet::timed_run([&] { log += "body "; }, logging_probe<"a">{&log},
                                            logging_probe<"t", runsheet::pass::traced>{&log},
                                            logging_probe<"b">{&log});
    CHECK(log == "prepare:t prepare:a prepare:b start:t start:a start:b body stop:b stop:a stop:t "
                 "collect:a collect:t collect:b ");
    CHECK(result.as<runsheet::prefixed<"b", Count>>().runs == 1);
    CHECK(runsheet::to_json(result) == containing(R"("a_runs":1,"t_runs":1,"b_runs":1})"));
}

TEST_CASE("whatever throws, every probe that started is stopped and can be used again") {
    std::string log;
    logging_probe<"a"> a{&log};
    logging_probe<"b"> b{&log, "stop"};
    CHECK(error_of([&] {
              runsheet::timed_run([] { throw std::runtime_error{"body failed"}; }, a, b);
          }) == "body failed");
    CHECK(log.ends_with("start:b stop:b stop:a "));

    CHECK(error_of([&] { runsheet::timed_run([] {}, a, b); }) == "stop failed");
    CHECK(log.ends_with("start:b stop:b stop:a "));

    b.fails_in = "start";
    CHECK(error_of([&] { runsheet::timed_run([] {}, a, b); }) == "start failed");
    CHECK(log.ends_with("start:a start:b stop:a "));

    b.fails_in = "";
    CHECK(runsheet::timed_run([] {}, a, b).as<runsheet::prefixed<"a", Count>>().runs == 1);
}

TEST_CASE("timing never loads the CUDA driver") {
    runsheet::timed_run([] {});
    CHECK(read("/proc/self/maps") != containing("libcuda"));
}

TEST_CASE("scoped_timer feeds any member that holds a duration") {
    std::chrono::nanoseconds plain = 1s;
    std::optional<std::chrono::duration<double>> maybe;
    runsheet::gauge<std::chrono::nanoseconds> last = 1h;
    runsheet::peak<std::chrono::nanoseconds> longest;
    runsheet::distribution<std::chrono::microseconds> spread;
    CHECK_THROWS([&] {
        runsheet::scoped_timer const a{plain};
        runsheet::scoped_timer const b{maybe};
        runsheet::scoped_timer const c{last};
        runsheet::scoped_timer const d{longest};
        runsheet::scoped_timer const e{spread};
        std::this_thread::sleep_for(2ms);
        throw std::runtime_error{"left early"};
    }());
    CHECK(plain >= 1002ms);
    CHECK(maybe.value() >= 2ms);
    CHECK((last >= 2ms && last < 1h));
    CHECK(longest.largest.value() >= 2ms);
    CHECK(spread.max().value() >= 2ms);
}

TEST_CASE("short scopes add up in a coarse member") {
    std::chrono::milliseconds coarse{};
    for (int i = 0; i < 500; ++i) {
        runsheet::scoped_timer const timer{coarse};
        for (auto const until = std::chrono::steady_clock::now() + 200us;
             std::chrono::steady_clock::now() < until;) {
        }
    }
    CHECK(coarse >= 80ms);
}

namespace rs = runsheet::detail;

// The sign test's 95% interval is x(1) to x(6) of 6, x(2) to x(9) of 10, and x(40) to x(61) of 100.
TEST_CASE("calibration suits the clock and the body, and one preempted run does not fool it") {
    auto const sample_length = [](rs::seconds overhead, rs::seconds body, rs::seconds set_up = 0s) {
        rs::calibration search{overhead, std::nullopt};
        search.report(50ms, 50ms);
        while (!search.settled()) {
            auto const count = static_cast<double>(search.iterations());
            search.report(overhead + body * count, overhead + (body + set_up) * count);
        }
        return body.count() * static_cast<double>(search.iterations());
    };
    CHECK(sample_length(30ns, 1ns) == doctest::Approx(0.0011).epsilon(0.0002));
    CHECK(sample_length(10us, 5us) == doctest::Approx(0.011).epsilon(0.002));
    CHECK(sample_length(30ns, 3min) == 180);
    CHECK(sample_length(30ns, 0ns) == 0);
    CHECK(sample_length(30ns, 1ns, 100us) == doctest::Approx(1e-6).scale(0));
}

TEST_CASE("CPU time that was the harness's is left out") {
    using namespace std::chrono_literals;
    using runsheet::detail::read_clock;
    runsheet::detail::cpu_probe probe;
    auto const before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    probe.start();
    for (auto const began = read_clock(CLOCK_PROCESS_CPUTIME_ID);
         read_clock(CLOCK_PROCESS_CPUTIME_ID) - began < 20ms;)
        continue;
    probe.leave_out(15ms);
    probe.stop();
    auto const all = read_clock(CLOCK_PROCESS_CPUTIME_ID) - before;
    runsheet::sample_info info;
    CHECK(probe.collect(info).total_cpu_time <= all - 15ms);
}
