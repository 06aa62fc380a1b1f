// The subject's suites for threads, clocks, variants, checks, axes and faults.
#include <runsheet/main.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/runsheet.hpp>

#include <barrier>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace std::chrono_literals;
using runsheet::state;
using runsheet::suite;

namespace {

struct Shared {
    std::uint64_t calls;
    runsheet::gauge<std::size_t> first;
    runsheet::peak<std::size_t> last;
    runsheet::tally threads;
    std::chrono::nanoseconds held;

    [[nodiscard]] runsheet::counter<std::uint64_t> twice() const { return 2 * calls; }
};
BOOST_DESCRIBE_STRUCT(Shared, (), (calls, first, last, threads, held, twice))

struct Device {
    std::chrono::nanoseconds device_time;
    runsheet::rate<double> flop;
};
BOOST_DESCRIBE_STRUCT(Device, (), (device_time, flop))

struct Packed {
    runsheet::bytes packed;
    double ratio;
};
BOOST_DESCRIBE_STRUCT(Packed, (), (packed, ratio))

struct Tolerance {
    runsheet::at_most<1, double> miss;
};
BOOST_DESCRIBE_STRUCT(Tolerance, (), (miss))

struct Page {
    std::string text;
};
BOOST_DESCRIBE_STRUCT(Page, (), (text))

struct Evictions {
    runsheet::rate<std::uint64_t> evictions;
};
BOOST_DESCRIBE_STRUCT(Evictions, (), (evictions))

struct Spills {
    runsheet::exactly<0, runsheet::counter<float>> spilled;
};
BOOST_DESCRIBE_STRUCT(Spills, (), (spilled))

struct Sizes {
    runsheet::distribution<int> size;
};
BOOST_DESCRIBE_STRUCT(Sizes, (), (size))

} // namespace

template <>
inline constexpr auto runsheet::schema_traits<Evictions> = runsheet::trait::no_better_direction;

