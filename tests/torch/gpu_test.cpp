#include "environment.hpp"

#include "support/verdicts.hpp"

using namespace test;

TEST_CASE_FIXTURE(
    torch_user, "on a GPU, the sync is inside the clock and GPU time comes from PyTorch's CUPTI") {
    write(folder / "gpu.py", "import torch\nMODELS = {'mm': lambda: (torch.mm, (torch.ones(4096, "
                             "4096), torch.ones(4096, 4096)))}\n");
    auto const done = runsheet_torch(
        {"gpu.py", "--dynamo=None", "--accelerator=cuda", "--profile-cuda", "--repeat", "5"},
        {"RUNSHEET_CUPTI=/no/other/copy/may/be/needed"});
    REQUIRE_MESSAGE(done.status == 0, done.out);
    auto const result = table("results").at(0);
    CHECK_FALSE(result["context"]["gpu"].is_null());
    CHECK(result["metrics"]["cuda_incomplete"][4].text == "false");
    double const gpu = result["metrics"]["per_iter_cuda_time_s"][4].number();
    CHECK(gpu > 1e-4);
    CHECK(result["metrics"]["per_iter_time_s"][4].number() > gpu * 0.8);
}

namespace {

/// Each of `before`, `profiler` and `after` is 20 products. The second also writes their time.
constexpr char const* products = R"(
import torch
def step(x):
    for _ in range(20):
        y = torch.mm(x, x)
    return y
def model():
    return step, (torch.ones(4096, 4096),)
def profiled():
    x = torch.ones(4096, 4096, device="cuda")
    for _ in range(5):
        step(x)
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as found:
        step(x)
        torch.cuda.synchronize()
    on_gpu = [e for e in found.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    with open("peer", "w") as out:
        print(sum(e.time_range.elapsed_us() for e in on_gpu) / 1e6, file=out)
    return model()
MODELS = {"before": model, "profiler": profiled, "after": model}
if __name__ == "__main__":
    step(torch.ones(4096, 4096, device="cuda"))
    torch.cuda.synchronize()
)";

} // namespace

TEST_CASE_FIXTURE(torch_user,
                  "totals are within 1% of torch.profiler's, before and after it has run") {
    write(folder / "products.py", products);
    auto const done = runsheet_torch({"products.py", "--dynamo=None", "--accelerator=cuda",
                                      "--profile-kernels", "--in-process", "--repeat", "5"});
    REQUIRE_MESSAGE(done.status == 0, done.out);
    auto const peer = doctest::Approx(std::stod(read(folder / "peer"))).epsilon(0.01).scale(0);
    auto const results = table("results");
    REQUIRE(results.size() == 3);
    for (auto const& each : results)
        CHECK(each["metrics"]["per_iter_cuda_time_s"][4].number() == peer);
}

#ifdef RUNSHEET
TEST_CASE_FIXTURE(torch_user, "runsheet profile sees the kernels of an unmodified script") {
    write(folder / "products.py", products);
    auto const done = run({RUNSHEET, "profile", "--", PYTHON, "products.py"}, folder.path());
    REQUIRE_MESSAGE(done.status == 0, done.err);
    CHECK_MESSAGE(table("results").at(0)["metrics"]["cuda_incomplete"][0].text == "false",
                  done.err);
    CHECK(table("kernels").at(0)["calls"].text == "20");
}
#endif
