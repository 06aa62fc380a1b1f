#include "analyst.hpp"

#include <map>
#include <random>

using namespace test;

namespace {

std::string event(std::string const& table, std::string const& members) {
    return R"({"runsheet":1,"table":")" + table + R"(","run":"r","time":5,)" + members + "}\n";
}

struct historian : analyst {
    [[nodiscard]] std::string value(std::string const& query, strings files = {}) const {
        files.insert(files.begin(), {"sql", "--database", "kept.db", query});
        auto const said = ask(files);
        REQUIRE_MESSAGE(said.rows.size() == 1, said.err);
        return said.rows[0][0].text;
    }
};

} // namespace

TEST_CASE_FIXTURE(analyst, "results, samples and events are typed tables with real NULLs") {
    run({SUBJECT, "basics", "--repeat", "3", "--iterations-per-run", "2"}, folder.path());
    auto const said = ask({"sql",
                           "select typeof(n) n, typeof(calls) calls, typeof(ratio) ratio, "
                           "typeof(never_bytes) never, sum(calls) sum, "
                           "avg(per_iter_calls) average, (select count(*) from calls c where "
                           "c.experiment = r.id and c.attempt = r.attempt) events "
                           "from results r join samples s using (run, id) where n = 8",
                           "output"});
    CHECK(
        said.out ==
        R"({"n":"integer","calls":"integer","ratio":"real","never":"null","sum":6,"average":1,"events":7})"
        "\n");
    CHECK(runsheet({"sql", "select id from results where 0", "output", "--format", "csv"}).out ==
          "id\n");
    CHECK(ask({"sql", "select 1 a, 2 a", "output"}).out == "{\"a\":1,\"a_2\":2}\n");
}

TEST_CASE_FIXTURE(analyst, "a wrong query says what there is") {
    save("in", {event("plans", R"("n":1)")});
    CHECK(refusal({"sql", "select * from plan", "in"}) == containing("plans, results"));
    CHECK(refusal({"sql", R"(select "tpyo" from plans)", "in"}) == containing("no such column"));
}

TEST_CASE_FIXTURE(analyst, "copies of events are dropped, whichever files and pipes they are in") {
    std::mt19937 random{1};
    for (int trial = 0; trial < 12; ++trial) {
        std::map<std::string, int> most; // The most times that one file has each event.
        for (char const* const name : {"a", "b", "c", "d"}) {
            strings lines;
            for (auto left = 1 + random() % 6; left != 0; --left) {
                lines.push_back(R"({"runsheet":1,"table":"t","run":"r)" +
                                std::to_string(random() % 3) + R"(","n":)" +
                                std::to_string(random() % 2) + '}');
                int& count = most[lines.back()];
                count = std::max(count, static_cast<int>(std::ranges::count(lines, lines.back())));
            }
            save(name, lines);
        }
        int expected = 0;
        for (auto const& [row, count] : most) expected += count;
        auto const done =
            shell(std::string{"cat b | $0 sql --format csv 'select count(*) n from t' a "} +
                  (trial % 2 == 0 ? "b" : "-") + " c d");
        CHECK(done.out == "n\n" + std::to_string(expected) + '\n');
    }
}

TEST_CASE_FIXTURE(analyst, "a log that changes during a load gives no event twice") {
    auto const rows = event("t", R"("n":1)") + event("t", R"("n":2)");
    save("copy", {rows, event("t", R"("n":4)")});
    save("more", {event("t", R"("n":4)")});
    // The program opens the pipe once it has read the log, and then waits for the change.
    auto const after = [&](std::string const& change) {
        save("log", {rows});
        return shell("rm -f pipe; mkfifo pipe; { " + change + "; cat copy; } >pipe & " +
                     "$0 sql --format csv 'select sum(n) n from t' log pipe");
    };
    CHECK(after("mv log old; cp more log").out == "n\n7\n");
    CHECK(after("rm log").out == "n\n7\n");
    CHECK(after("cat more >>log").out == "n\n7\n");
    CHECK(after("head -n 1 copy >log").err == containing("cut short"));
}

TEST_CASE_FIXTURE(analyst, "equal events on both sides of a file limit are no copies") {
    auto const row = event("t", R"("n":1)");
    for (std::string const copy : {"a", "b"})
        save(copy + "/t.old.jsonl", {row, row, row}), save(copy + "/t.jsonl", {row, row});
    std::string const count = "$0 sql --format csv 'select count(*) n from t' ";
    for (std::string const given :
         {"a", "a b", "a a", "a/t.old.jsonl a/t.jsonl b", "a --database db", "b --database db"})
        CHECK_MESSAGE(shell(count + given).out == "n\n5\n", given);
}

TEST_CASE_FIXTURE(analyst, "more files of events than may be open at once are all read") {
    for (int file = 0; file < 300; ++file) {
        save("in/" + std::to_string(file),
             {R"({"runsheet":1,"table":"t","run":"r)" + std::to_string(file % 200) + "\"}\n"});
    }
    CHECK(shell("ulimit -n 128; $0 sql --format csv 'select count(*) n from t' in").out ==
          "n\n200\n");
}

