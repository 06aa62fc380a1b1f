// Linked into the same program as files that do record.
#define RUNSHEET_NO_RECORDING
#include "stats.hpp"

#include "support/support.hpp"

#include <runsheet/measure/recording_probe.hpp>
#include <runsheet/measure/timed_run.hpp>

TEST_CASE("one macro compiles all recording out") {
    test::scratch const folder;
    auto& storage = runsheet::detail::process_wide<runsheet::detail::recorder_storage<Stats>>();
    auto const before = storage.total().calls;
    auto const result = runsheet::timed_run(
        [&] {
            runsheet::event_log const log{folder.path()};
            runsheet::event_scope const scope{"s"};
            auto const timer = stats::timer<&Stats::wait>();
            stats::record<&Stats::calls>(1);
            runsheet::log_event<"calls">(Call{1});
            CHECK_FALSE(runsheet::artifact([]() -> std::string { throw std::logic_error{"ran"}; }));
        },
        runsheet::recording_probe<Stats>{});
    CHECK(storage.total().calls == before);
    CHECK_FALSE(stats::total());
    CHECK(test::json::parse(runsheet::to_json(result))["calls"].is_null());
    CHECK(result.info.missing.at("calls") == test::containing("RUNSHEET_NO_RECORDING"));
    CHECK(std::filesystem::is_empty(folder.path()));
}
