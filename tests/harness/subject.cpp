// The benchmark program that the harness tests run. Its first argument names a suite, and is
// removed before runsheet::main sees the rest.
#include <runsheet/cuda.hpp>
#include <runsheet/main.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/runsheet.hpp>

#include "cuda/stand_in/machine.hpp"

#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <sys/wait.h>
#include <thread>

using namespace std::chrono_literals;
using runsheet::state;
using runsheet::suite;

namespace {

struct Work {
    std::uint64_t calls;
    std::optional<runsheet::bytes> never;
    double ratio;
    runsheet::peak<int> highest;
    runsheet::tally reasons;
};
BOOST_DESCRIBE_STRUCT(Work, (), (calls, never, ratio, highest, reasons))

struct Call {
    int number;
};
BOOST_DESCRIBE_STRUCT(Call, (), (number))

struct Clash {
    std::chrono::nanoseconds time;
};
BOOST_DESCRIBE_STRUCT(Clash, (), (time))

BOOST_DEFINE_ENUM_CLASS(Layout, rows, columns)

struct call_probe {
    int samples = 0;
    void start() { ++samples; }
    void stop() {}
    [[nodiscard]] Call collect() const { return {samples}; }
};

struct Tail {
    runsheet::distribution<int> size;
    std::uint64_t errors;
};
BOOST_DESCRIBE_STRUCT(Tail, (), (size, errors))

struct seven_each_probe : call_probe {
    static constexpr runsheet::pass pass = runsheet::pass::traced;
    static Call collect(runsheet::sample_info const& info) {
        return {7 * static_cast<int>(info.iterations)};
    }
};

struct Ticks {
    std::chrono::milliseconds coarse;
    std::chrono::milliseconds steady;
    std::chrono::seconds hidden;
    runsheet::gauge<std::chrono::milliseconds> assigned;
};
BOOST_DESCRIBE_STRUCT(Ticks, (), (coarse, steady, hidden, assigned))

struct Words {
    std::string quote;
    std::chrono::sys_seconds when;
};
BOOST_DESCRIBE_STRUCT(Words, (), (quote, when))

struct clashing_probe {
    static void start() {}
    static void stop() {}
    static Clash collect() { return {}; }
};

struct sleeping_probe : call_probe {
    static void stop() { std::this_thread::sleep_for(1ms); }
};

struct crashing_tracer : call_probe {
    static constexpr runsheet::pass pass = runsheet::pass::traced;
    static void start() { std::abort(); }
};

/// Asks for two runs of the body in each sample.
struct replaying_probe : call_probe {
    static void check() {
        if (std::filesystem::exists("refuse")) throw std::invalid_argument{"the probe refuses"};
    }
    [[nodiscard]] bool again() const { return samples % 2 != 0; }
    static void abandon() { std::puts("abandoned"); }
};

struct OwnCounters {
    runsheet::cupti_metric<"l1tex__t_bytes.sum", runsheet::bytes> l1;
};
BOOST_DESCRIBE_STRUCT(OwnCounters, (), (l1))

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): probes have no virtual functions
struct OneKernel : runsheet::CudaProfile {
    using once = runsheet::exactly<1, runsheet::counter<std::uint64_t>>;
    [[nodiscard]] std::optional<once> launches() const { return cuda_kernels; }
};
BOOST_DESCRIBE_STRUCT(OneKernel, (runsheet::CudaProfile), (launches))