TEST_CASE_FIXTURE(historian, "loading twice adds nothing, and a new key adds a column") {
    std::string const counts = "select (select count(*) from results) || (select count(*) from "
                               "samples) || (select count(*) from plans)";
    strings lines{line{"a", {1, 2}}, event("plans", R"("n":1)"), event("plans", R"("n":1)")};
    CHECK(value(counts, {save("in", lines)}) == "122");
    CHECK(value(counts, {"in", save("copy", lines)}) == "122");
    lines.insert(lines.end(),
                 {line{"b", {3}}.with("flops", "7"), event("plans", R"("n":1,"depth":2)")});
    CHECK(value(counts, {save("in", lines)}) == "233");
    CHECK(value("select group_concat(ifnull(median_flops, 'none')) from results") == "none,7.0");
    CHECK(value("select sum(depth) from plans") == "2");

    for (char const* const file : {FILES "/xla.jsonl", FILES "/google.json", FILES "/nvbench.json",
                                   FILES "/torch_trace.log"}) {
        std::string const rows = "select count(*) from runsheet_loaded";
        auto const before = value(rows);
        auto const once = value(rows, {file});
        CHECK(once != before);
        CHECK(value(rows, {save("windows", {replaced(read(file), "\n", "\r\n")})}) == once);
    }
}

TEST_CASE_FIXTURE(historian, "names stay names, texts stay texts, and integers stay exact") {
    CHECK(value(R"(select "a""); drop table results; --" from "x'y")",
                {save("1", {event("x'y", R"("a\"); drop table results; --":"'; --")")})}) ==
          "'; --");
    save("2", {event("t", R"("v":3,"n":1,"big":9007199254740993,"bigger":18446744073709551615)"),
               event("t", R"("v":0.5)")});
    CHECK(value("select v / 2 from t where n", {"2"}) == "1.5");
    CHECK(value("select max(big) from t") == "9007199254740993");
    CHECK(value("select max(bigger) from t") == "18446744073709551615");
    CHECK(value(R"(select "v#2" || "N#2" from t where n is null and v is null)",
                {save("3", {event("t", R"("v":"007","N":8)")})}) == "0078");
    CHECK(value("select count(*) from events_samples",
                {save("4", {event("samples", R"("n":1)")})}) == "1");
}

TEST_CASE_FIXTURE(historian, "a schema too wide for SQLite loses statistics but no samples") {
    line wide{"a", {1}};
    for (int i = 0; i < 200; ++i) wide.with("k" + std::to_string(i), std::to_string(i));
    auto const said =
        ask({"sql", "select k199, host from samples join results using (id)", save("in", {wide})});
    CHECK(said.out == "{\"k199\":199,\"host\":\"box\"}\n");
    CHECK(said.err == containing("2,000 columns"));
}

TEST_CASE_FIXTURE(historian, "a database that cannot be used is left as it was") {
    save("in", {line{"a", {1}}});
    std::string const before = read(folder / "in");
    CHECK(refusal({"sql", "select 1", "in", "--database", "in"}) == containing("not a database"));
    CHECK(read(folder / "in") == before);
    CHECK(refusal({"sql", "select 1", "--database", "absent.db"}) == containing("absent.db"));
    CHECK(!std::filesystem::exists(folder / "absent.db"));

    CHECK(value("select count(*) from results", {"in"}) == "1");
    CHECK(refusal({"sql", "select 1", "--database", "kept.db", save("more", {line{"b", {1}}}),
                   "absent"}) == containing("absent"));
    CHECK(value("select count(*) from results; pragma user_version = 2") == "1");
    CHECK(refusal({"sql", "select 1", "--database", "kept.db"}) == containing("format version 2"));
}

TEST_CASE_FIXTURE(analyst, "median, percentile and stddev skip NULL, and work over windows") {
    save("r", {line{"a", {1}}});
    auto const query = [](std::string const& what) {
        return strings{"sql",
                       "with t(x) as (values (4), (1), (null), (2.0), (9)) select " + what +
                           " as v from t",
                       "r"};
    };
    auto const values = [&](std::string const& what) { return ask(query(what)).column("v"); };
    CHECK(values("median(x)") == strings{"3"});
    CHECK(values("percentile(x, 75)") == strings{"5.25"});
    CHECK(std::stod(values("stddev(x)").at(0)) == doctest::Approx(3.559026));
    CHECK(values("stddev(x) filter (where x = 4)") == strings{"null"});
    CHECK(values("median(null)") == strings{"null"});
    CHECK(values("median(x) over (rows 1 preceding)") == strings{"4", "2.5", "1", "2", "5.5"});
    CHECK(refusal(query("median('a')")) == containing("not text"));
    CHECK(refusal(query("percentile(x, 101)")) == containing("from 0 to 100"));
}

TEST_CASE_FIXTURE(analyst, "an event with no values costs no other row") {
    save("in", {event("plans", R"("n":1)"), R"({"runsheet":1,"table":"bare"})"});
    auto const said = ask({"sql", "select n from plans", "in"});
    CHECK(said.column("n") == strings{"1"});
    CHECK(said.err == containing("in:2:"));
}

TEST_CASE_FIXTURE(analyst, "the events of a round that was cut off and taken again count once") {
    for (char const* const name : {"logs", "kill-parent-at-end-2", "kill-parent-at-end-4"})
        save(name, {});
    for (int const status : {137, 137, 0}) {
        CHECK(run({SUBJECT, "steps", "-k", "n=a", "--processes", "3", "--repeat", "3",
                   "--iterations-per-run", "2"},
                  folder.path())
                  .status == status);
    }
    CHECK(read_rows(folder / "output/calls.jsonl").size() == 1 + 5 * 6);
    auto const counted =
        ask({"sql",
             "select count(*) as n from calls join results using (attempt) where phase = 'sample'",
             "output"});
    CHECK(counted.column("n") == strings{"18"});
}
