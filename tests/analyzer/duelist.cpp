// Bodies that show what happens to them while they take turns. SIDE names this program's side, or
// with --variants the axis `side` does. All files are in the working directory.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sched.h>
#include <stdexcept>
#include <string>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace {

struct Seen {
    runsheet::gauge<int> cpus;
    runsheet::gauge<int> cpu;
    runsheet::gauge<std::size_t> place;
    std::chrono::nanoseconds pretended;
};
BOOST_DESCRIBE_STRUCT(Seen, (), (cpus, cpu, place, pretended))

long pretended_kilobytes = 0;

int open_file(char const* name) { return open(name, O_WRONLY | O_CREAT | O_APPEND, 0600); }

void add_to(int file, char letter) {
    if (write(file, &letter, 1) != 1) std::abort();
}

void spin(std::chrono::microseconds time) {
    for (auto const end = std::chrono::steady_clock::now() + time;
         std::chrono::steady_clock::now() < end;) {
    }
}

/// The new side claims to take a tenth longer.
void look_around(Seen& seen, bool is_new) {
    cpu_set_t usable;
    sched_getaffinity(0, sizeof usable, &usable);
    seen.cpus = CPU_COUNT(&usable);
    seen.cpu = sched_getcpu();
    seen.pretended += std::chrono::microseconds{is_new ? 110 : 100};
    spin(std::chrono::microseconds{20});
}

} // namespace

// The harness asks this how much memory a set-up took.
extern "C" int getrusage(int who, rusage* usage) noexcept {
    auto const failure = static_cast<int>(syscall(SYS_getrusage, who, usage));
    usage->ru_maxrss += pretended_kilobytes;
    return failure;
}

int main(int argc, char** argv) {
    runsheet::suite suite{"d"};
    bool has_variants = false;
    suite.flag("--variants", "", [&] { has_variants = true; });
    auto const add = [&](char const* name, auto function) {
        auto const added = suite.add(name, [=, &has_variants](runsheet::state& state) {
            char const* const side = std::getenv("SIDE");
            function(state, (has_variants ? state.axis<std::string>("side") : side) == "new");
        });
        added.template timed_by<&Seen::pretended>();
        if (has_variants) added.axis("side", {"old", "new"}).baseline("side", "old");
    };
    // After so many calls, the new side does that.
    auto const failing = [](void (*fail)()) {
        return [fail](runsheet::state& state, bool is_new) {
            int calls = 0;
            state.measure([&](Seen& seen) {
                if (is_new && ++calls == 8) fail();
                look_around(seen, is_new);
            });
        };
    };
    suite.after_flags([&] {
        add("logs", [](runsheet::state& state, bool is_new) {
            int const log = open_file("calls");
            std::string const data(70'000, 'x');
            state.measure([&](Seen& seen) {
                seen.place = reinterpret_cast<std::size_t>(data.data()) % 4096;
                add_to(log, is_new ? 'n' : 'o');
                look_around(seen, is_new);
            });
        });
        add("flushes", [](runsheet::state& state, bool is_new) {
            int calls = 0;
            bool is_ready = false;
            state.before_each_sample([&] { is_ready = true; });
            state.measure([&](Seen& seen) {
                if (!std::exchange(is_ready, false)) throw std::logic_error{"no input is left"};
                if (is_new && ++calls % 2 == 0) seen.pretended += std::chrono::microseconds{200};
                look_around(seen, false);
            });
        });
        add("cools", [](runsheet::state& state, bool is_new) {
            int const cache = open("cache", O_RDWR | O_CREAT, 0600);
            state.measure([&](Seen& seen) {
                bool was_new = is_new;
                if (pread(cache, &was_new, 1, 0) < 0 || pwrite(cache, &is_new, 1, 0) != 1)
                    std::abort();
                if (was_new != is_new) seen.pretended += std::chrono::milliseconds{1};
                look_around(seen, is_new);
            });
        });
        add("hoards", [](runsheet::state& state, bool is_new) {
            pretended_kilobytes = 1L << 40;
            state.measure([&](Seen& seen) { look_around(seen, is_new); });
        });
        add("sleeps", [](runsheet::state& state, bool is_new) {
            state.measure([&](Seen& seen) {
                if (is_new) std::this_thread::sleep_for(std::chrono::milliseconds{200});
                look_around(seen, is_new);
            });
        });
        add("helped", [](runsheet::state& state, bool is_new) {
            int const log = open_file("calls");
            std::jthread const helper{[&](std::stop_token const& stop) {
                for (; !stop.stop_requested(); spin(std::chrono::microseconds{200}))
                    add_to(log, is_new ? 'N' : 'O');
            }};
            state.measure([&](Seen& seen) {
                std::jthread{[] { spin(std::chrono::microseconds{500}); }}.join();
                std::this_thread::sleep_for(std::chrono::milliseconds{20});
                add_to(log, is_new ? 'n' : 'o');
                look_around(seen, is_new);
            });
        });
        for (int const how : {LOCK_EX | LOCK_NB, LOCK_EX}) {
            add(how == LOCK_EX ? "queues" : "binds", [how](runsheet::state& state, bool is_new) {
                runsheet::log_event<"set_ups">(Seen{});
                if (flock(open_file("port"), how) != 0) throw std::runtime_error{"it is in use"};
                state.measure([&](Seen& seen) { look_around(seen, is_new); });
            });
        }
        add("crashes", failing([] { std::abort(); }));
        add("is_killed", failing([] { std::raise(SIGKILL); }));
        add("hangs", failing([] {
                add_to(open_file("hanging"), 'x');
                pause();
            }));
        add("sticks", failing([] {
                if (open("stuck", O_CREAT | O_EXCL, 0600) >= 0) pause();
            }));
        add("flakes", failing([] {
                if (open("flaked", O_CREAT | O_EXCL, 0600) >= 0) std::abort();
            }));
    });
    return runsheet::main(suite, argc, argv);
}
