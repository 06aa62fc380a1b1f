// The harness and `runsheet profile` on a GPU. The programs are on the path.
#include "support/support.hpp"
#include "verdicts.hpp"
#include "workloads.hpp"

using namespace test;

namespace {

struct gpu_user {
    scratch folder;
    finished last;

    json measure(std::string const& name, strings flags = {}) {
        flags.insert(flags.begin(), {"gpu_subject", "--filter", '/' + name + '$', "--repeat", "3",
                                     "--iterations-per-run", "1"});
        last = run(flags, folder.path());
        return table("results").back();
    }

    json profile(strings workloads) {
        workloads.insert(workloads.begin(), {"runsheet", "profile", "--", "gpu_play"});
        last = run(workloads, folder.path());
        REQUIRE_MESSAGE(last.status == 0, last.err);
        return table("results").back();
    }

    [[nodiscard]] std::vector<json> table(std::string const& name) const {
        auto rows = read_rows(folder / ("output/" + name + ".jsonl"));
        REQUIRE_MESSAGE(!rows.empty(), last.out, last.err);
        return rows;
    }
};

doctest::Approx about(double value) { return doctest::Approx(value).epsilon(0.04).scale(0); }

} // namespace

TEST_CASE_FIXTURE(gpu_user,
                  "--profile-kernels gives each sample's GPU time, after clean wall times") {
    auto const result = measure("serial", {"--profile-kernels", "--cold-l2"});
    INFO(last.out);
    CHECK(result["metrics"]["cuda_kernels"].text == "[10,10,10]");
    for (auto const& each : result["metrics"]["total_cuda_time_s"].items)
        CHECK(each.number() == about(1e-3));
    for (auto const& each : result["metrics"]["total_time_s"].items) CHECK(each.number() > 0.99e-3);
    CHECK(result["passes"]["untraced"]["after_cupti"].text == "false");
    CHECK_FALSE(result["context"]["gpu"].is_null());
    CHECK(table("kernels").at(0)["name"].text == "spin(unsigned long)");
}

TEST_CASE_FIXTURE(gpu_user,
                  "--profile-ranges and --trace see ranges that were first called untraced") {
    auto const result = measure("ranges", {"--profile-ranges", "--trace"});
    INFO(last.out);
    CHECK(table("ranges").at(0)["kernels"].text == "5");
    CHECK(result["passes"]["untraced"]["after_cupti"].text == "false");
    std::map<std::string, int> slices;
    auto const timeline =
        json::parse(read(folder / ("output/" + result["metrics"]["trace_file"][0].text)));
    for (auto const& each : timeline["traceEvents"].items) ++slices[each["name"].text];
    CHECK(slices["backward"] == 1);
    CHECK(slices["spin(unsigned long)"] == 5);
    CHECK(slices[""] == 0);
}

TEST_CASE_FIXTURE(gpu_user, "--profile-counters sees 1 GiB read, after a traced pass") {
    auto const result = measure("gibibyte", {"--profile-counters", "--profile-cuda"});
    INFO(last.out);
    if (result["missing"].has("gpu_dram_read_bytes")) {
        auto const& why = result["missing"]["gpu_dram_read_bytes"].text;
        REQUIRE_MESSAGE(machine_lacks_counters(why), why);
        return skip(why);
    }
    CHECK(result["metrics"]["cuda_kernels"].text == "[1,1,1]");
    for (auto const& each : result["metrics"]["gpu_dram_read_bytes"].items)
        CHECK(each.number() == about(1 << 30));
}

TEST_CASE_FIXTURE(gpu_user, "a launch that is refused is the experiment's error") {
    for (char const* const name : {"bad_launch", "bad_warm_up_and_launch"}) {
        auto const result = measure(name);
        CHECK(last.status == 1);
        CHECK(result["error"].text == containing("body left"));
    }
    CHECK(measure("bad_set_up")["warnings"].text == containing("unchecked"));
    CHECK(measure("cpu")["warnings"].text.find("CUDA") == std::string::npos);
}

TEST_CASE_FIXTURE(gpu_user, "runsheet profile traces a program with no PyTorch in it") {
    auto const result = profile({"serial", "graph", "threads", "copies"});
    INFO(last.err);
    CHECK(result["metrics"]["cuda_incomplete"].text == "[false]");
    CHECK(result["metrics"]["cuda_kernels"].text == "[125]");
    CHECK(result["metrics"]["cuda_copy_d2d_bytes"][0].number() == 64 << 20);
    CHECK(result["metrics"]["cuda_kernel_time_s"][0].number() == about(3.9e-3).epsilon(0.07));
}

TEST_CASE_FIXTURE(gpu_user, "30 million kernels of graphs are all timed, or the result says not") {
    int const thousands = gpu::brief ? 20 : 30'000;
    auto const metrics = profile({"soak=" + std::to_string(thousands)})["metrics"];
    INFO(last.err);
    double const untimed = metrics["cuda_untimed_records"][0].number();
    double const dropped = metrics["cuda_dropped_records"][0].number();
    double const kernels = metrics["cuda_kernels"][0].number();
    CHECK(kernels + dropped == thousands * 1000.0);
    CHECK(metrics["cuda_incomplete"][0].text == (untimed + dropped == 0 ? "false" : "true"));
    double const each = metrics["cuda_kernel_time_s"][0].number() / (kernels - untimed);
    CHECK(each > 0.1e-6);
    CHECK(each < 10e-6);
    remark(last.out + "; " + metrics["cuda_untimed_records"][0].text + " untimed");
}
