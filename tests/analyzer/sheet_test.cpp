#include "analyst.hpp"

#include <cmath>

using namespace test;

TEST_CASE_FIXTURE(analyst, "the statistics are NumPy's") {
    // numpy.median, mean, std(ddof=1) and percentile(95), in NumPy 2.5.
    auto const said = ask({"sheet", save("in", {line{.name = "a",
                                                     .times = {10.1, 9.8, 10.4, 10.0, 9.9, 10.2,
                                                               31.0, 10.3, 9.7, 10.05, 10.15},
                                                     .iterations = 4},
                                                line{"one", {2}}})});
    auto const& row = said["s/a"];
    CHECK(row["min_per_iter_time_s"].number() == 9.7);
    CHECK(row["median_per_iter_time_s"].number() == 10.1);
    CHECK(row["mean_per_iter_time_s"].number() == near(11.963636363636363));
    CHECK(row["std_per_iter_time_s"].number() == near(6.317044044056164));
    CHECK(row["p95_per_iter_time_s"].number() == near(20.7));
    CHECK(row["max_total_time_s"].number() == 124);
    CHECK(row["first_per_iter_time_s"].number() == 100);
    CHECK(row["compile_time_s"].number() == near(89.9));
    CHECK(said["s/one"]["std_per_iter_time_s"].is_null());
}

TEST_CASE_FIXTURE(analyst, "a real run gives every key of a user's schema, each by its own pass") {
    for (char const* const suite : {"basics", "gpu"})
        run({SUBJECT, suite, "--repeat", "3", "--iterations-per-run", "2", "--profile-cuda",
             "--label", "commit=007"},
            folder.path());
    auto const said = ask({"sheet", "output"});
    CHECK(said.err.empty());
    auto const& row = said["basics/count/n=8"];
    CHECK(row["n"].text == "8");
    CHECK(row["label_commit"].text == "007");
    CHECK(row["median_calls"].number() == 2);
    CHECK(row["median_per_iter_calls"].number() == 1);
    CHECK(row["first_calls"].text == "1");
    CHECK(row["mean_ratio"].number() == 0.25);
    CHECK(!row.has("median_per_iter_ratio"));
    CHECK(row["max_highest"].text == "-2");
    CHECK(row["sum_reasons"]["a\"b"].text == "6");
    CHECK(row["median_per_iter_reasons"]["a\"b"].text == "1");
    CHECK(row["mean_per_iter_reasons"]["a\"b"].text == "1");
    CHECK(row["median_never_bytes"].is_null());
    CHECK(row["missing"].has("never_bytes"));
    CHECK(said["basics/skip"]["error"].text == "not today");
    auto const& gpu = said["gpu/serial/n=1"];
    CHECK(gpu["median_per_iter_cuda_time_s"].number() ==
          near(gpu["median_total_cuda_time_s"].number() / 2));

    auto const traced =
        ask({"sheet", save("in", {line{.name = "a", .times = {1}, .iterations = 100}.with(
                                     "cuda_kernels", "15,15", "null", "integer", "counter", "lower",
                                     "traced")})});
    CHECK(traced["s/a"]["median_per_iter_cuda_kernels"].number() == 3);
}

TEST_CASE_FIXTURE(analyst, "large integers stay exact") {
    auto const said =
        ask({"sheet",
             save("in",
                  {line{"a", {1}}.with(
                      "x",
                      "9007199254740993,18446744073709551615,18446744073709551614,9007199254740992",
                      "-9223372036854775808")})});
    CHECK(said["s/a"]["min_x"].text == "9007199254740992");
    CHECK(said["s/a"]["max_x"].text == "18446744073709551615");
    CHECK(said["s/a"]["first_x"].text == "-9223372036854775808");
}

TEST_CASE_FIXTURE(analyst,
                  "a failure has no statistics, and its retry replaces it in either order") {
    line const failed{.name = "a", .times = {1, 2}, .status = "error"};
    line const retried{.name = "a", .times = {5}, .began = 2000};
    auto const alone = ask({"sheet", save("in", {failed})});
    CHECK(alone["s/a"]["median_total_time_s"].is_null());
    CHECK(alone["s/a"]["first_total_time_s"].number() == 100);
    for (strings const& both : {strings{failed, retried}, strings{retried, failed}}) {
        CHECK(ask({"sheet", save("in", both)}).column("status") == strings{"ok"});
        CHECK(runsheet({"sheet", "in"}).out != containing("it broke"));
    }
    CHECK(
        ask({"sheet", save("in", {retried, line{.name = "a", .times = {6}, .began = 2000}})}).err ==
        containing("other numbers for s/a"));
}

