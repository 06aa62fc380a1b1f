#include "analyst.hpp"

#include "../../tools/doctor/checks.hpp"

#include <list>

using namespace test;

namespace {

/// Each run idles for five seconds, so all start at once.
answer doctor_on(std::string const& machine) {
    static auto const answers = [] {
        strings const machines{"",
                               "cupti_version=130101",
                               "cupti_version=130000",
                               "reported_percent=210",
                               "reported_percent=95",
                               "lost_kernel=1000",
                               "sound_graph_kernels=14",
                               "cuptiRangeProfilerEnable=35",
                               "cuptiSubscribe=39",
                               "cuInit=100",
                               "driver_version=12080 cupti_version=130201",
                               "cuptiActivityEnable=-1",
                               "cuGraphLaunch=719",
                               "cuptiActivityFlushAll=999",
                               "cuDevicePrimaryCtxRetain=46"};
        std::list<program> running;
        for (auto const& each : machines) {
            running.emplace_back(strings{RUNSHEET, "doctor", "--format", "jsonl"}, ".",
                                 strings{"STAND_IN=" + each, "LD_LIBRARY_PATH=" STAND_IN_FOLDER,
                                         "RUNSHEET_CUPTI=" STAND_IN_FOLDER "/libcupti.so.13"});
        }
        std::map<std::string, answer> all;
        for (auto const& each : machines) {
            auto& said = all[each] = {running.front().wait(), {}};
            for (auto const& row : lines_of(said.out)) said.rows.push_back(json::parse(row));
            running.pop_front();
        }
        return all;
    }();
    return answers.at(machine);
}

strings checks_with(answer const& said, std::string const& result) {
    strings names;
    for (auto const& row : said.rows) {
        if (row["result"].text == result) names.push_back(row["check"].text);
    }
    return names;
}

strings const timed{
    "serial kernels",      "overlapping kernels, total", "overlapping kernels, busy",
    "kernels in a graph",  "span over a pause",          "after 5 s idle",
    "worst of 100 windows"};

} // namespace

TEST_CASE("on a sound machine every number passes") {
    for (char const* const machine : {"", "cupti_version=130101", "cupti_version=130000"}) {
        auto const said = doctor_on(machine);
        CHECK_MESSAGE(said.status == 0, said.out);
        CHECK(checks_with(said, "pass") == timed);
        CHECK(said.err == containing("7 checks"));
    }
    auto const said = doctor_on("");
    auto const& serial = said.with("check", "serial kernels");
    CHECK(serial["expected"].number() == 0.005005);
    CHECK(serial["measured"].number() == 0.005005);
    CHECK(serial["note"].text == "10 of 10 kernels");
    CHECK(said.with("check", "GPU")["note"].text == containing("Stand-in 0, driver 580.1"));
    CHECK(said.with("check", "GPU counters")["result"].text == "ok");
}

TEST_CASE("the known faults are those of the CUPTI that is there") {
    auto const faults = [](char const* machine) {
        return std::ranges::count(doctor_on(machine).column("check"), "known fault of CUPTI");
    };
    CHECK(faults("cupti_version=130101") == 0);
    CHECK(faults("") == 2);
    CHECK(faults("cupti_version=130000") == 3);
}

TEST_CASE("a wrong time, a lost kernel or an untimed one fails the checks that saw it") {
    CHECK(checks_with(doctor_on("reported_percent=210"), "FAIL").size() >= 6);
    CHECK(doctor_on("reported_percent=95").with("check", "serial kernels")["result"].text ==
          "FAIL");
    CHECK(checks_with(doctor_on("lost_kernel=1000"), "FAIL") == strings{"worst of 100 windows"});
    CHECK(doctor_on("lost_kernel=1000").with("result", "FAIL")["note"].text ==
          containing("9 of 10"));
    CHECK(checks_with(doctor_on("sound_graph_kernels=14"), "FAIL") ==
          strings{"kernels in a graph"});
    CHECK(doctor_on("sound_graph_kernels=14").with("result", "FAIL")["note"].text ==
          containing("no usable timestamps"));
    for (char const* const machine :
         {"reported_percent=210", "reported_percent=95", "lost_kernel=1000"})
        CHECK(doctor_on(machine).status == 1);
}

TEST_CASE("a crash or a failed launch is a failure, and the checks before it stand") {
    auto const crashed = doctor_on("cuptiActivityEnable=-1");
    CHECK(crashed.status == 1);
    CHECK(crashed.with("check", "CUPTI")["result"].text == "ok");
    CHECK(doctor_on("cuptiActivityFlushAll=999").status == 1);
    CHECK(crashed.rows.back()["result"].text == "FAIL");
    CHECK(doctor_on("cuGraphLaunch=719").with("result", "FAIL")["note"].text ==
          containing("CUDA error 719"));
}

TEST_CASE("what cannot be measured has its reason and remedy, and is no failure") {
    for (auto const& [machine, check, note] : std::vector<std::array<std::string, 3>>{
             {"cuInit=100", "NVIDIA driver", "CUDA_VISIBLE_DEVICES"},
             {"cuDevicePrimaryCtxRetain=46", "GPU", "CUDA error 46"},
             {"driver_version=12080 cupti_version=130201", "CUPTI", "driver is too old"},
             {"cuptiSubscribe=39", "GPU time", "another profiler"},
             {"cuptiRangeProfilerEnable=35", "GPU counters", "CAP_SYS_ADMIN"}}) {
        auto const said = doctor_on(machine);
        CHECK_MESSAGE(said.status == 0, said.out);
        CHECK(said.with("check", check)["result"].text == "unavailable");
        CHECK(said.with("check", check)["note"].text == containing(note));
    }
}

TEST_CASE("with no GPU it still describes the machine, in each format") {
    auto const as = [](char const* format) {
        auto const done =
            run({RUNSHEET, "doctor", "--format", format}, ".", {"CUDA_VISIBLE_DEVICES="});
        CHECK(done.status == 0);
        return done.out;
    };
    CHECK(as("table") == containing("not checked"));
    CHECK(as("markdown") == containing("| NVIDIA driver | unavailable | - | - | "));
    CHECK(
        as("csv").starts_with("check,result,expected,measured,unit,note\nsystem,ok,,,,runsheet "));
}

TEST_CASE("frequency scaling is read from the system's files") {
    scratch const sysfs;
    auto const frequency = [&] {
        std::string said;
        runsheet::detail::doctor::check_host([&](auto const& each) { said = each.note; },
                                             sysfs.path());
        return said;
    };
    CHECK(frequency() == containing("does not say"));
    write(sysfs / "devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance\n");
    CHECK(frequency() == "the governor is performance");
    write(sysfs / "devices/system/cpu/cpu1/cpufreq/scaling_governor", "powersave\n");
    write(sysfs / "devices/system/cpu/cpufreq/boost", "1\n");
    CHECK(frequency() == containing("powersave"));
    CHECK(frequency() == containing("boost varies it"));
}
