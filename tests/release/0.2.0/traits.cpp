// A schema with each trait. Its counts rise with SCALE in the environment.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <cstdlib>

struct Scheduler {
    std::uint64_t wakeups;
};
BOOST_DESCRIBE_STRUCT(Scheduler, (), (wakeups))

template <>
inline constexpr runsheet::trait runsheet::schema_traits<Scheduler> =
    runsheet::trait::depends_on_machine;

struct Plan {
    std::uint64_t tiles;
    std::uint64_t stages;
    std::uint64_t loads;
    std::uint64_t cache_misses;
    std::uint64_t graphs;
    bool truncated;
    Scheduler scheduler;
};
BOOST_DESCRIBE_STRUCT(Plan, (), (tiles, stages, loads, cache_misses, graphs, truncated, scheduler))

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Plan::tiles> =
    runsheet::trait::no_better_direction;

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Plan::stages> =
    runsheet::trait::repeats_exactly | runsheet::trait::no_better_direction;

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Plan::loads> =
    runsheet::trait::first_call_varies;

static_assert((runsheet::trait::repeats_closely | runsheet::trait::device_time |
               runsheet::trait::sums_kernels | runsheet::trait::marks_disturbed |
               runsheet::trait::describes_conditions | runsheet::trait::changes_conditions) !=
              runsheet::trait::none);

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Plan::graphs> =
    runsheet::trait::zero_is_worst;

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Plan::truncated> =
    runsheet::trait::marks_incomplete;

int main(int argc, char** argv) {
    char const* const given = std::getenv("SCALE");
    std::uint64_t const scale = given != nullptr ? std::stoull(given) : 1;
    runsheet::suite suite{"traits"};
    suite.add("plan", [scale](runsheet::state& state) {
        int calls = 0;
        state.measure([&](Plan& plan) {
            plan.tiles += scale;
            plan.stages += scale;
            plan.graphs += scale - 1;
            if (calls++ == 0) {
                plan.loads += scale;
                plan.cache_misses += scale;
            }
            plan.scheduler.wakeups += scale;
            plan.truncated = scale > 2;
        });
    });
    return runsheet::main(suite, argc, argv);
}
