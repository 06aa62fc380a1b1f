// The ten workloads on a real GPU, against their known answers.
#include <runsheet/cuda.hpp>

#include "workloads.cuh"

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <algorithm>

namespace {

std::vector<Workload> workloads;

/// The first run loads the kernels, which would otherwise serialise the launches.
std::function<void()> const& warmed(std::string const& name) {
    auto const& work = std::find_if(workloads.begin(), workloads.end(), [&](auto const& each) {
                           return each.name == name;
                       })->run;
    runsheet::timed_run(work);
    return work;
}

runsheet::CudaProfile profile(std::string const& name) {
    auto const result = runsheet::timed_run(warmed(name), runsheet::cuda_probe{});
    if (!result.info.missing.empty()) FAIL(result.info.missing.begin()->second);
    CHECK(result.cuda_incomplete == false);
    return result.as<runsheet::CudaProfile>();
}

double microseconds(runsheet::CudaProfile::time time) {
    return static_cast<double>(time.value().count()) / 1e3;
}

/// A spin kernel overshoots by up to a tick of the GPU's timer, about 1 µs, and its own launch.
void check_spins(runsheet::CudaProfile const& p, int count, double each) {
    CHECK(p.cuda_kernels.value() == count);
    CHECK(microseconds(p.total_cuda_time) >= count * (each - 1));
    CHECK(microseconds(p.total_cuda_time) <= count * (each * 1.01 + 3));
    CHECK(p.cuda_busy_time <= p.total_cuda_time);
    CHECK(p.cuda_busy_time <= p.cuda_span_time);
}

} // namespace

// These two come first, before CUPTI has attached.
TEST_CASE("wall time waits for the GPU, also from a thread that has no context") {
    auto const launch = [] { std::thread{[] { spin<<<1, 1>>>(20'000'000); }}.join(); };
    CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    std::thread{[&] {
        CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    }}.join();
}

TEST_CASE("graph, built before CUPTI attached") { check_spins(profile("graph"), 15, 50); }

TEST_CASE("empty") {
    auto const p = profile("empty");
    check_spins(p, 0, 0);
    CHECK(microseconds(p.cuda_span_time) == 0);
}

TEST_CASE("serial, and the hundredth window as the first") {
    for (int i = 0; i < 100; ++i) {
        auto const p = profile("serial");
        check_spins(p, 10, 100);
        CHECK(microseconds(p.cuda_busy_time) > 0.99 * microseconds(p.total_cuda_time));
    }
}

TEST_CASE("overlap") {
    auto const p = profile("overlap");
    check_spins(p, 2, 1000);
    CHECK(microseconds(p.cuda_busy_time) < 1800);
}

TEST_CASE("gaps") {
    auto const p = profile("gaps");
    check_spins(p, 3, 200);
    CHECK(microseconds(p.cuda_span_time) > 3900);
}

TEST_CASE("copies") {
    auto const p = profile("copies");
    CHECK(p.cuda_kernels.value() == 0);
    CHECK(p.cuda_copy_h2d.value().count == 16 << 20);
    CHECK(p.cuda_copy_d2d.value().count == 64 << 20);
    CHECK(p.cuda_copy_d2h.value().count == 4 << 20);
    CHECK(p.cuda_memset.value().count == 8 << 20);
    CHECK(microseconds(p.total_cuda_time) > 0);
}

TEST_CASE("threads") { check_spins(profile("threads"), 100, 20); }
TEST_CASE("names") { CHECK(profile("names").cuda_kernels.value() == 5); }
TEST_CASE("allocations") { check_spins(profile("allocations"), 0, 0); }
TEST_CASE("ranges") { check_spins(profile("ranges"), 5, 100); }

TEST_CASE("a wall time taken after CUPTI attached is marked") {
    profile("empty");
    CHECK(runsheet::timed_run([] { nothing<<<1, 1>>>(); }).info.after_cupti);
}

int main(int argc, char** argv) {
    int devices = 0;
    if (cudaError_t const error = cudaGetDeviceCount(&devices);
        error != cudaSuccess || devices == 0) {
        std::printf("skipped: the GPU tests need a GPU (%s)\n", cudaGetErrorName(error));
        return 77;
    }
    workloads = known_workloads();
    return doctest::Context{argc, argv}.run();
}
