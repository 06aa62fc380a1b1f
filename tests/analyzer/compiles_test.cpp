#include "analyst.hpp"

using namespace test;

namespace {

std::string event(std::string const& table, std::string const& id, std::string const& members,
                  int attempt = 1) {
    return R"({"runsheet":1,"table":")" + table + R"(","run":"r)" + std::to_string(attempt) +
           R"(","experiment":"s/a","attempt":)" + std::to_string(attempt) + R"(,"compile_id":")" +
           id + "\"," + members + "}\n";
}

std::string forward(std::string const& id, std::string const& name, std::string const& more,
                    int attempt = 1) {
    return event("compiles", id,
                 R"("is_forward":true,"co_name":")" + name +
                     R"(","co_filename":"/x/m.py","co_firstlineno":3,)" + more,
                 attempt);
}

std::string graph_break(int line, std::string const& file = "/x/m.py") {
    return event("graph_breaks", "0/0",
                 R"("reason":"print","function":"f","file":")" + file + R"(","line":)" +
                     std::to_string(line));
}

strings rows_of(answer const& said, std::string const& topic, strings const& columns) {
    strings found;
    for (auto const& row : said.rows) {
        if (row["topic"].text != topic) continue;
        found.emplace_back();
        for (auto const& name : columns)
            (found.back() += found.back().empty() ? "" : " ") += row[name].text;
    }
    return found;
}

} // namespace

TEST_CASE_FIXTURE(analyst, "a frame has its backward compiles, and a guard its recompiles") {
    auto const recompile = [](std::string const& id, std::string const& why) {
        return forward(id, "f", R"("compile_time_s":1,"recompile_reason":")" + why + '"');
    };
    auto const said = ask(
        {"compiles",
         save(
             "in",
             {forward("0/0", "f", R"("compile_time_s":2)"),
              forward("1/0", "torch_dynamo_resume_in_f_at_9", R"("compile_time_s":16)"),
              recompile("0/1", "0/0: self.n == 0  # a comment"),
              recompile("0/2", R"(0/1: self.n == 1\n0/0: self.n == 0)"),
              event("compiles", "0/2", R"("is_forward":false,"compile_time_s":4)"),
              recompile("0/3", "0/2: tensor 'x' size mismatch at index 0. expected 3, actual 4"),
              recompile("0/4", "0/3: ___check_obj_id(fn, 140230123456)"),
              recompile("0/5", "0/4: ___check_obj_id(fn, 140230654321)"),
              event(
                  "compiles", "0/8",
                  R"("is_forward":true,"fail_type":"Unsupported","fail_reason":"the limit was reached")")})});
    CHECK(rows_of(said, "frame", {"what", "count", "time_s"}) ==
          strings{"f, after a break 1 16", "f 7 11"});
    CHECK(rows_of(said, "failed_guard", {"what", "count", "time_s"}) ==
          strings{"self.n 2 6", "___check_obj_id(fn) 2 2",
                  "tensor 'x' size mismatch at index 0 1 1"});
    CHECK(rows_of(said, "failure", {"what", "function", "time_s"}) ==
          strings{"the limit was reached f null"});
}

TEST_CASE_FIXTURE(analyst, "each phase has its own time, and they add up to the whole") {
    auto const said = ask(
        {"compiles",
         save(
             "in",
             {forward(
                 "0/0", "f",
                 R"("compile_time_s":256,"dynamo_time_s":255,"aot_autograd_time_s":249,"inductor_time_s":225,"code_gen_time_s":100,)"
                 R"("triton_time_s":90,"guard_build_time_s":2,"cpp_compile_time_s":161,"remote_aot_autograd_cache_errors":2,"remote_aot_autograd_cache_error_time_s":8,)"
                 R"("local_fx_graph_cache_hits":1,"cache_saved_time_s":30)")})});
    CHECK(rows_of(said, "phase", {"what", "time_s"}) ==
          strings{"the C++ compiler 161", "Inductor's passes 64",
                  "AOTAutograd, or another backend 16", "remote caches 8", "Dynamo's tracing 4",
                  "building guards 2", "other 1"});
    CHECK(rows_of(said, "cache", {"what", "count", "time_s", "note"}) ==
          strings{"local FX graph: hits 1 30 saved", "remote AOTAutograd: errors 2 8 cost"});
}

TEST_CASE_FIXTURE(analyst, "two inputs pair up although lines and folders have moved") {
    auto const compile = forward("0/0", "f", R"("compile_time_s":1)");
    auto const said = ask({"compiles", save("old", {compile, graph_break(5), graph_break(9)}),
                           save("new", {compile, graph_break(6, "/y/m.py")})});
    CHECK(rows_of(said, "graph_break", {"line", "old_count", "new_count"}) ==
          strings{"9 1 0", "6 1 1"});
    CHECK(said.err ==
          containing("with 1 graph break; before, 1 compile in 1.00 s, with 2 graph breaks"));
}

