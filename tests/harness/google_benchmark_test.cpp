#include "support/support.hpp"

using namespace test;

TEST_CASE("a schema becomes Google Benchmark counters, per iteration and with no zero for a null") {
    auto const done = run({GOOGLE_EXAMPLE, "--benchmark_format=json", "--benchmark_min_time=0.01"},
                          ".", {"CUDA_VISIBLE_DEVICES="});
    REQUIRE(done.status == 0);
    auto const result = json::parse(done.out)["benchmarks"][0];
    double const iterations = result["iterations"].number();
    REQUIRE(iterations > 1);
    CHECK(result["written_bytes"].number() == 4096 * iterations);
    CHECK(result["per_iter_written_bytes"].number() == 4096);
    CHECK(result["per_iter_time_s"].number() * iterations / result["total_time_s"].number() ==
          doctest::Approx(1));
    CHECK_FALSE(result.has("total_cuda_time_s"));
}
