#include "environment.hpp"

#include "support/redis_server.hpp"

using namespace test;

TEST_CASE_FIXTURE(torch_user,
                  "every cache scenario gives its expected rows, against a real Redis") {
    auto const expected = json::parse(read(TORCH_TESTS "/expected/cache.json"))["scenarios"];
    redis_server const redis;
    closed_port const dead;

    // warm_remote_without_timers is what PyTorch records alone, so it has no run of its own.
    for (std::string const name : {"cache_off", "cold", "warm_local", "warm_remote",
                                   "rerun_after_warm_remote", "dead_port"}) {
        CAPTURE(name);
        std::filesystem::remove_all(folder / "output");
        if (name != "warm_local" && name != "rerun_after_warm_remote") {
            for (auto const* local : {"cache/fxgraph", "cache/aotautograd"})
                std::filesystem::remove_all(folder / local);
        }
        bool const down = name == "dead_port";
        auto const done = runsheet_torch({"--script", TORCH_TESTS "/train_step.py"},
                                         {std::string{"TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE="} +
                                              (name == "cache_off" ? "0" : "1"),
                                          "TORCHINDUCTOR_REDIS_URL=redis://127.0.0.1:" +
                                              std::to_string(down ? dead.number : redis.port)});
        REQUIRE_MESSAGE(done.status == 0, done.err);

        auto const rows = table("compiles");
        REQUIRE(rows.size() == expected[name].items.size());
        double get_time = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            auto const& wanted = expected[name][i];
            auto const& row = rows[i];
            CHECK(row["compile_id"].text == wanted["compile_id"].text);
            CHECK(row["is_forward"].text == wanted["is_forward"].text);
            CHECK(row["co_filename"].is_null() == (wanted["co_filename_is_null"].text == "true"));
            CHECK(row["local_fx_graph_cache_hits"].text == wanted["local_hits"].text);
            CHECK(row["local_fx_graph_cache_misses"].text == wanted["local_misses"].text);
            CHECK(row["remote_fx_graph_cache_hits"].text == wanted["remote_hits"].text);
            CHECK(row["compile_time_s"].number() > 0);

            // PyTorch reports a dead server as a miss with a get and a put; here those are errors.
            CHECK(row["remote_fx_graph_cache_misses"].text ==
                  (down ? "0" : wanted["remote_misses"].text));
            CHECK(row["remote_fx_graph_cache_errors"].text == (down ? "2" : "0"));
            CHECK(row["remote_fx_graph_cache_error_time_s"].is_null() == !down);
            CHECK(row["remote_fx_graph_cache_get_time_s"].is_null() ==
                  (down || wanted["get_is_null"].text == "true"));
            CHECK(row["remote_fx_graph_cache_put_time_s"].is_null() ==
                  (down || wanted["put_is_null"].text == "true"));
            for (auto const& [call, least] : {std::pair{"get", 0.05}, {"put", 0.2}}) {
                auto const& time = row["remote_fx_graph_cache_" + std::string{call} + "_time_s"];
                if (time.is_null()) continue;
                CHECK(time.number() >= least);
                CHECK(time.number() < row["compile_time_s"].number());
                if (call[0] == 'g') get_time += time.number();
            }
        }

        if (name == "cold" || name == "warm_remote")
            std::filesystem::copy(folder / "output", folder / name,
                                  std::filesystem::copy_options::recursive);
        auto const totals = table("results").at(0)["first_call"];
        CHECK(totals["torch_compiles"].text == std::to_string(rows.size()));
        CHECK(totals["remote_fx_graph_cache_errors"].text == (down ? "4" : "0"));
        CHECK((done.err == containing("server")) == down);
        if (get_time > 0)
            CHECK(totals["remote_fx_graph_cache_get_time_s"].number() / get_time ==
                  doctest::Approx(1));
    }

#ifdef RUNSHEET
    auto const query = [&](strings const& runs) {
        strings command{RUNSHEET, "sql", "--format=jsonl",
                        "select time, co_filename, remote_fx_graph_cache_get_time_s, "
                        "remote_fx_graph_cache_put_time_s "
                        "from compiles where remote_fx_graph_cache_put_time_s is not null"};
        command.insert(command.end(), runs.begin(), runs.end());
        auto const done = run(command, folder.path());
        CHECK_MESSAGE(done.status == 0, done.err);
        return lines_of(done.out);
    };
    CHECK(query({"cold"}).size() == expected["cold"].items.size());
    CHECK(query({"cold", "warm_remote"}) == query({"cold"}));
    CHECK(query({"warm_remote"}).empty());
#endif
}

TEST_CASE_FIXTURE(torch_user, "the remote AOTAutograd cache is timed too") {
    redis_server const redis;
    closed_port const dead;
    auto const totals = [&](int port) {
        for (auto const* earlier : {"output", "cache/fxgraph", "cache/aotautograd"})
            std::filesystem::remove_all(folder / earlier);
        auto const done = runsheet_torch(
            {"--script", TORCH_TESTS "/train_step.py"},
            {"TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE=1", "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE=1",
             "TORCHINDUCTOR_REDIS_URL=redis://127.0.0.1:" + std::to_string(port)});
        REQUIRE_MESSAGE(done.status == 0, done.err);
        return table("results").at(0)["first_call"];
    };
    auto const cold = totals(redis.port);
    CHECK(cold["remote_aot_autograd_cache_misses"].text == "1");
    CHECK(cold["remote_aot_autograd_cache_put_time_s"].number() >= 0.2);
    CHECK(totals(redis.port)["remote_aot_autograd_cache_hits"].text == "1");
    CHECK(table("compiles").at(0)["remote_aot_autograd_cache_get_time_s"].number() >= 0.05);
    CHECK(table("compiles").at(0)["cache_saved_time_s"].number() > 0);

    auto const down = totals(dead.number);
    CHECK(down["remote_aot_autograd_cache_errors"].number() >= 1);
    CHECK(down["remote_aot_autograd_cache_error_time_s"].number() >= 0.05);
    CHECK(down["remote_aot_autograd_cache_misses"].text == "0");
    CHECK(down["remote_fx_graph_cache_errors"].text == "4");
}
