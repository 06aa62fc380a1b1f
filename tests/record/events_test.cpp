#include <runsheet/record/events.hpp>

#include "support/support.hpp"

#include <fstream>
#include <set>
#include <sys/resource.h>
#include <thread>

using namespace test;

struct Request {
    int thread = 0;
    int number = 0;
    std::optional<std::string> graph{};
};
BOOST_DESCRIBE_STRUCT(Request, (), (thread, number, graph))

struct Dated {
    std::chrono::sys_seconds time;
};
BOOST_DESCRIBE_STRUCT(Dated, (), (time))

TEST_CASE("while the log is off, nothing is written and no artifact is made") {
    scratch const folder;
    {
        runsheet::event_log const closed{folder.path()};
    }
    bool made = false;
    CHECK_FALSE(runsheet::events_on());
    runsheet::log_event<"requests">(Request{.graph = runsheet::artifact([&] {
                                                made = true;
                                                return "text";
                                            })});
    CHECK_FALSE(made);
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a row is flat, and carries the run, the time and the innermost scope") {
    scratch const folder;
    runsheet::event_log const log{folder / "new/folder"};
    {
        runsheet::event_scope const outer{"0/0"};
        {
            runsheet::event_scope const inner{"in\"ner"};
            runsheet::log_event<"requests">(Request{});
        }
        runsheet::log_event<"requests">(Request{});
    }
    runsheet::log_event<"requests">(Request{});
    runsheet::log_event<"dated">(Dated{std::chrono::sys_seconds{std::chrono::seconds{5}}});

    auto const rows = read_rows(folder / "new/folder/requests.jsonl");
    REQUIRE(rows.size() == 3);
    CHECK(rows[0].keys == strings{"runsheet", "table", "run", "experiment", "attempt", "phase",
                                  "time", "scope", "thread", "number", "graph"});
    CHECK(rows[0]["time"].number() ==
          doctest::Approx(static_cast<double>(std::time(nullptr))).epsilon(1e-6));
    CHECK(rows[0]["experiment"].is_null());
    CHECK(rows[0]["scope"].text == "in\"ner");
    CHECK(rows[1]["scope"].text == "0/0");
    CHECK(rows[2]["scope"].is_null());
    CHECK(read_rows(folder / "new/folder/dated.jsonl").at(0)["time"].text == "5");
}

TEST_CASE("rows from many threads are all whole, and an artifact is stored once") {
    scratch const folder;
    runsheet::event_log const log{folder.path()};
    std::vector<std::jthread> threads(4);
    for (int t = 0; auto& thread : threads) {
        thread = std::jthread{[id = t++] {
            for (int i = 0; i < 500; ++i) {
                runsheet::log_event<"requests">(
                    Request{id, i, runsheet::artifact([&] { return i % 2 == 0 ? "abc" : ""; })});
            }
        }};
    }
    threads.clear();

    std::set<std::string> seen;
    for (auto const& row : read_rows(folder / "requests.jsonl")) {
        seen.insert(row["thread"].text + '/' + row["number"].text);
        if (row["number"].text == "0")
            CHECK(row["graph"].text == "artifacts/ba7816bf8f01cfea414140de5dae2223.txt");
    }
    CHECK(seen.size() == 2000);
    CHECK(read(folder / "artifacts/ba7816bf8f01cfea414140de5dae2223.txt") == "abc");
    CHECK(std::distance(std::filesystem::directory_iterator{folder / "artifacts"}, {}) == 2);
    CHECK(log.lost() == 0);
}

TEST_CASE("a log that cannot write counts what it loses, and goes on when it can") {
    scratch const folder;
    write(folder / "blocked", "a file where the folder should be");
    runsheet::event_log const log{folder / "blocked"};
    runsheet::log_event<"requests">(Request{});
    CHECK_FALSE(runsheet::artifact([] { return "text"; }));
    CHECK(log.lost() == 2);

    std::filesystem::remove(folder / "blocked");
    CHECK_FALSE(runsheet::artifact([]() -> std::string { throw 1; }));
    runsheet::log_event<"requests">(Request{});
    CHECK(log.lost() == 3);
    CHECK(read_rows(folder / "blocked/requests.jsonl").size() == 1);
}

TEST_CASE("a full disk or a file size limit does not take the program down") {
    scratch const folder;
    std::filesystem::create_symlink("/dev/full", folder / "full.jsonl");
    runsheet::event_log const log{folder.path()};
    runsheet::log_event<"full">(Request{});
    CHECK(log.lost() == 1);

    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    rlimit const small{1000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    for (int i = 0; i < 20; ++i) runsheet::log_event<"requests">(Request{});
    auto const link = runsheet::artifact([] { return std::string(2000, 'x'); });
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_FALSE(link);
    auto const kept = read_rows(folder / "requests.jsonl").size();
    CHECK(kept > 0);
    CHECK(kept + log.lost() == 22);
}

TEST_CASE("a row never joins a torn line") {
    scratch const folder;
    write(folder / "requests.jsonl", R"({"torn":)");
    runsheet::event_log const log{folder.path()};
    runsheet::log_event<"requests">(Request{.number = 7});
    auto const lines = lines_of(read(folder / "requests.jsonl"));
    REQUIRE(lines.size() == 2);
    CHECK(json::parse(lines[1])["number"].text == "7");
}

TEST_CASE("content hashes agree with sha256sum at every padding length") {
    scratch const folder;
    for (std::size_t const size : {0U, 1U, 55U, 56U, 63U, 64U, 65U, 119U, 120U, 100'000U}) {
        std::string const text(size, static_cast<char>(200 + size));
        write(folder / "text", text);
        CHECK(runsheet::detail::sha256{}.add(text).hex() ==
              run({"sha256sum", folder / "text"}).out.substr(0, 64));
    }
}
