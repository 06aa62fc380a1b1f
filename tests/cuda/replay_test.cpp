#include <runsheet/cuda/driver/loader.hpp>

#include "support/support.hpp"

#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/read.hpp>

#include <cmath>

using namespace test;

static std::string in_stand_in(std::string const& name) { return STAND_IN_FOLDER "/" + name; }

static runsheet::CudaProfile replay(std::string const& name) {
    auto const done = run({REPLAY, RECORDINGS "/" + name});
    REQUIRE_MESSAGE(done.status == 0, done.err);
    return runsheet::from_json<runsheet::CudaProfile>(done.out);
}

TEST_CASE("all twenty recordings give the expected totals exactly") {
    auto const expected = json::parse(read(RECORDINGS "/expected.json"));
    REQUIRE(expected.keys.size() == 20);
    for (auto const& name : expected.keys) {
        CAPTURE(name);
        auto const profile = replay(name);
        CHECK(std::to_string(profile.cuda_kernels.value()) == expected[name]["kernels"].text);
        CHECK(std::to_string(profile.cuda_kernel_time.value().count()) ==
              expected[name]["kernel_ns"].text);
        CHECK(std::to_string(profile.total_cuda_time.value().count()) ==
              expected[name]["total_ns"].text);
        CHECK(std::to_string(profile.cuda_busy_time.value().count()) ==
              expected[name]["busy_ns"].text);
        CHECK(std::to_string(profile.cuda_span_time.value().count()) ==
              expected[name]["span_ns"].text);
        CHECK(profile.cuda_incomplete == false);
    }
}

TEST_CASE("recorded copies and memsets land under their directions") {
    for (std::string const version : {"12.8", "13.0"}) {
        auto const p = replay("cupti-" + version + "/copies.jsonl");
        CHECK(p.cuda_copy_h2d == runsheet::bytes{16U << 20U});
        CHECK(p.cuda_copy_d2d == runsheet::bytes{64U << 20U});
        CHECK(p.cuda_copy_d2h == runsheet::bytes{4U << 20U});
        CHECK(p.cuda_memset == runsheet::bytes{8U << 20U});
        CHECK(p.cuda_copy_peer == runsheet::bytes{0});
    }
    CHECK(replay("cupti-13.0/copies.jsonl").cuda_copy_h2d_time.value().count() == 321660);
}

static std::vector<json> rows_of(std::string const& flag, std::string const& name) {
    auto const done = run({REPLAY, flag, RECORDINGS "/" + name});
    REQUIRE_MESSAGE(done.status == 0, done.err);
    std::vector<json> rows;
    for (auto const& each : lines_of(done.out)) rows.push_back(json::parse(each));
    return rows;
}

TEST_CASE("every recording's kernel rows add up to its totals") {
    auto const expected = json::parse(read(RECORDINGS "/expected.json"));
    for (auto const& name : expected.keys) {
        CAPTURE(name);
        double calls = 0;
        double time = 0;
        for (auto const& row : rows_of("--profile-kernels", name)) {
            calls += row["calls"].number();
            time += row["total_time_s"].number();
        }
        CHECK(calls == expected[name]["kernels"].number());
        CHECK(std::round(time * 1e9) == expected[name]["kernel_ns"].number());
    }
}

TEST_CASE("recorded names, ranges and allocations give their known answers") {
    for (std::string const& version : test::strings{"cupti-12.8/", "cupti-13.0/"}) {
        auto const kernels = rows_of("--profile-kernels", version + "names.jsonl");
        REQUIRE(kernels.size() == 2);
        CHECK(kernels[0]["name"].text == "void scale<float, 2>(float*, int)");
        CHECK(kernels[0]["calls"].text == "3");
        CHECK(kernels[1]["name"].text == "void scale<double, 3>(double*, int)");
        CHECK(kernels[1]["calls"].text == "2");
        CHECK(kernels[1]["grid_x"].text == "2048");
        CHECK(kernels[1]["block_x"].text == "512");
        CHECK(kernels[1]["registers"].text == "16");

        strings ranges;
        for (auto const& row : rows_of("--profile-ranges", version + "ranges.jsonl"))
            ranges.push_back(row["path"].text + ' ' + row["kernels"].text + ' ' +
                             row["own_kernels"].text);
        CHECK(ranges == strings{"step 5 0", "step/forward 2 2", "step/backward 3 3"});

        CHECK(
            rows_of("--profile-gpu-memory", version + "allocations.jsonl").at(0).text ==
            R"({"cuda_peak_memory_bytes":50331648,"cuda_allocations":3,"cuda_allocated_bytes":58720256,"cuda_held_bytes":0})");
    }
    auto const scale = rows_of("--profile-kernels", "cupti-13.0/names.jsonl").at(0);
    CHECK(scale["min_time_s"].number() == 3456e-9);
    CHECK(scale["max_time_s"].number() == 3520e-9);
}

