// Instructions, allocations and functions, through the real Valgrind and glibc.
#include "subject.hpp"

#include <cmath>

using namespace test;

namespace {

struct counting : workplace {
    void count(std::string const& suite, strings flags, strings const& environment = {}) const {
        flags.insert(flags.begin(), {"--repeat", "3", "--iterations-per-run", "100"});
        auto const done = run(command(suite, flags), folder.path(), environment);
        REQUIRE_MESSAGE(done.status == 0, done.out, done.err);
    }

    [[nodiscard]] double per_iteration(std::string const& id, std::string const& key) const {
        json const result = row(id);
        REQUIRE_MESSAGE(!result["metrics"][key][0].is_null(), result["missing"].text);
        return result["metrics"][key][0].number() /
               result["passes"][result["keys"][key]["pass"].text]["iterations"].number();
    }

    /// The exit status, and each row by its id and key.
    [[nodiscard]] std::pair<int, std::map<std::string, json>> gate(strings arguments) const {
        arguments.insert(arguments.begin() + 1, {"--format", "jsonl"});
        arguments.insert(arguments.begin(), RUNSHEET);
        auto const done = run(arguments, folder.path());
        std::map<std::string, json> found;
        for (auto const& line : lines_of(done.out)) {
            json const row = json::parse(line);
            found[row["id"].text + ' ' + row["key"].text] = row;
        }
        return {done.status, found};
    }
};

} // namespace

TEST_CASE_FIXTURE(counting,
                  "instructions are the body's alone, and a rise of 0.5% is a regression") {
    count("known", {"--profile-instructions", "-k", "nothing|nops"});
    CHECK(per_iteration("nothing", "instructions") < 0.1);
    CHECK(std::abs(per_iteration("nops/threads=1", "instructions") - 1000) < 0.1);
    CHECK(std::abs(per_iteration("nops/threads=2", "instructions") - 1000) < 0.1);
    auto const counts = row("nops/threads=2")["metrics"]["instructions"].items;
    CHECK(counts.back().text == counts.at(1).text);
    CHECK_FALSE(row("nothing")["metrics"].has("top_function"));

    count("known", {"--profile-instructions", "-k", "nops/threads=1", "--output-dirname", "new"},
          {"NEW=1"});
    strings const flags{"compare",        "output", "new",         "-k",
                        "nops/threads=1", "--key",  "instructions"};
    auto const [status, rows] = gate(flags);
    CHECK(status == 1);
    CHECK(rows.at("known/nops/threads=1 per_iter_instructions")["ratio"].number() ==
          doctest::Approx(1.005));
}

TEST_CASE_FIXTURE(counting, "the command line and the environment do not move a count") {
    count("known", {"--profile-instructions", "-k", "hashes"});
    std::string const plain = row("hashes")["metrics"]["instructions"].text;
    count("known",
          {"--profile-instructions", "-k", "hash[a-z]+$", "--label",
           "commit=" + std::string(333, 'c')},
          {"PADDING=12345"});
    CHECK(row("hashes")["metrics"]["instructions"].text == plain);
}

TEST_CASE_FIXTURE(counting, "what cannot be counted is null with the remedy, and keeps its times") {
    auto const why_null = [&](std::string const& id, std::string const& key) {
        CHECK(row(id)["status"].text == "ok");
        CHECK(row(id)["metrics"]["total_time_s"].items.size() == 3);
        CHECK(row(id)["metrics"][key].text == "[null]");
        return row(id)["missing"][key].text;
    };
#ifdef __x86_64__
    count("known", {"--profile-instructions", "-k", "beyond_valgrind"});
    CHECK(why_null("beyond_valgrind", "instructions") == containing("AVX-512"));
#endif
    count("known", {"--profile-functions", "-k", "nothing"}, {"PATH=/nowhere"});
    CHECK(why_null("nothing", "instructions") == containing("valgrind"));
    CHECK(why_null("nothing", "top_function") == containing("valgrind"));
    count("known", {"--profile-allocations", "-k", "nothing", "--in-process"});
    CHECK(why_null("nothing", "heap_allocations") == containing("--in-process"));
    count("known", {"--profile-allocations", "-k", "nothing"}, {"LD_PRELOAD=" OTHER_NEW});
    CHECK(why_null("nothing", "heap_peak_bytes") == containing("another allocator"));
}

TEST_CASE_FIXTURE(counting, "a benchmark's own key that a counting pass has too is an error") {
    CHECK(quick("known", {"--profile-instructions", "-k", "own_key"}).status == 1);
    CHECK(row("own_key")["error"].text == containing("instructions"));
}

TEST_CASE_FIXTURE(counting, "an allocation in one call of 500 is counted") {
    count("known", {"--profile-allocations", "-k", "seldom", "--iterations-per-run", "10000"});
    CHECK(per_iteration("seldom_allocates", "heap_allocations") == 0.01);
}

