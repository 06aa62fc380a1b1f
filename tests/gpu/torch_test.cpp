// runsheet beside PyTorch on a GPU. The programs are on the path, and GPU_BUNDLE is the bundle.
#include "support/support.hpp"
#include "verdicts.hpp"

#include <cstdlib>

using namespace test;

namespace {

struct torch_user {
    scratch folder;
    std::string spins = std::getenv("GPU_BUNDLE") + std::string{"/share/spins.py"};
    finished last;

    std::vector<json> results_of(strings const& command, strings environment = {}) {
        environment.emplace_back("PYTHONDONTWRITEBYTECODE=1");
        last = run(command, folder.path(), environment);
        REQUIRE_MESSAGE(last.status == 0, last.out, last.err);
        return read_rows(folder / "output/results.jsonl");
    }
};

bool const has_cuda = std::getenv("TORCH_HAS_CUDA") != nullptr;

doctest::Approx within(double share, double value) {
    return doctest::Approx(value).epsilon(share).scale(0);
}

} // namespace

TEST_CASE_FIXTURE(torch_user,
                  "the sync is inside the clock, and GPU time comes from PyTorch's CUPTI") {
    if (!has_cuda) return skip("this PyTorch has no CUDA");
    write(folder / "gpu.py", "import torch\nMODELS = {'mm': lambda: (torch.mm, (torch.ones(4096, "
                             "4096), torch.ones(4096, 4096)))}\n");
    auto const result = results_of({"runsheet-torch", "gpu.py", "--dynamo=None",
                                    "--accelerator=cuda", "--profile-cuda", "--repeat", "5"},
                                   {"RUNSHEET_CUPTI=/no/other/copy/may/be/needed"})
                            .at(0);
    INFO(last.out);
    CHECK_FALSE(result["context"]["gpu"].is_null());
    CHECK(result["metrics"]["cuda_incomplete"][4].text == "false");
    double const gpu = result["metrics"]["per_iter_cuda_time_s"][4].number();
    CHECK(gpu > 1e-4);
    // The two passes may run at different clocks. Without the sync it would be a hundredth.
    CHECK(result["metrics"]["per_iter_time_s"][4].number() > gpu / 3);
}

TEST_CASE_FIXTURE(torch_user,
                  "totals are right before torch.profiler has run, and right or null after") {
    auto const results = results_of({"runsheet-torch", spins, "--dynamo=None", "--profile-kernels",
                                     "--in-process", "--repeat", "5", "--iterations-per-run", "1"});
    INFO(last.out);
    REQUIRE(results.size() == 3);
    std::string const peer = read(folder / "peer");
    std::size_t nulls = 0;
    for (auto const& result : results) {
        for (auto const& each : result["metrics"]["total_cuda_time_s"].items) {
            if (each.is_null() && &result != &results.front()) {
                CHECK(result["missing"]["total_cuda_time_s"].text ==
                      containing("another profiler"));
                ++nulls;
                continue;
            }
            CHECK(each.number() == within(0.02, 20 * 500e-6));
            if (!peer.empty()) CHECK(each.number() == within(0.01, std::stod(peer)));
        }
    }
    if (!has_cuda)
        return skip(
            "this PyTorch has no CUDA, so only the times before torch.profiler were checked");
    remark(std::to_string(nulls) + " of the 10 samples after it are null" +
           (peer.empty() ? "; it lost kernels itself, so there was no total to compare with" : ""));
}

TEST_CASE_FIXTURE(torch_user, "runsheet profile sees the kernels of an unmodified script") {
    if (!has_cuda) return skip("this PyTorch has no CUDA");
    write(folder / "products.py", "import torch\nx = torch.ones(4096, 4096, device='cuda')\n"
                                  "for _ in range(20): torch.mm(x, x)\ntorch.cuda.synchronize()\n");
    auto const result = results_of({"runsheet", "profile", "--", "python3", "products.py"}).at(0);
    CHECK_MESSAGE(result["metrics"]["cuda_incomplete"][0].text == "false", last.err);
    CHECK(read_rows(folder / "output/kernels.jsonl").at(0)["calls"].text == "20");
}

TEST_CASE_FIXTURE(torch_user,
                  "runsheet profile of a script that runs torch.profiler is right, or says not") {
    auto const metrics =
        results_of({"runsheet", "profile", "--", "python3", spins}).at(0)["metrics"];
    INFO(last.err);
    if (metrics["cuda_incomplete"][0].text == "true") {
        CHECK(last.err == containing("another profiler"));
        CHECK(metrics["total_cuda_time_s"][0].is_null());
        return remark("torch.profiler took CUPTI over");
    }
    CHECK(metrics["cuda_kernel_time_s"][0].number() == within(0.02, (has_cuda ? 40 : 20) * 500e-6));
    if (!has_cuda) skip("this PyTorch has no CUDA, so torch.profiler did not run");
}

TEST_CASE_FIXTURE(torch_user, "from Python, bench gives GPU time and then the operators") {
    std::filesystem::create_symlink(spins, folder / "spins.py");
    write(folder / "timed.py",
          "import runsheet, spins, torch\nstep, (x,) = spins.model()\n"
          "print(runsheet.bench(lambda: step(x.sin()), profile_cuda_cpu=True, repeat=5,\n"
          "    iterations_per_run=1, output_dirname='output').gpu_time)\n");
    auto const result = results_of({"python3", "timed.py"}).at(0);
    CHECK(std::stod(last.out) == within(0.02, 20 * 500e-6));
    CHECK(result["metrics"]["top_operator"][0].text == "aten::sin");
    if (!has_cuda) return skip("this PyTorch has no CUDA, so the sync was not checked");
    CHECK(result["metrics"]["per_iter_time_s"][4].number() > 20 * 500e-6);
}