TEST_CASE("a recording that is damaged is refused with its line") {
    scratch const folder;
    write(folder / "torn.jsonl", read(RECORDINGS "/cupti-13.0/serial.jsonl").substr(0, 900));
    auto const done = run({REPLAY, folder / "torn.jsonl"});
    CHECK(done.status == 2);
    CHECK(done.err == containing("torn.jsonl, line 2"));
}

static std::string chosen(strings arguments, strings const& environment) {
    arguments.insert(arguments.begin(), LOADER_SUBJECT);
    arguments.push_back(in_stand_in("libcuda.so.1"));
    return run(arguments, ".", environment).out;
}

TEST_CASE("a loaded CUPTI comes first, then the user's path, then the loader's") {
    auto const twelve = in_stand_in("libcupti.so.12");
    auto const thirteen = in_stand_in("libcupti.so.13");
    std::string const search = "LD_LIBRARY_PATH=" STAND_IN_FOLDER;
    CHECK(chosen({"13000", "26", twelve}, {search, "RUNSHEET_CUPTI=" + thirteen}) == twelve);
    CHECK(chosen({"13000", "26"}, {search, "RUNSHEET_CUPTI=" + twelve}) == twelve);
    CHECK(chosen({"13000", "130001"}, {search, "RUNSHEET_CUPTI="}) == thirteen);
    CHECK(chosen({"12080", "26"}, {search, "RUNSHEET_CUPTI="}) == twelve);
}

TEST_CASE("a CUPTI that is newer than the driver is refused before any call, which may crash") {
    auto const thirteen = in_stand_in("libcupti.so.13");
    for (auto const& said : {chosen({"12080", "130201", thirteen}, {}),
                             chosen({"12080", "130201"}, {"RUNSHEET_CUPTI=" + thirteen}),
                             chosen({"11080", "26", in_stand_in("libcupti.so.12")}, {})})
        CHECK(said == containing("too old"));
}

TEST_CASE("a path that is not CUPTI 12 or 13 is named, and nothing else is tried") {
    CHECK(chosen({"13000", "26"}, {"RUNSHEET_CUPTI=/absent/libcupti.so"}) ==
          containing("/absent/libcupti.so"));
    CHECK(chosen({"13000", "26"}, {"RUNSHEET_CUPTI=libm.so.6"}) == containing("cuptiGetVersion"));
    CHECK(chosen({"13000", "140000", in_stand_in("libcupti.so.13")}, {}) ==
          containing("its version is 140000"));
}

TEST_CASE("CUPTI is looked for in the toolkit, then in Python's packages") {
    scratch const python;
    auto const wheel = python / "lib/python3.12/site-packages/nvidia/cuda_cupti/lib/";
    std::filesystem::create_directories(wheel);
    setenv("CUDA_HOME", "/opt/cuda", 1);
    setenv("VIRTUAL_ENV", python.path().c_str(), 1);
    unsetenv("CONDA_PREFIX");
    CHECK(runsheet::detail::cupti_folders() ==
          strings{"", "/opt/cuda/lib64/", "/opt/cuda/extras/CUPTI/lib64/", "/usr/local/cuda/lib64/",
                  "/usr/local/cuda/extras/CUPTI/lib64/", python / "lib/", wheel});
}