TEST_CASE_FIXTURE(analyst, "filters and columns choose, and say so when they match nothing") {
    save("in",
         {line{.name = "a/n=8", .times = {1}, .axes = R"("n":8)"},
          line{.name = "a/n=80", .times = {2}, .axes = R"("n":80,"status":"odd")"},
          line{.name = "a/n=8", .times = {3}, .run = "later", .began = 2000, .axes = R"("n":8)"}});
    auto const times = [&](strings flags) {
        flags.insert(flags.begin(), {"sheet", "in"});
        return ask(flags).column("median_total_time_s");
    };
    CHECK(times({"-k", "n=8"}) == strings{"1", "2", "3"});
    CHECK(times({"-x", "n=8$"}) == strings{"2"});
    CHECK(times({"--where", "n=8", "--where", "run=r"}) == strings{"1"});
    CHECK(times({"--where", "n=8", "--where", "n=80"}).size() == 3);
    CHECK(times({"--latest"}) == strings{"2", "3"});
    CHECK(runsheet({"sheet", "in", "-k", "80", "--format", "csv", "--columns",
                    "*status,m??_total_time_s"})
              .out == "status,axis_status,min_total_time_s,max_total_time_s\nok,odd,2,2\n");
    CHECK(runsheet({"sheet", "in", "-k", "80", "--columns", "id"}).out == "id\ns/a/n=80\n\n");
    CHECK(refusal({"sheet", "in", "--columns", "idd"}) == containing("no column idd"));
    CHECK(refusal({"sheet", "in", "--where", "m=1"}) == containing("--where m=1"));
}

