// What can be seen only once in a process, in the order in which it happens.
#include <runsheet/cuda.hpp>

#include "stand_in/machine.hpp"
#include "support/support.hpp"

using namespace test;
using namespace stand_in;
using namespace std::chrono_literals;

TEST_CASE("from before the driver is loaded until after CUPTI has attached") {
    machine& m = the_machine();
    auto const launch = [] { play({kernel(0, 1000)}, 1us); };
    runsheet::cuda_probe probe;
    runsheet::timed_run([] {});

    // A driver that the body itself loads is waited for.
    auto const loading = runsheet::timed_run([] {
        load_libraries(STAND_IN_FOLDER, 130000);
        play({}, 50ms);
    });
    CHECK(loading.total_time >= 50ms);

    // Neither timing nor making a probe starts CUDA or claims CUPTI.
    m.initialised = false;
    CHECK_FALSE(runsheet::timed_run([] {}).info.after_cupti);
    CHECK_FALSE(m.initialised);

    for (auto const& [code, explanation] : std::map<int, std::string>{{3, "forked"},
                                                                      {34, "stub"},
                                                                      {100, "no CUDA device"},
                                                                      {803, "do not match"},
                                                                      {1, "did not start"}}) {
        m.errors = {{"cuInit", code}};
        auto const result = runsheet::timed_run([] {}, probe);
        CHECK(result.info.missing.at("total_cuda_time_s") == containing(explanation));
        CHECK_FALSE(result.info.after_cupti);
    }
    CHECK(
        std::ranges::none_of(m.calls, [](auto const& call) { return call.starts_with("cupti"); }));
    m.errors.clear();

    // CUPTI 13.0.0 is never asked to disable a kind, so records arrive between windows too.
    auto const first = runsheet::timed_run(launch, probe);
    CHECK(first.info.warnings.back() == containing("13.0.0"));
    CHECK(m.enabled == std::set<std::uint32_t>{1, 2, 10, 22});
    auto const later = runsheet::timed_run(launch);
    CHECK(later.info.after_cupti);
    CHECK(later.info.warnings.at(0) == containing("after CUPTI attached"));
    CHECK(runsheet::timed_run(launch, probe).cuda_kernels == 1);

    // Under PyTorch, a subscriber may be a torch.profiler that has stopped; an injected tool is
    // not.
    m.other_subscriber = true;
    CHECK_FALSE(runsheet::timed_run(launch, probe).cuda_kernels);
    REQUIRE(dlopen(NAMED_LIKE_TORCH, RTLD_NOW) != nullptr);
    CHECK(runsheet::timed_run(launch, probe).cuda_kernels == 1);
    setenv("CUDA_INJECTION64_PATH", "nsight.so", 1);
    CHECK_FALSE(runsheet::timed_run(launch, probe).cuda_kernels);

    CHECK(m.violations == strings{});
}