TEST_CASE_FIXTURE(counting, "allocations are exact on every thread, and are heaptrack's") {
    count("known",
          {"--profile-allocations", "-k", "/allocates|nops", "--processes", "2", "--repeat", "1"});
    for (std::string const threads : {"1", "2"}) {
        CHECK(per_iteration("nops/threads=" + threads, "heap_allocations") == 0);
        CHECK(per_iteration("allocates/threads=" + threads, "heap_allocations") == 5);
        CHECK(per_iteration("allocates/threads=" + threads, "heap_allocated_bytes") == 1670);
    }
    json const result = row("allocates/threads=1");
    CHECK(result["metrics"]["heap_peak_bytes"].text == "[1640,1640,1640]");
    CHECK(result["rounds"][0]["samples"]["allocations"].text == "3");
    CHECK_FALSE(result["rounds"][1]["samples"].has("allocations"));

    // Its histogram has a line for each size, with how many blocks had it.
    auto const by_heaptrack = [&](std::string const& calls) {
        run({"sh", "-c",
             R"(heaptrack -o "t$1" "$0" for_heaptrack "$1" && heaptrack_print "t$1".* -H sizes)",
             SUBJECT, calls},
            folder.path());
        std::pair<double, double> totals;
        for (auto const& line : lines_of(read(folder / "sizes"))) {
            double const blocks = std::stod(line.substr(line.find('\t')));
            totals = {totals.first + blocks, totals.second + blocks * std::stod(line)};
        }
        return totals;
    };
    auto const [few, few_bytes] = by_heaptrack("100");
    auto const [many, many_bytes] = by_heaptrack("200");
    CHECK(100 * per_iteration("allocates/threads=1", "heap_allocations") == many - few);
    CHECK(100 * per_iteration("allocates/threads=1", "heap_allocated_bytes") ==
          many_bytes - few_bytes);
}

TEST_CASE_FIXTURE(counting, "of ten unlike regressions, the note names the right function first") {
    strings flags{"--profile-functions", "--profile-allocations"};
    count("planted", flags);
    flags.insert(flags.end(), {"--output-dirname", "new"});
    count("planted", flags, {"NEW=1"});
    REQUIRE(run({FORGET_MACHINE_SPEED, "output", "new"}, folder.path()).status == 0);
    auto const [status, rows] = gate({"compare", "output", "new"});
    int right = 0;
    for (auto const& id : column("id")) {
        std::string const note = rows.at(id + " per_iter_pretended_time_s")["note"].text;
        MESSAGE(id, ": ", note);
        right += note.starts_with(id.substr(id.find('/') + 1) + " +") ? 1 : 0;
    }
    CHECK(right >= 9);
    CHECK(rows.at("planted/copies per_iter_instructions")["note"].text.ends_with(
        "; allocations 0 to 100"));
    CHECK(row("throws")["metrics"]["top_function"][0].text == "steady");

    std::map<std::string, json> functions;
    double own_shares = 0;
    for (auto const& function : read_rows(folder / "new/functions.jsonl")) {
        if (function["experiment"].text != "planted/takes_powers") continue;
        functions[function["name"].text] = function;
        own_shares += function["own_share"].number();
    }
    CHECK(own_shares == doctest::Approx(1));
    CHECK(functions.at("the body")["inclusive_share"].number() == doctest::Approx(1));
    CHECK(functions.at("takes_powers")["inclusive_share"].number() >
          2 * functions.at("takes_powers")["own_share"].number());
}

TEST_CASE_FIXTURE(counting, "a time that rose while the counted work fell blames no function") {
    count("planted", {"--profile-functions", "--filter", "takes_powers"});
    count("planted", {"--profile-functions", "--filter", "takes_powers", "--output-dirname", "new"},
          {"NEW=1"});
    REQUIRE(run({FORGET_MACHINE_SPEED, "output", "new"}, folder.path()).status == 0);
    REQUIRE(run({"sed", "-i", "-E", R"(s/"estimated_cycles":[^,}]+/"estimated_cycles":0.001/)",
                 "new/stacks.jsonl"},
                folder.path())
                .status == 0);
    auto const [status, rows] = gate({"compare", "output", "new"});
    CHECK(status == 1);
    CHECK(rows.at("planted/takes_powers per_iter_pretended_time_s")["note"].text ==
          containing("the counted work fell"));
}

TEST_CASE_FIXTURE(counting, "ab counts once, and names the function too") {
    for (std::string const side : {"OLD", "NEW"}) {
        write(folder / side, "#!/bin/sh\n" + side + "=1 exec " SUBJECT " planted \"$@\"\n");
        std::filesystem::permissions(folder / side, std::filesystem::perms::owner_all);
    }
    auto const [status, rows] = gate({"ab", "./OLD", "./NEW", "-k", "locks", "--output-dirname",
                                      "kept", "--", "--profile-functions"});
    CHECK(status == 1);
    CHECK(rows.at("planted/locks per_iter_pretended_time_s")["note"].text ==
          containing("pairs; locks +"));
    CHECK(rows.at("planted/locks per_iter_instructions")["verdict"].text == "regression");
    CHECK(lines_of(run({"find", "kept", "-name", "stacks.jsonl"}, folder.path()).out).size() == 2);
    std::string const kept = std::filesystem::directory_iterator{folder / "kept"} -> path();
    CHECK(gate({"compare", kept + "/old", kept + "/new", "--all-runs", "--key", "instructions"})
              .first == 1);
    CHECK(gate({"ab", "./OLD", "./NEW", "-k", "copies", "--key", "heap_peak_bytes", "--",
                "--profile-allocations"})
              .first == 1);
}