TEST_CASE_FIXTURE(torch_user, "GPU time is right after profile_ops, and right or null after two") {
    std::filesystem::create_symlink(spins, folder / "spins.py");
    write(folder / "timed.py",
          "import runsheet, spins, torch\nstep, (x,) = spins.model()\n"
          "for _ in range(2):\n"
          "    runsheet.bench(lambda: step(x.sin()), profile_ops=True, time_budget=0.1)\n"
          "    print(runsheet.bench(lambda: step(x), gpu=True, repeat=5, iterations_per_run=1,\n"
          "        output_dirname='output').gpu_time)\n");
    results_of({"python3", "timed.py"});
    auto const times = lines_of(last.out);
    REQUIRE(times.at(0) != "None");
    for (auto const& time : times) {
        if (time != "None") CHECK(std::stod(time) == within(0.02, 20 * 500e-6));
    }
    if (!has_cuda) return skip("this PyTorch has no CUDA, so torch.profiler left CUPTI alone");
    remark("after the second it is " + times.at(1));
}

TEST_CASE_FIXTURE(torch_user, "a live run equals the imported trace of the same model") {
    if (!has_cuda) return skip("this PyTorch has no CUDA");
    write(folder / "both.py", R"(import runsheet, spins, torch
spin, (x,) = spins.model()
model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU()).cuda()
batch = torch.ones(64, 256)
def step():
    model(batch.cuda()).sum().backward()
    spin(x)
step()
runsheet.bench(step, profile_kernels=True, repeat=5, iterations_per_run=1, output_dirname='output')
with torch.profiler.profile(schedule=torch.profiler.schedule(wait=0, warmup=1, active=5, repeat=1),
        on_trace_ready=lambda found: found.export_chrome_trace('trace.json.gz')) as profiler:
    for _ in range(6):
        step()
        profiler.step()
)");
    std::filesystem::create_symlink(spins, folder / "spins.py");
    results_of({"python3", "both.py"});
    auto const rows = lines_of(
        run({"runsheet", "sheet", "--format", "jsonl", "output", "trace.json.gz"}, folder.path())
            .out);
    REQUIRE(rows.size() == 2);
    auto const live = json::parse(rows[0]), stored = json::parse(rows[1]);
    for (char const* const key : {"gpu", "samples", "median_cuda_kernels",
                                  "median_cuda_copy_h2d_bytes", "last_cuda_top_kernel"})
        CHECK(stored[key].text == live[key].text);
    for (char const* const key : {"median_total_cuda_time_s", "median_cuda_busy_time_s"})
        CHECK(stored[key].number() == within(0.02, live[key].number()));
}

TEST_CASE_FIXTURE(torch_user,
                  "a model on CUDA has cold and warm compiles, its calls and its memory") {
    if (!has_cuda) return skip("this PyTorch has no CUDA");
    write(folder / "wide.py", R"(import runsheet, torch
@runsheet.axes(mode=["default", "reduce-overhead"])
def wide(mode):
    net = torch.nn.Sequential(torch.nn.Linear(1024, 8192), torch.nn.GELU(), torch.nn.Linear(8192, 8))
    return runsheet.Model(net, (torch.ones(8192, 1024),), compile={"mode": mode})
MODELS = {"wide": wide}
)");
    strings const both{"runsheet-torch", "wide.py",           "--accelerator=cuda",
                       "--test=train",   "--dynamo=inductor", "--processes=2",
                       "--verify"};
    auto const results = results_of(both);
    INFO(last.out);
    REQUIRE(results.size() == 2);
    constexpr double activation = 8192.0 * 8192 * 4;
    for (auto const& result : results) {
        auto const& metrics = result["metrics"];
        CHECK(result["first_call"]["torch_cache"].text.starts_with("cold"));
        CHECK(result["later_first_calls"]["torch_cache"][0].text == "warm");
        CHECK(metrics["torch_cold_compile_time_s"][0].number() > 0);
        CHECK(metrics["torch_warm_compile_time_s"][1].number() > 0);
        // A CUDA graph keeps its activations in a pool of its own, and they still count.
        CHECK(metrics["tensor_peak_bytes"][0].number() > 2 * activation);
        CHECK(metrics["tensor_peak_bytes"][0].number() < 8 * activation);
    }
    auto const counted =
        results_of({"runsheet-torch", "wide.py", "--accelerator=cuda", "--test=train",
                    "--dynamo=aot_eager", "--processes=1", "-k", "default", "--profile-functions"})
            .back();
    CHECK(counted["first_call"]["python_calls"].number() ==
          within(0.002, counted["later_first_calls"]["python_calls"][0].number()));
}

TEST_CASE_FIXTURE(torch_user,
                  "callables take turns by their GPU time, and their tensors are checked") {
    std::filesystem::create_symlink(spins, folder / "spins.py");
    write(folder / "turns.py", R"(import runsheet, spins, torch
step, (x,) = spins.model()
x = x.cuda() if torch.cuda.is_available() else x
found = runsheet.bench({"twice": lambda: step(step(x)), "once": lambda: step(x)}, gpu=True,
    verify=True, repeat=8, iterations_per_run=1, output_dirname="output")
print(found.speedups["once"].value)
)");
    CHECK(results_of({"python3", "turns.py"}).size() == 2);
    CHECK(std::stod(last.out) == within(0.02, 2));
    if (!has_cuda) skip("this PyTorch has no CUDA, so the tensors were the CPU's");
}
