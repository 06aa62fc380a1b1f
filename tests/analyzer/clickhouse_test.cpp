#include "analyst.hpp"

#include "support/closed_port.hpp"

using namespace test;

namespace {

/// A real ClickHouse on loopback.
struct fleet : analyst {
    std::string port = std::to_string(closed_port{}.number);
    program server{{CLICKHOUSE_SERVER, "--config-file", configure()}, folder.path()};

    fleet() {
        REQUIRE(eventually([&] { return client("select 1").status == 0; }));
    }

    [[nodiscard]] std::string configure() const {
        return save("server/config.xml",
                    {"<yandex><listen_host>127.0.0.1</listen_host><tcp_port>", port,
                     "</tcp_port><path>", folder / "server/",
                     "</path><logger><console>1</console><level>warning</level></"
                     "logger><mark_cache_size>5368709120</mark_cache_size>"
                     "<timezone>UTC</timezone><profiles><default/></profiles><quotas><default/></"
                     "quotas><users><default><password/>"
                     "<networks><ip>127.0.0.1</ip></networks><profile>default</"
                     "profile><quota>default</quota></default></users></yandex>"});
    }

    [[nodiscard]] finished client(std::string const& query) const {
        return run({"sh", "-c", R"(clickhouse-client "$@" </dev/null)", "-", "--host", "127.0.0.1",
                    "--port", port, "--query", query});
    }

    [[nodiscard]] finished load(strings files) const {
        files.insert(files.begin(), {"export", "--to", "clickhouse", "-o", "for fleet"});
        auto const written = runsheet(files);
        REQUIRE_MESSAGE(written.status == 0, written.err);
        return shell("'for fleet/load.sh' --host 127.0.0.1 --port " + port + " </dev/null");
    }

    /// As CSV with no header and no quotes.
    [[nodiscard]] std::string answer_to(std::string const& query) const {
        auto done = client(query + " FORMAT CSV");
        REQUIRE_MESSAGE(done.status == 0, done.err);
        std::erase(done.out, '"');
        return done.out;
    }
};

} // namespace

TEST_CASE_FIXTURE(fleet, "two partitions load once each, and answer as they do in SQLite") {
    for (std::string const part : {"0", "1"}) {
        run({SUBJECT, "basics", "--repeat", "3", "--iterations-per-run", "2", "--run-id", "night",
             "--total-partitions", "2", "--partition-id", part, "--output-dirname", part},
            folder.path());
    }
    for (strings const& parts : {strings{"0"}, {"0"}, {"1"}, {"0", "1"}}) {
        auto const loaded = load(parts);
        REQUIRE_MESSAGE(loaded.status == 0, loaded.err);
    }
    for (std::string const query :
         {"select id, status, samples from results where status = 'ok' order by id",
          "select id, count(*), sum(calls), round(1e9 * max(total_time_s)) + 0.5 from samples "
          "where calls is not null group by id order by id",
          "select experiment, phase, count(*), sum(number) from calls where phase = 'sample' group "
          "by experiment, phase order by experiment"}) {
        auto const expected = runsheet({"sql", query, "0", "1", "--format", "csv"}).out;
        REQUIRE(lines_of(expected).size() > 2);
        CHECK(answer_to(query) == expected.substr(expected.find('\n') + 1));
    }
    CHECK(answer_to("select count(*) from system.tables where name like 'runsheet_staging%'") ==
          "0\n");
}

TEST_CASE_FIXTURE(fleet, "new keys, wider numbers, odd names and other tools' results all load") {
    CHECK(load({save("1", {line{.name = "a", .times = {1}, .axes = R"("alpha":1)"}})}).status == 0);
    auto const wider =
        load({save("2", {line{.name = R"(it's `b` \\ é)",
                              .times = {2},
                              .axes = R"j("alpha":0.5,"x`); DROP TABLE samples":"007")j"}
                             .with("flops", "9007199254740993")})});
    CHECK_MESSAGE(wider.status == 0, wider.err);
    CHECK(answer_to("select id, alpha, max_flops from results order by id") ==
          "s/a,1,\\N\ns/it's `b` \\ é,0.5,9007199254740993\n");

    auto const clash =
        load({save("3", {line{.name = "c", .times = {1}, .axes = R"("alpha":"high")"}})});
    CHECK(clash.status == 2);
    CHECK(clash.err == containing("`alpha`"));

    CHECK(load({save("4", {line{.name = "d", .times = {1}, .axes = R"("mode":"fast")"}})}).status ==
          0);
    auto const numbered =
        load({save("5", {line{.name = "e", .times = {1}, .axes = R"("mode":2)"}})});
    CHECK_MESSAGE(numbered.status == 0, numbered.err);
    CHECK(answer_to("select mode from results where mode is not null order by id") == "fast\n2\n");

    auto const others = load({FILES});
    CHECK_MESSAGE(others.status == 0, others.err);
    CHECK(answer_to("select count(*) from results") == "37\n");
    CHECK(answer_to("select co_filename from compiles where remote_fx_graph_cache_put_time_s is "
                    "not null") == "fusion_cases.py\n");

    save("output/results.jsonl", {line{"a", {1}}});
    CHECK(refusal({"export", "--to", "clickhouse", "output", "-o", "output"}) ==
          containing("a new folder"));
}

TEST_CASE_FIXTURE(fleet, "more columns than an argument holds load, after an interrupted export") {
    line wide{"a", {1}};
    std::string const name(75, 'c');
    for (int i = 0; i < 55; ++i) wide.with(name + std::to_string(i), "3", "3");
    save("for fleet/schema.sql.123.part", {"CREATE"});
    save("for fleet/results.jsonl.123.part", {"{"});
    auto const loaded = load({save("1", {wide})});
    REQUIRE_MESSAGE(loaded.status == 0, loaded.err);
    CHECK(answer_to("select max_" + name + "54 from results") == "3\n");
    CHECK_FALSE(std::filesystem::exists(folder / "for fleet/results.jsonl.123.part"));
}
