// Measures Redis as a compile cache, cold and warm: redis_cache --redis-port PORT
#include "redis_client.hpp"

#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <random>

struct Build {
    runsheet::CacheTimings cache;
};
BOOST_DESCRIBE_STRUCT(Build, (), (cache))

// A cache that is down must not stop the build. The failure is in cache_errors.
std::string build(redis_client& redis, std::string const& key, Build& m) {
    std::string binary(4096, 'x');
    try {
        if (auto hit = runsheet::timed_get(m.cache, [&] { return redis.get(key); })) return *hit;
        runsheet::timed_put(m.cache, runsheet::bytes{binary.size()},
                            [&] { redis.put(key, binary); });
    } catch (std::runtime_error const&) {
        return binary;
    }
    return binary;
}

int main(int argc, char** argv) {
    std::string host = "127.0.0.1";
    int port = 0;
    runsheet::suite suite{"redis"};
    suite.option("--redis-host", "The server [127.0.0.1]", [&](auto const& text) { host = text; });
    suite.option("--redis-port", "Its port", [&](auto const& text) { port = std::stoi(text); });

    auto lookup = suite.add("build", [&](runsheet::state& state) {
        if (port == 0) state.skip("give --redis-port");
        redis_client redis{host, port};
        bool const cold = state.axis<std::string>("cache") == "cold";
        auto const prefix = "runsheet-example/" + std::to_string(std::random_device{}()) + '/';
        int version = 0;
        state.measure([&](Build& m) {
            return build(redis, prefix + std::to_string(cold ? ++version : 0), m);
        });
    });
    lookup.axis("cache", {"cold", "warm"});
    return runsheet::main(suite, argc, argv);
}