struct one_kernel_probe : runsheet::cuda_probe {
    OneKernel collect(runsheet::sample_info& info) { return {cuda_probe::collect(info)}; }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

struct Tenths {
    runsheet::at_most<0.1, runsheet::counter<double>> sum;
    runsheet::at_most<0.1, float> single;
    runsheet::tally none;
};
BOOST_DESCRIBE_STRUCT(Tenths, (), (sum, single, none))

void trivial(state& s) {
    s.measure([] {});
}

void note_pid(char const* file) {
    std::ofstream{std::string{file} + ".part"} << getpid();
    std::filesystem::rename(std::string{file} + ".part", file);
}

[[noreturn]] void hang_with_a_child() {
    std::signal(SIGTERM, SIG_IGN);
    std::puts("about to hang");
    note_pid(fork() == 0 ? "grandchild.pid" : "child.pid");
    for (;;) pause();
}

void add_basics(suite& all) {
    all.add("count",
            [](state& s) {
                int total = 0;
                s.items_per_iteration(s.axis<int>("n"));
                s.measure([&](Work& m) {
                    ++m.calls;
                    m.ratio = 0.25;
                    m.highest.observe(-++total);
                    m.reasons.add("a\"b");
                    runsheet::log_event<"calls">(Call{total});
                });
                s.bytes_per_iteration(100);
            })
        .axis("n", {8, 80});
    all.add("talk", [](state& s) {
        std::puts("said by the benchmark");
        runsheet::log_event<"calls">(Call{-1});
        trivial(s);
        runsheet::log_event<"calls">(Call{-2});
    });
    all.add("skip", [](state& s) { s.skip("not today"); });
    all.flag("--probe", "Attach a probe", [&] { all.probe(call_probe{}); });
    all.option("--extra", "Add a benchmark",
               [&](std::string const& name) { all.add(name, trivial); });
}

void add_axes(suite& all) {
    all.add("grid",
            [](state& s) {
                std::printf("got %g %s %d %d %zu\n", s.axis<double>("p"),
                            s.axis<std::string>("name").c_str(),
                            static_cast<int>(s.axis<Layout>("layout")),
                            static_cast<int>(s.axis<bool>("on")), s.axis<std::size_t>("n"));
                trivial(s);
            })
        .axis("p", {0.1, 2})
        .axis("name", std::vector<std::string>{"a \"b\"\x1b"})
        .axis("layout", {Layout::columns})
        .axis("on", {true})
        .axis("n", std::vector{1});
    all.add("typed", "type", boost::hana::tuple_t<char, std::pair<int, double>>,
            [](state& s, auto type) {
                s.measure([](Call& m) { m.number = sizeof(typename decltype(type)::type); });
            });
}

void add_faults(suite& all) {
    all.add("first", trivial);
    all.add("exit", [](state&) {
        std::puts("loading");
        std::exit(2);
    });
    all.add("exit_zero", [](state&) { std::_Exit(0); });
    all.add("throw", [](state&) { throw std::runtime_error{R"(cannot open "d:\new\table")"}; });
    all.add("throw_in_warm_up", [](state& s) {
        int calls = 0;
        s.measure([&] {
            if (++calls == 2) throw 42;
        });
    });
    all.add("swallow", [](state& s) {
        try {
            s.measure([] { throw std::runtime_error{"swallowed"}; });
        } catch (std::exception const&) {
            std::puts("caught");
        }
    });
    all.add("abort", [](state& s) {
        s.measure([] {
            runsheet::log_event<"calls">(Call{1});
            std::printf("%s\nlast words\n", std::string(200'000, 'x').c_str());
            std::abort();
        });
    });
    all.add("killed", [](state&) { std::raise(SIGKILL); });
    all.add("abort_at_exit", [](state& s) {
        std::atexit(std::abort);
        trivial(s);
    });
    all.add("no_measure", [](state&) {});
    all.add("twice", [](state& s) { trivial(s), trivial(s); });
    all.add("wrong_axis", [](state& s) { (void)s.axis<int>("size"); }).axis("n", {1});
    all.add("same_key", [](state& s) { s.measure([](Call&) {}); }).probe(call_probe{});
    all.add("same_derived_key", trivial).probe(clashing_probe{});
    all.add("tracer_crashes", trivial).probe(crashing_tracer{});
    all.add("two_set_ups", [](state& s) {
        s.before_each_sample([] {});
        s.before_each_sample([] {});
    });
    all.add("last", trivial);
}

void add_traps(suite& all) {
    all.add("tail", [](state& s) {
        int calls = 0;
        s.measure([&](Tail& m) {
            bool const rare = ++calls % 50 == 0;
            m.size.observe(rare ? 100 : 1);
            m.errors += rare ? 1 : 0;
        });
    });
    all.add("warns", [](state& s) {
        s.warn("said by the benchmark");
        trivial(s);
    });
    all.add("tenths",
            [](state& s) { s.measure([](Tenths& m) { m.sum += 0.1, m.single = 0.1F; }); });
    all.add("halves", [](state& s) {
        int calls = 0;
        s.measure([&](Tail& m) { m.size.observe(++calls % 2 == 0 ? 100 : 1); });
    });
    all.add("traced", trivial).probe(seven_each_probe{});
    all.add("ticks", [](state& s) {
        int calls = 0;
        s.measure([&](Ticks& m) {
            m.coarse += ++calls % 3 == 0 ? 1ms : 0ms;
            m.steady += 1ms;
            m.assigned = calls % 3 * 10ms;
        });
    });
    all.add("words", [](state& s) {
        s.measure([](Words& m) { m = {R"(a "b"\c)", std::chrono::sys_seconds{86'461s}}; });
    });
    all.add("worker", [](state& s) {
        s.measure([] {
            runsheet::log_event<"calls">(Call{1});
            if (pid_t const worker = fork(); worker != 0) return waitpid(worker, nullptr, 0);
            runsheet::log_event<"calls">(Call{2});
            _exit(0);
        });
    });
}

/// Five steps. A file in the working folder, named for a step or for the count of
/// processes so far, makes it misbehave.
void add_steps(suite& all) {
    if (std::filesystem::exists("input")) all.input("input");
    if (char const* const server = std::getenv("SERVER")) all.input("server", server);
    auto steps = all.add("step", [](state& s) {
        auto const step = s.axis<std::string>("n");
        std::ofstream{"started", std::ios::app} << step;
        auto const start = std::to_string(std::filesystem::file_size("started"));
        if (std::filesystem::remove("kill-parent-" + step) ||
            std::filesystem::remove("kill-parent-at-start-" + start)) {
            kill(getppid(), SIGKILL);
            pause();
        }
        if (std::filesystem::remove("hang-" + step)) hang_with_a_child();
        if (std::filesystem::remove("fail-" + step) ||
            std::filesystem::remove("fail-at-start-" + start))
            throw std::runtime_error{"told to fail"};
        if (std::filesystem::remove("change-input-" + step))
            std::ofstream{"input/new"} << "changed";
        if (!std::filesystem::exists("logs")) return trivial(s);
        s.measure([] { runsheet::log_event<"calls">(Call{0}); });
        if (std::filesystem::remove("kill-parent-at-end-" + start)) {
            kill(getppid(), SIGKILL);
            pause();
        }
    });
    steps.axis("n", {"a", "b", "c", "d", "e"});
    if (std::filesystem::exists("take-turns")) steps.baseline("n", "a");
}

/// Spins on a CPU that another thread spins on too, and then sleeps.
void beside_a_rival(state& s, std::chrono::milliseconds sleep) {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    sched_setaffinity(0, sizeof one, &one);
    std::jthread const rival{[](std::stop_token const& stop) {
        while (!stop.stop_requested()) {
        }
    }};
    s.measure([&] {
        using runsheet::detail::read_clock;
        auto const until = read_clock(CLOCK_THREAD_CPUTIME_ID) + 30ms;
        while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until) {
        }
        std::this_thread::sleep_for(sleep);
    });
}

void add_sampling(suite& all) {
    all.add("empty", trivial);
    all.add("invariant", [](state& s) {
        std::vector<unsigned> const values(20'000, 3);
        s.measure([&](Work& m) {
            unsigned hash = 0;
            for (unsigned const value : values) hash = hash * 31 + (value ^ hash >> 3U);
            m.calls += hash & 1U;
        });
    });
    all.add("stall", [](state& s) {
        int calls = 0;
        s.measure([&] { std::this_thread::sleep_for(++calls == 2 ? 1100ms : 2ms); });
    });
    all.add("slow", [](state& s) { s.measure([] { std::this_thread::sleep_for(100ms); }); });
    all.add("noisy", [](state& s) {
        int calls = 0;
        s.measure([&] { std::this_thread::sleep_for(++calls % 2 == 0 ? 1ms : 20ms); });
    });
    all.add("fresh_input", [](state& s) {
        std::uint64_t stock = 0;
        s.before_each_sample([&] { stock = 1; });
        s.after_each_sample([] { std::puts("torn down"); });
        s.measure([&](Work& m) { m.calls += std::exchange(stock, 0); });
    });
    all.add("counted_input", [](state& s) {
        std::uint64_t stock = 0;
        s.before_each_sample([&](std::uint64_t iterations) { stock = iterations; });
        s.after_each_sample(std::function<void()>{}); // An optional tear-down that was not given.
        s.measure([&] {
            if (stock-- == 0) throw std::logic_error{"out of input"};
        });
    });
    auto crowded = all.add("crowded", [](state& s) { beside_a_rival(s, 0ms); });
    crowded.probe(sleeping_probe{});
    all.add("crowded_sleeper", [](state& s) { beside_a_rival(s, 30ms); });
    all.add("slow_set_up", [](state& s) {
        s.before_each_sample([] { std::this_thread::sleep_for(300ms); });
        trivial(s);
    });
}

struct Process {
    runsheet::gauge<int> pid;
};
BOOST_DESCRIBE_STRUCT(Process, (), (pid))

struct Fallbacks {
    bool hot;
    runsheet::at_most<0, std::uint64_t> fallbacks;
    std::chrono::nanoseconds total_cuda_time;
};
BOOST_DESCRIBE_STRUCT(Fallbacks, (), (hot, fallbacks, total_cuda_time))

} // namespace

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Fallbacks::hot> =
    runsheet::trait::marks_disturbed;

namespace {

void add_rounds(suite& all) {
    all.add("falls_back",
            [](state& s) { s.measure([](Fallbacks& m) { m.hot = true, m.fallbacks += 1; }); });
    all.add("own_gpu_key",
            [](state& s) { s.measure([](Fallbacks& m) { m.total_cuda_time += 5us; }); })
        .timed_by<&Fallbacks::total_cuda_time>();
    all.add("pid", [](state& s) { s.measure([](Process& m) { m.pid = getpid(); }); });
    all.add("costly", [](state& s) {
        std::this_thread::sleep_for(300ms);
        trivial(s);
    });
    all.add("settling", [](state& s) {
        int calls = 0;
        s.measure([&] { std::this_thread::sleep_for(++calls < 6 ? 60ms : 1ms); });
    });
    all.add("fails_later", [](state& s) {
        bool const again = std::filesystem::exists("once");
        std::ofstream{"once"} << "";
        s.items_per_iteration(2);
        trivial(s);
        if (again) throw std::runtime_error{"cannot clean up"};
    });
}

void add_gpu(suite& all) {
    stand_in::load_libraries(STAND_IN_FOLDER, 130001);
    all.flag("--one-kernel", "Attach a probe", [&] { all.probe(one_kernel_probe{}); });
    all.add("serial",
            [](state& s) {
                auto const work = stand_in::load_recording(RECORDINGS "/cupti-13.0/serial.jsonl");
                s.measure([&](Work& m) {
                    m.calls += stand_in::the_machine().enabled.empty() ? 1U : 1000U;
                    runsheet::log_event<"calls">(Call{0});
                    stand_in::play(work);
                });
            })
        .axis("n", {1, 2});
    all.flag("--overlap", "Add a kernel of 1 ms, and one with the start and length in SECOND", [&] {
        auto const two_kernels = [](state& s) {
            std::int64_t start = 0, length = 0;
            std::istringstream{runsheet::detail::environment("SECOND")} >> start >> length;
            s.bytes_per_iteration(7e8);
            s.measure([&] {
                stand_in::play({stand_in::kernel(0, 1'000'000),
                                stand_in::kernel(start * 1000, (start + length) * 1000)},
                               0ns);
            });
        };
        all.add("overlap", two_kernels);
        all.add("overlap_by_sum", two_kernels).timed_by<&runsheet::CudaProfile::total_cuda_time>();
    });
    all.flag("--throttled",
             "Add a body that is throttled, and ten times slower, but in every n-th sample", [&] {
                 all.add("throttled",
                         [](state& s) {
                             int samples = 0;
                             bool is_hot = false;
                             s.before_each_sample([&] {
                                 is_hot = ++samples % s.axis<int>("n") != 0;
                                 stand_in::the_machine().clock_reasons = is_hot ? 0x20 : 1;
                             });
                             s.measure([&] {
                                 stand_in::play({stand_in::kernel(0, is_hot ? 10'000 : 1000)}, 0ns);
                             });
                         })
                     .axis("n", {3, 1'000'000})
                     .timed_by<&runsheet::CudaProfile::cuda_busy_time>();
             });
    all.flag("--gpu-clock", "Add a benchmark that is timed by the GPU", [&] {
        all.add("clock",
                [](state& s) {
                    auto const work =
                        stand_in::load_recording(RECORDINGS "/cupti-13.0/serial.jsonl");
                    s.bytes_per_iteration(s.axis<double>("bytes"));
                    s.measure([&] { stand_in::play(work); });
                })
            .axis("bytes", {5e8, 2e9})
            .timed_by<&runsheet::CudaProfile::total_cuda_time>();
    });
}

struct Replay {
    std::uint64_t calls; ///< Flushes of the L2 cache.
    bool attached;
};
BOOST_DESCRIBE_STRUCT(Replay, (), (calls, attached))

/// Plays the recordings that WORK names.
void add_recordings(suite& all) {
    if (auto const nvml = runsheet::detail::environment("NVML"); !nvml.empty())
        dlopen((STAND_IN_FOLDER "/" + nvml).c_str(), RTLD_NOW);
    stand_in::load_libraries(STAND_IN_FOLDER, 130001);
    all.flag("--own-counters", "Attach a probe",
             [&] { all.probe(runsheet::gpu_counters_probe<OwnCounters>{}); });
    all.add("work", [](state& s) {
        std::vector<stand_in::recording> parts;
        std::istringstream names{runsheet::detail::environment("WORK")};
        for (std::string name; names >> name;)
            parts.push_back(stand_in::load_recording(RECORDINGS "/cupti-13.0/" + name + ".jsonl"));
        auto& machine = stand_in::the_machine();
        s.warn("visible: " + runsheet::detail::environment("CUDA_VISIBLE_DEVICES"));
        s.before_each_sample([&](std::uint64_t) { machine.calls.clear(); });
        s.measure([&](Replay& m) {
            for (auto const& each : parts) stand_in::play(each);
            m.attached = machine.attached;
            if (!machine.violations.empty()) throw std::logic_error{machine.violations.front()};
            m.calls +=
                static_cast<std::uint64_t>(std::ranges::count(machine.calls, "cuMemsetD8_v2"));
        });
    });
}

} // namespace

void add_shapes(suite& all, std::string const& name);

int main(int argc, char** argv) {
    if (argv[1] == std::string{"--own"}) argc -= 2, argv += 2;
    std::string const name = argv[1];
    suite all{name};
    add_shapes(all, name);
    if (name == "basics") add_basics(all);
    if (name == "axes") add_axes(all);
    if (name == "faults") add_faults(all);
    if (name == "steps") add_steps(all);
    if (name == "sampling") add_sampling(all);
    if (name == "rounds") add_rounds(all);
    if (name == "traps") add_traps(all);
    if (name == "moves") {
        std::filesystem::current_path("data");
        if (int status = 0; fork() != 0) return wait(&status) > 0 ? WEXITSTATUS(status) : 1;
        all.after_flags([&] { all.label("own", "label").add("a", trivial); });
    }
    if (name == "inherits") {
        setenv("ADDED", (runsheet::detail::environment("ADDED") + "once").c_str(), 1);
        all.add("a", [](state& s) {
            s.label("added", runsheet::detail::environment("ADDED"));
            auto* const places =
                reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_num_places"));
            s.label("places", std::to_string(places != nullptr ? places() : 0));
            trivial(s);
        });
        all.add("stops", [](state& s) {
            if (std::filesystem::remove("stop")) {
                kill(getppid(), SIGSTOP);
                std::this_thread::sleep_for(4s);
                kill(getppid(), SIGCONT);
                std::this_thread::sleep_for(100ms);
            }
            trivial(s);
        });
    }
    if (name == "replays") {
        all.probe(replaying_probe{}).add("a", trivial);
        all.add("throw", [](state& s) { s.measure([] { throw std::runtime_error{"failed"}; }); });
    }
    if (name == "gpu") add_gpu(all);
    if (name == "recordings") add_recordings(all);
    if (name == "own_processes") {
        all.option("--processes", "The suite's own",
                   [&](std::string const& count) { all.add(count, trivial); });
    }
    if (name == "unstable") all.add(std::to_string(getpid()), trivial);
    if (name == "two") {
        suite other{"other"};
        other.add("a", trivial);
        runsheet::main(other, argc - 1, argv + 1);
        all.add("b", trivial);
    }
    int const status = runsheet::main(all, argc - 1, argv + 1);
    if (name == "two") std::ofstream{"after", std::ios::app} << "once";
    return status;
}