namespace {

void trivial(state& s) {
    s.measure([] {});
}

/// A body that takes exactly that long by its own clock.
void lasting(state& s, std::chrono::nanoseconds time) {
    s.measure([&](Device& m) { m.device_time += time, m.flop += 50; });
}

/// No iteration ends before every thread has begun it.
void meet(state& s) {
    std::barrier all{s.axis<std::ptrdiff_t>("threads")};
    s.items_per_iteration(1);
    s.measure_per_thread([&](std::size_t thread) {
        return [&, thread, home = gettid()](Shared& m) {
            if (home != gettid()) throw std::logic_error{"made on another thread"};
            all.arrive_and_wait();
            ++m.calls, m.first = 7 + thread, m.last.observe(thread), m.held += 1ms;
            m.threads.add(std::to_string(thread));
        };
    });
}

void throw_on_one(state& s, bool others_wait) {
    s.measure_per_thread([&](std::size_t thread) {
        return [=] {
            if (thread == 1) throw std::runtime_error{"one failed"};
            if (others_wait) pause();
        };
    });
}

void add_threads(suite& all) {
    all.add("meet", meet).threads({1, 3});
    all.add("held", meet).threads({3}).timed_by<&Shared::held>();
    all.add("shared", [](state& s) { s.measure([](Shared& m) { ++m.calls; }); }).threads({2});
    all.add("one_timed",
            [](state& s) {
                s.measure_per_thread([](std::size_t thread) {
                    return [=](Shared& m) { m.held += 1ms * (1 - thread); };
                });
            })
        .threads({2})
        .timed_by<&Shared::held>();
    all.add("gauge",
            [](state& s) {
                s.measure_per_thread([](std::size_t thread) {
                    return [=](Tolerance& m) { m.miss = thread == 1 ? 99 : 0.5; };
                });
            })
        .threads({2});
    all.add("throw", [](state& s) { throw_on_one(s, false); }).threads({3});
    all.add("stuck", [](state& s) { throw_on_one(s, true); }).threads({3});
    all.add("late",
            [](state& s) {
                s.measure_per_thread([](std::size_t thread) {
                    return [thread, calls = 0]() mutable {
                        if (++calls < 4) return;
                        if (thread == 1) throw std::runtime_error{"one failed"};
                        pause();
                    };
                });
            })
        .threads({2});
}

void add_clocks(suite& all) {
    all.add("own",
            [](state& s) {
                s.bytes_per_iteration(1000);
                s.peak_rate("flop_per_s", 1e7);
                lasting(s, 10us);
            })
        .timed_by<&Device::device_time>();
    all.add("steady",
            [](state& s) {
                int calls = 0;
                s.measure([&](Device& m) {
                    std::this_thread::sleep_for(++calls % 2 == 0 ? 1ms : 20ms);
                    m.device_time += 1ms;
                });
            })
        .timed_by<&Device::device_time>()
        .iterations(1)
        .time_budget(4s);
    all.add("still", [](state& s) { lasting(s, 0s); }).timed_by<&Device::device_time>();
    all.add("absent", trivial).timed_by<&Device::device_time>();
    all.add("no_rate", [](state& s) { s.peak_rate("flops", 1), lasting(s, 1us); });
    all.add("growing", [](state& s) { lasting(s, 3ns * s.axis<int>("n") * s.axis<int>("n")); })
        .axis("n", runsheet::geometric(2, 16))
        .timed_by<&Device::device_time>()
        .fit("n");
}

void add_variants(suite& all) {
    all.add("sort",
            [](state& s) {
                auto const name = s.axis<std::string>("impl");
                std::ofstream{"started", std::ios::app} << s.axis<int>("n");
                s.check([&] { return name != "wrong"; });
                lasting(s, name == "std" ? 6us : 4us);
            })
        .axis("impl", {"own", "std"})
        .axis("n", {1, 2})
        .baseline("impl", "std")
        .timed_by<&Device::device_time>();
}

void add_checks(suite& all) {
    all.add("right", [](state& s) {
        int calls = 0;
        s.check([&] { std::ofstream{"checked", std::ios::app} << calls << ' '; });
        s.measure([&] { ++calls; });
    });
    all.add("cached", [](state& s) {
        int input = 0;
        std::optional<int> answer;
        s.before_each_sample([&](std::uint64_t) { ++input; });
        s.check([&] { return answer == 2 * input; });
        s.measure([&] { answer = answer.value_or(2 * input); });
    });
    all.add("caught", [](state& s) {
        s.label("file", "a.txt");
        s.check([calls = 0]() mutable { return ++calls < 3; });
        try {
            trivial(s);
        } catch (std::exception const& error) {
            s.skip(error.what());
        }
    });
    all.add("second_round", [](state& s) {
        bool const again = std::filesystem::exists("once");
        std::ofstream{"once"} << "";
        s.check([] { return true; });
        s.check([&] {
            if (again) throw std::runtime_error{"3 is not 4"};
        });
        trivial(s);
    });
}

void add_settings(suite& all) {
    all.add(
        "typed",
        [](state& s, auto key, auto value) {
            using Key = typename decltype(key)::type;
            s.label("size", std::to_string(sizeof(Key) + sizeof(typename decltype(value)::type)));
            trivial(s);
        },
        runsheet::types<std::int8_t, std::uint64_t>("key"),
        runsheet::types<float, std::pair<int, int>>("value", "f32", "pair"));
    all.add("sized", "n", boost::hana::tuple_c<int, 4>,
            [](state& s, auto size) { lasting(s, 1us * size.value); });
    all.add("listed", trivial)
        .combinations({"rows", "fill"}, {{1, "zero"}, {2, "one"}, {2, "two"}})
        .axis("on", {true, false});
    all.add("tuples", trivial).combinations({"m", "k"}, std::vector{std::pair{1, 0.5}, {3, 4}});
    all.add("ranges", trivial)
        .axis("size", runsheet::geometric(8, 100, 8))
        .axis("p", runsheet::dense(0.1F, 0.3F, 0.1F));
    all.add("wait", [](state& s) { lasting(s, s.axis<std::chrono::microseconds>("delay")); })
        .axis("delay", {1500us, 2s});
    all.add("fixed", trivial).iterations(7).time_budget(10ms);
    all.add("late", [](state&) { pause(); }).timeout(200ms);
    all.add("report", [](state& s) {
        trivial(s);
        s.report(Packed{runsheet::bytes{2048}, 0.25});
        s.label("file", "a.txt");
    });
}

void add_mistake(suite& all) {
    auto const added = all.add("a", trivial).axis("impl", {"x"});
    auto const which = runsheet::detail::environment("MISTAKE");
    if (which == "axis") added.baseline("imp", "x");
    if (which == "value") added.baseline("impl", "y");
    if (which == "fit") added.fit("impl");
    if (which == "row") added.combinations({"m", "n"}, {{1, 2}, {3}});
    if (which == "threads") added.threads({0});
    if (which == "iterations") added.iterations(0);
}

void add_edges(suite& all) {
    all.add("crash", [](state& s) {
        s.label("file", "a.txt");
        s.measure([calls = 0]() mutable {
            if (++calls == 2) std::abort();
        });
    });
    all.add("evict", [](state& s) { s.measure([](Evictions& m) { ++m.evictions; }); });
    all.add("spill", [](state& s) { s.measure([](Spills& m) { m.spilled += 1; }); });
    all.add("close", [](state& s) {
        s.measure([calls = 0](Sizes& m) mutable { m.size.observe(++calls < 4 ? 1024 : 1039); });
    });
    all.add("barely", [](state& s) { s.measure([](Tolerance& m) { m.miss = 1.000001; }); });
    all.add("shrinks", [](state& s) {
        std::ofstream{"rounds", std::ios::app} << '.';
        int const size = std::filesystem::file_size("rounds") < 3 ? 100 : 1;
        s.measure([=](Sizes& m) { m.size.observe(size); });
    });
    all.after_flags([&] { all.after_flags([&] { all.add("nested", trivial); }); });
}

void add_accidents(suite& all) {
    all.add("before", trivial);
    all.add("huge", [](state& s) { s.measure([](Page& m) { m.text.assign(17 << 20, 'x'); }); });
    all.add("closes", [](state& s) {
        for (int fd = 3; fd < 64; ++fd) close(fd);
        for (int i = 0; i < 20; ++i) open("own", O_CREAT | O_WRONLY, 0644);
        trivial(s);
    });
    all.add("moves", [](state& s) {
        std::filesystem::rename(runsheet::detail::environment("MOVE"), "moved");
        trivial(s);
    });
    all.add("logs", [](state&) {
        for (unsigned i = 0;; ++i) {
            std::string text = std::to_string(i) + std::string(100'000, 'x');
            runsheet::log_event<"pages">(
                Page{text + runsheet::artifact([&] { return text; }).value()});
        }
    });
}

} // namespace

void add_shapes(suite& all, std::string const& name) {
    if (name == "threads") add_threads(all);
    if (name == "clocks") add_clocks(all);
    if (name == "variants") add_variants(all);
    if (name == "checks") add_checks(all);
    if (name == "settings") add_settings(all);
    if (name == "mistake") add_mistake(all);
    if (name == "edges") add_edges(all);
    if (name == "accidents") add_accidents(all);
    if (name == "mpi") {
        void* const mpi = dlopen("libmpich.so.12", RTLD_NOW | RTLD_GLOBAL);
        auto const call = [=](char const* function) { return dlsym(mpi, function); };
        static auto* const barrier = reinterpret_cast<int (*)(int)>(call("MPI_Barrier"));
        reinterpret_cast<int (*)(int*, char***)>(call("MPI_Init"))(nullptr, nullptr);
        static auto* const finalize = reinterpret_cast<int (*)()>(call("MPI_Finalize"));
        std::atexit([] { finalize(); });
        constexpr int world = 0x44000000; // MPICH's MPI_COMM_WORLD.
        all.add("barrier", [](state& s) { s.measure([] { return barrier(world); }); });
    }
}
