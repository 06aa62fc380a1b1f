#include <runsheet/measure/timed_cache.hpp>

#include "../examples/redis_client.hpp"
#include "support/redis_server.hpp"

#include <runsheet/measure/recording_probe.hpp>
#include <runsheet/measure/timed_run.hpp>

using namespace test;
using runsheet::CacheTimings;

namespace {

struct server_and_client : redis_server {
    redis_client client{"127.0.0.1", port};
};

struct Compiler {
    CacheTimings cache;
};
BOOST_DESCRIBE_STRUCT(Compiler, (), (cache))

} // namespace

TEST_CASE("a real Redis, cold, warm, and gone") {
    server_and_client redis;
    std::string const value(1000, 'v');
    auto const look_up_ten = [&](CacheTimings& m) {
        for (int i = 0; i < 10; ++i) {
            auto const key = std::to_string(i);
            error_of([&] {
                if (runsheet::timed_get(m, [&] { return redis.client.get(key); }) == value) return;
                runsheet::timed_put(m, runsheet::bytes{value.size()},
                                    [&] { redis.client.put(key, value); });
            });
        }
    };

    auto const cold = runsheet::timed_run(look_up_ten);
    CHECK(cold.misses == 10);
    CHECK(cold.hits == 0U);
    CHECK(cold.put == runsheet::bytes{10'000});
    CHECK(cold.put_latency.count() == 10);
    CHECK(cold.get_time.value() + cold.put_time.value() <= cold.total_time);
    CHECK(cold.get_latency.max().value() < cold.get_time.value());
    CHECK_FALSE(cold.error_time);

    auto const warm = runsheet::timed_run(look_up_ten);
    CHECK(warm.hits == 10U);
    CHECK(warm.get == runsheet::bytes{10'000});
    CHECK_FALSE(warm.put_time);

    redis.process.reset();
    auto const gone = runsheet::timed_run(look_up_ten);
    CHECK(gone.errors == 10);
    CHECK(gone.misses == 0);
    CHECK_FALSE(gone.get_time);
    CHECK(gone.error_time.value().count() > 0);
}

TEST_CASE("the Redis example measures cold, warm, and a server that is down") {
    redis_server redis;
    strings const command{REDIS_EXAMPLE,
                          "--redis-port",
                          std::to_string(redis.port),
                          "--repeat",
                          "2",
                          "--iterations-per-run",
                          "5"};
    REQUIRE(run(command, redis.folder.path()).status == 0);
    redis.process.reset();
    REQUIRE(run(command, redis.folder.path()).status == 0);

    auto const rows = read_rows(redis.folder / "output/results.jsonl");
    REQUIRE(rows.size() == 4);
    CHECK(rows[0]["metrics"]["cache_misses"].text == "[5,5]");
    CHECK(rows[0]["metrics"]["cache_put_bytes"].text == "[20480,20480]");
    CHECK(rows[1]["first_call"]["cache_misses"].text == "1");
    CHECK(rows[1]["metrics"]["cache_hits"].text == "[5,5]");
    CHECK(rows[1]["metrics"]["cache_put_time_s"].text == "[null,null]");
    CHECK(rows[3]["metrics"]["cache_errors"].text == "[5,5]");
    CHECK(rows[3]["metrics"]["cache_get_time_s"].text == "[null,null]");
}

TEST_CASE("a cache can be timed from anywhere, and may answer with pointers and bools") {
    runsheet::recorder<Compiler, &Compiler::cache> const cache;
    std::vector<int> const stored(3);
    auto const result = runsheet::timed_run(
        [&] {
            CHECK(runsheet::timed_get(cache, [&] { return &stored; }) == &stored);
            CHECK_FALSE(runsheet::timed_get(cache, [] { return false; }));
            CHECK_FALSE(runsheet::timed_put(cache, runsheet::bytes{7}, [] { return false; }));
        },
        runsheet::recording_probe<Compiler>{});
    CHECK(result.cache.hits == 1U);
    CHECK(result.cache.misses == 1);
    CHECK(result.cache.errors == 1);
    CHECK(result.cache.get == runsheet::bytes{3 * sizeof(int)});
    CHECK_FALSE(result.cache.put);
}