TEST_CASE_FIXTURE(analyst, "late columns are empty in earlier rows, also past what memory holds") {
    std::string const filler(100'000, 'x');
    strings lines{line{"first", {1}}.with("bytes_in", "1")};
    for (int i = 0; i < 100; ++i)
        lines.push_back(line{.name = std::to_string(i), .axes = R"("text":")" + filler + '"'});
    lines.push_back(line{"last", {1}}.with("bytes_out", "2"));
    auto const rows = lines_of(runsheet({"sheet", save("in", lines), "--format", "csv", "--columns",
                                         "id,max_bytes_in,max_bytes_out,text"})
                                   .out);
    REQUIRE(rows.size() == 103);
    CHECK(rows[1] == "s/first,1,,");
    CHECK((rows[101] == "s/99,,," + filler));
    CHECK(rows[102] == "s/last,,2,");
}

TEST_CASE_FIXTURE(analyst, "names stay text in every format") {
    save("in",
         {line{.name = "a",
               .times = {1},
               .axes =
                   R"j("=x":"=1+1","y":"a|*b*<i>[c](http://d)\n\u001b[2J, \"e\" snake_case")j"}});
    auto const in = [&](char const* format) {
        return runsheet({"sheet", "in", "--columns", "=x,y", "--format", format}).out;
    };
    CHECK(in("csv") ==
          "\"'=x\",y\n\"'=1+1\",\"a|*b*<i>[c](http://d)\n\x1b[2J, \"\"e\"\" snake_case\"\n");
    CHECK(in("markdown") ==
          containing(R"(| a\|\*b\*&lt;i&gt;\[c\](http\://d) ?\[2J, "e" snake_case |)"));
    CHECK(in("table") == containing("(http://d) ?[2J"));
}

TEST_CASE_FIXTURE(analyst, "--compat xla follows result_analyzer.py") {
    auto const said = ask({"sheet", "--compat", "xla", FILES "/xla.jsonl"});
    auto const& ant = said.rows[0];
    CHECK(strings(ant.keys.begin(), ant.keys.begin() + 5) ==
          strings{"timestamp", "suite_name", "model_name", "accelerator", "accelerator_model"});
    CHECK(ant["repeat"].text == "5");
    CHECK(ant["median_total_time"].number() == 0.6);
    CHECK(ant["max_total_time"].number() == 20);
    CHECK(ant["mean_total_time"].number() == near(0.55));
    CHECK(ant["std_total_time"].number() == near(std::sqrt(0.13 / 4)));
    CHECK(ant["median_total_cpu_time_s"].number() == 0.2);
    CHECK(ant["dynamo_compile_time"].number() == near(19.4));
    CHECK(ant["xla_compile_time"].number() == -1);
    CHECK(ant["median_trace_per_iter_time"].number() == -1);
    CHECK(said.rows[1]["xla_compile_time"].number() == near(29.8));
    CHECK(said.rows[2]["error_message"].text == "out of memory");
    CHECK(said.rows[2]["median_total_time"].is_null());

    auto const own = ask({"sheet", "--compat", "xla",
                          save("in", {line{.name = "a",
                                           .times = {1, 3},
                                           .axes = R"("dynamo":"inductor")",
                                           .iterations = 50}})});
    CHECK(own.rows.at(0)["mean_total_time"].number() == 2);
    CHECK(own.rows.at(0)["dynamo_compile_time"].number() == 97);
}

TEST_CASE_FIXTURE(analyst, "a retry replaces a failure, under any filter, and never a result") {
    line const failed{.name = "a", .began = 1, .status = "error"};
    line const retried{.name = "a", .times = {1}, .began = 2};
    for (strings const& lines : {strings{failed, retried}, {retried, failed}}) {
        CHECK(ask({"sheet", save("in", lines)}).column("status") == strings{"ok"});
        CHECK(refusal({"sheet", "in", "--where", "status=error"}) ==
              containing("no result matches"));
    }
    CHECK(ask({"sheet", save("in", {retried, line{.name = "a", .times = {2}, .began = 3}}),
               "--latest"})
              .rows.size() == 2);
}

TEST_CASE_FIXTURE(analyst, "a line that resume took again replaces the damaged one") {
    std::string const again =
        replaced(line{.name = "a", .times = {1}, .began = 5}, R"(,"runsheet_end")",
                 R"(,"replaces_damaged":true,"runsheet_end")");
    for (int const attempt : {4, 94}) {
        line const damaged{.name = "a", .times = {9}, .began = attempt};
        for (strings const& lines : {strings{damaged, again}, {again, damaged}})
            CHECK(ask({"sheet", save("in", lines)}).column("median_total_time_s") == strings{"1"});
    }
}

TEST_CASE_FIXTURE(analyst, "a retry replaces a failure that followed a damaged line") {
    std::string const failed =
        replaced(line{.name = "a", .began = 5, .status = "timeout"}, R"(,"runsheet_end")",
                 R"(,"replaces_damaged":true,"runsheet_end")");
    CHECK(ask({"sheet", save("in", {failed, line{.name = "a", .times = {1}, .began = 6}})})
              .column("status") == strings{"ok"});
}

TEST_CASE_FIXTURE(analyst, "linked folders are read, and a circle of them once") {
    save("elsewhere/results.jsonl", {line{"a", {1}}});
    save("output/results.jsonl", {line{"b", {1}}});
    std::filesystem::create_directory_symlink("../elsewhere", folder / "output/link");
    std::filesystem::create_directory_symlink("../output", folder / "elsewhere/back");
    CHECK(ask({"sheet", "output"}).column("id") == strings{"s/a", "s/b"});
}

TEST_CASE_FIXTURE(analyst,
                  "the short table has a column for a label only where rows differ in it") {
    auto const labelled = [](std::string const& name, std::string const& corpus) {
        line one{name, {1, 1}};
        one.context = R"("labels":{"branch":"main","corpus":")" + corpus + "\"}";
        return one;
    };
    line failed = labelled("c", "zipf");
    failed.status = "error";
    std::string const shown =
        runsheet({"sheet", save("in", {labelled("a", "zipf"), labelled("b", "flat"), failed})}).out;
    CHECK(shown == containing("corpus"));
    CHECK(shown != containing("branch"));
}

TEST_CASE_FIXTURE(analyst, "the short table shows what only a few samples have") {
    std::string const file =
        save("rare.jsonl", {line{"a", {1, 1, 1}}
                                .with("hot", "false,true,false", "null", "boolean", "gauge")
                                .with("retries", "0,0,7", "null", "integer", "gauge")});
    std::string const shown = runsheet({"sheet", file}).out;
    CHECK(shown == containing(" true in 1 of 3 "));
    CHECK(shown == containing(" 2.33 "));
}

TEST_CASE_FIXTURE(analyst,
                  "lost records leave the wall time whole, in a file that has no sources") {
    std::string const file =
        save("lost.jsonl", {line{"a", {2, 2, 2}}
                                .with("cut", "true,true,true", "null", "boolean", "gauge")
                                .declaring("marks_incomplete")
                                .with("loads", "0,0,0", "5")});
    std::string const shown = runsheet({"sheet", file}).out;
    CHECK(shown == containing(" 2.00 s "));
    CHECK(shown == containing(" loads "));
}
