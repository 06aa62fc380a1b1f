#include "environment.hpp"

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