TEST_CASE_FIXTURE(analyst, "only the latest attempt is shown, even if it compiled nothing") {
    save("out/compiles.jsonl", {forward("0/0", "early", R"("compile_time_s":1)"),
                                forward("0/0", "late", R"("compile_time_s":1)", 2)});
    CHECK(rows_of(ask({"compiles", "out"}), "frame", {"what"}) == strings{"late"});
    CHECK(rows_of(ask({"compiles", "out", "--where", "run=r1"}), "frame", {"what"}) ==
          strings{"early"});
    line idle{.name = "a", .times = {1}, .run = "r3", .began = 3};
    save("out/results.jsonl", {idle.with("torch_compiles", "0")});
    CHECK(runsheet({"compiles", "out"})
              .out.starts_with("Nothing was compiled.\nEarlier results are left out. --where "
                               "run=NAME chooses one of r1, r2."));
    CHECK(refusal({"compiles", save("plain", {line{.name = "a", .times = {1}}})}) ==
          containing("no compiles"));
}

TEST_CASE_FIXTURE(analyst, "functions of one name are told apart by their files and lines") {
    auto const frame = [](int number, std::string const& file, int at, int seconds,
                          std::string const& reason = "") {
        return event("compiles", std::to_string(number) + (reason.empty() ? "/0" : "/1"),
                     R"("co_name":"forward","co_filename":")" + file + R"(","co_firstlineno":)" +
                         std::to_string(at) + R"(,"compile_time_s":)" + std::to_string(seconds) +
                         R"(,"recompile_reason":")" + reason + '"');
    };
    auto const changes = [&](std::string const& topic, strings const& before,
                             strings const& after) {
        return rows_of(ask({"compiles", save("old", before), save("new", after)}), topic,
                       {"file", "line", "old_time_s", "new_time_s"});
    };
    strings const two{frame(0, "a.py", 3, 20), frame(1, "a.py", 5, 2)};
    CHECK(changes("frame", two, {frame(0, "a.py", 5, 2)}) ==
          strings{"a.py 3 20 null", "a.py 5 2 2"});
    CHECK(changes("frame", two, {frame(0, "b.py", 5, 10), frame(1, "b.py", 7, 2)}) ==
          strings{"b.py 5 20 10", "b.py 7 2 2"});
    CHECK(changes("frame", {frame(0, "b.py", 3, 20)},
                  {frame(0, "a.py", 3, 1), frame(1, "b.py", 4, 20)}) ==
          strings{"a.py 3 null 1", "b.py 4 20 20"});
    CHECK(changes("failed_guard", {two[0], two[1], frame(0, "a.py", 3, 4, "0/0: t")},
                  {two[0], two[1], frame(1, "a.py", 5, 8, "1/0: t")}) ==
          strings{"a.py 5 null 8", "a.py 3 4 null"});
}

TEST_CASE_FIXTURE(analyst, "what a side did not record is null, and not zero") {
    auto const compile = forward("0/0", "f", R"("compile_time_s":1)");
    auto const cached = forward("0/0", "f", R"("local_aot_autograd_cache_misses":1)");
    auto const said =
        ask({"compiles", save("old", {compile}), save("new", {cached, graph_break(5)})});
    for (auto const* const topic : {"graph_break", "cache"})
        CHECK(rows_of(said, topic, {"old_count", "new_count"}) == strings{"null 1"});
    CHECK(said.err == containing("no full record"));

    line measured{.name = "a", .times = {1}, .run = "r1", .began = 1};
    measured.with("torch_compiles", "0", "1").with("torch_graph_breaks", "0", "0");
    CHECK(runsheet({"compiles", save("alone", {measured})}).out == containing("0 of 1"));
}

TEST_CASE_FIXTURE(analyst, "two tables of one run are one input") {
    auto const said = ask({"compiles", save("one", {forward("0/0", "f", R"("compile_time_s":1)")}),
                           save("other", {graph_break(5)})});
    CHECK(rows_of(said, "graph_break", {"count"}) == strings{"1"});
    CHECK(rows_of(said, "frame", {"count"}) == strings{"1"});
}

TEST_CASE_FIXTURE(analyst, "a table that is split over two inputs keeps each row once") {
    save("later", {forward("0/0", "f", R"("compile_time_s":2)"), graph_break(4), graph_break(5)});
    save("earlier", {graph_break(5), graph_break(6)});
    auto found = rows_of(ask({"compiles", "earlier", "later"}), "graph_break", {"line", "count"});
    std::ranges::sort(found);
    CHECK(found == strings{"4 1", "5 1", "6 1"});
}

TEST_CASE_FIXTURE(analyst, "two parts of one run are one input, and each is read once") {
    save("results", {line{.name = "a", .times = {1}, .run = "r1", .began = 1}
                         .with("torch_compiles", "0", "1")
                         .with("torch_graph_breaks", "0", "1")});
    save("compiles", {forward("0/0", "f", R"("compile_time_s":2)")});
    save("breaks", {graph_break(4)});
    auto const piped = shell(R"("$0" compiles results - <compiles)");
    CHECK(piped.out + piped.err == containing("1 compile in 2"));
    CHECK(rows_of(ask({"compiles", "results", "compiles", "--where", "host=box"}), "frame",
                  {"count"}) == strings{"1"});
    CHECK(rows_of(ask({"compiles", "results", "breaks"}), "graph_break", {"count"}) ==
          strings{"1"});
}
