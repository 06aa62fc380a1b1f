#include "analyst.hpp"

using namespace test;

namespace {

std::string const one = line{"café 😀", {1, 2, 3}};
std::string const two = line{"b", {4, 5, 6}};

std::string utf16(std::string const& text, std::string const& encoding) {
    scratch const folder;
    write(folder / "in", text);
    return run({"iconv", "-f", "UTF-8", "-t", encoding, folder / "in"}).out;
}

std::string pretty(std::string const& text, std::string const& indent) {
    return replaced(replaced(text, ",\"", ",\n" + indent + '"'), "{\"", "{\n" + indent + '"');
}

} // namespace

TEST_CASE_FIXTURE(analyst, "a file as people save it gives what a clean one gives") {
    for (std::string const& clean : {one + two, read(FILES "/xla.jsonl"),
                                     read(FILES "/google.json"), read(FILES "/nvbench.json")}) {
        auto const expected = ask({"sheet", save("clean", {clean})});
        REQUIRE(expected.rows.size() >= 2);
        CHECK(expected.err.empty());
        std::string const windows = replaced(clean, "\n", "\r\n");
        std::map<std::string, std::string> const forms{
            {"BOM", "\xEF\xBB\xBF" + clean},
            {"CRLF", windows},
            {"CR", replaced(clean, "\n", "\r")},
            {"UTF-16", utf16(windows, "UTF-16")},
            {"UTF-16LE with no mark", utf16(clean, "UTF-16LE")},
            {"UTF-16BE", utf16("\xEF\xBB\xBF" + clean, "UTF-16BE")},
            {"blank lines", "\n \n" + replaced(clean, "\n", "\n\n")},
            {"log lines",
             "Running ./bench\n[INFO] {not json\n{\"level\": \"info\"}\n" + clean + "done\n"},
            {"no line ends", replaced(clean, "\n", "")},
            {"twice", clean + '\n' + clean}};
        for (auto const& form : forms) {
            CAPTURE(form.first);
            CHECK(ask({"sheet", save("saved", {form.second})}).out == expected.out);
        }
    }
}

TEST_CASE_FIXTURE(analyst, "records may be pretty-printed, in an array, piped or in folders") {
    auto const expected = ask({"sheet", save("clean", {one, two})}).out;
    for (std::string const& form :
         {pretty(one + two, "  "), pretty(one + two, ""), '[' + one + ',' + two + ']',
          "[\n" + pretty(one + ',' + two, "\t") + ",\n]"}) {
        auto const said = ask({"sheet", save("saved", {form})});
        CHECK(said.out == expected);
        CHECK(said.err.empty());
    }
    CHECK(shell("cat clean | $0 sheet --format jsonl").out == expected);
    CHECK(shell("$0 sheet - --format jsonl <clean").out == expected);
    save("all/a/x.txt", {one});
    save("all/artifacts/y", {two});
    save("all/notes", {"hello"});
    save("all/.hidden/z", {line{"c", {1}}});
    auto const said = ask({"sheet", "all"});
    CHECK(said.out == expected);
    CHECK(said.err == containing("all/notes\n"));
}

TEST_CASE_FIXTURE(analyst, "a folder's empty JSON file is named, and its empty log is not") {
    save("all/results.jsonl", {one});
    write(folder / "all/events.jsonl", "");
    CHECK(ask({"sheet", "all"}).err.empty());
    write(folder / "all/crashed.json", "");
    CHECK(ask({"sheet", "all"}).err == containing("all/crashed.json\n"));
}

TEST_CASE_FIXTURE(analyst, "bare NaN and infinity are null") {
    auto const said =
        ask({"sheet",
             save("in", {line{"a NaN", {1}}.with("x", "NaN,1,Infinity,-Infinity,nan,-nan,inf,3,",
                                                 "NaN", "real", "gauge")})});
    auto const& row = said["s/a NaN"];
    CHECK(row["mean_x"].number() == 2);
    CHECK(row["first_x"].is_null());
    CHECK(row["missing"]["x"].text == "null in 6 of 8 samples");
}

TEST_CASE_FIXTURE(analyst, "a byte that is not UTF-8 is named with its file and line") {
    auto const said = ask({"sheet", save("in", {one, line{"caf\xE9", {1}}, two})});
    CHECK(said.column("id") == strings{"s/café 😀", "s/b"});
    CHECK(said.err == containing("in:2: skipped: "));
    CHECK(said.err == containing("not UTF-8"));
}

TEST_CASE_FIXTURE(analyst, "a line torn anywhere is named, and costs nothing else") {
    std::string const torn = line{"torn", {1, 2}};
    std::string text;
    strings expected;
    for (std::size_t size = 1; size + 2 < torn.size(); ++size) {
        for (std::string const end : {"\n", ""}) {
            std::string const name = std::to_string(expected.size());
            text += torn.substr(0, size) + end + std::string{line{name, {1}}};
            expected.push_back("s/" + name);
        }
    }
    auto const said = ask({"sheet", save("in", {text, torn.substr(0, 50)})});
    CHECK(said.status == 0);
    CHECK(said.column("id") == expected);
    CHECK(said.err == containing("in:1:"));
    CHECK(said.err == containing("more lines"));

    auto const bad =
        ask({"sheet", save("bad", {one, replaced(two, R"("status":"ok")", R"("status":7)"),
                                   std::string(30, '\0'), two})});
    CHECK(bad.rows.size() == 2);
    CHECK(bad.err == "runsheet: bad:2: skipped: status is not text\n");
}

TEST_CASE_FIXTURE(analyst, "a damaged document keeps its whole benchmarks") {
    std::string const whole = read(FILES "/google.json");
    auto const cut = ask({"sheet", save("cut", {whole.substr(0, whole.find("no device"))})});
    CHECK(cut.rows.size() == 2);
    CHECK(cut.err == containing("cut short"));
    auto const garbled = ask(
        {"sheet",
         save("garbled", {replaced(whole, "\"error_occurred\"", "printed!\n\"error_occurred\"")})});
    CHECK(garbled.column("status") == strings{"ok", "ok", "skipped"});
    CHECK(garbled.err == containing("damaged"));
    CHECK(ask({"sheet", save("chatty", {replaced(whole, "    },\n    {", "    }hello\n,\n    {")})})
              .rows.size() == 4);
}

TEST_CASE_FIXTURE(analyst, "what cannot be read is an error that says why") {
    CHECK(refusal({"sheet", "absent"}) == containing("absent: No such file"));
    CHECK(refusal({"sheet", save("empty", {"\n"})}) == containing("empty is empty"));
    CHECK(refusal({"sheet", save("table", {"a,b\n1,2\n"})}) == containing("known format"));
    CHECK(refusal({"sheet", save("good", {one}), save("other", {R"({"a":1})"})}) ==
          containing("other holds nothing"));
    CHECK(refusal({"sheet", save("packed", {"\x1F\x8B\x08"})}) == containing("cut short"));
    CHECK(refusal({"sheet", save("packed", {"\x1F\x8B not gzip"})}) == containing("damaged"));
    CHECK(refusal({"sheet", save("packed", {"\x28\xB5\x2F\xFD"})}) == containing("compressed"));
    save("notes/a", {"hello"});
    CHECK(refusal({"sheet", "notes"}) == containing("known format"));
    CHECK(refusal({"sheet", FILES "/torch_trace.log"}) == containing("events compiles"));

    save("newer/a", {one});
    save("newer/b", {replaced(two, R"("runsheet":1)", R"("runsheet":2)")});
    CHECK(refusal({"sheet", "newer"}) == containing("newer/b:1:"));
    CHECK(refusal({"sheet", save("g", {replaced(read(FILES "/google.json"), "version\": 1",
                                                "version\": 2")})}) ==
          containing("json_schema_version 2"));
    CHECK(refusal({"sheet", save("n", {replaced(read(FILES "/nvbench.json"), "major\": 1",
                                                "major\": 2")})}) ==
          containing("version 2 of nvbench"));
}

TEST_CASE_FIXTURE(analyst, "input past a limit is refused, even if it never ends") {
    CHECK(refusal({"sheet", "/dev/zero"}) == containing("/dev/zero:1:"));
    std::string deep;
    std::string wide;
    for (int i = 0; i < 6000; ++i) {
        deep += "{\"a\":";
        wide += '"' + std::to_string(i) + "\":1,";
    }
    for (std::string const& text :
         {deep, deep + '1' + std::string(6000, '}'), std::string(6000, '[')})
        CHECK(refusal({"sheet", save("deep", {one, text})}) == containing("deep:2:"));
    CHECK(refusal({"sheet", save("wide", {line{.name = "a", .axes = wide + "\"z\":1"}})}) ==
          containing("5,000 keys"));
}

TEST_CASE_FIXTURE(analyst, "a long load shows progress, and a failed write is an error") {
    save("a", {one});
    save("b", {two});
    CHECK(shell("(cat a; sleep 4; cat b) | $0 sheet").err == containing("runsheet: read "));
    auto const full = shell("$0 sheet a >/dev/full");
    CHECK(full.status == 2);
    CHECK(full.err == containing("No space left"));
}

TEST_CASE_FIXTURE(analyst, "mistakes on the command line are named") {
    save("a", {one});
    CHECK(refusal({}) == containing("give a command"));
    CHECK(refusal({"shet", "a"}) == containing("\"shet\""));
    CHECK(refusal({"sheet", "a", "--colums", "id"}) == containing("--columns"));
    CHECK(refusal({"sheet", "a", "--format", "xml"}) ==
          containing("table, csv, jsonl or markdown"));
    CHECK(refusal({"sheet", "a", "--filter", "("}) == containing("regular expression"));
    CHECK(refusal({"compare", "a", "a", "--min-change", "-1"}) == containing("from 0 to 1000"));
    CHECK(refusal({"compare", "a", "a", "a"}) == containing("unexpected argument"));
}

TEST_CASE_FIXTURE(analyst, "the fuzzer's seeds and findings harm no command") {
    int count = 0;
    for (auto const& each : std::filesystem::directory_iterator{FILES "/../fuzz_corpus"}) {
        ++count;
        for (strings command : {strings{"sheet"},
                                {"sheet", "--compat", "xla"},
                                {"compare", each.path()},
                                {"sql", "select * from samples"}}) {
            command.push_back(each.path());
            auto const done = runsheet(command);
            CHECK_MESSAGE((done.status == 0 || done.status == 2 || done.status == 3), each.path(),
                          done.err);
            CHECK(done.err != containing("basic_string"));
        }
    }
    CHECK(count > 0);
}

TEST_CASE_FIXTURE(analyst, "brackets around a path or a pattern are part of it") {
    for (char const* const name : {"[a,b]", "[[aa]]"})
        CHECK(ask({"sheet", save(name, {line{"b", {1}}}), "-k", "[ab]"}).column("id") ==
              strings{"s/b"});
}

TEST_CASE_FIXTURE(analyst, "a result that is too long costs only itself") {
    std::string const huge = replaced(one, "box", std::string(65 << 20, 'x'));
    auto const said = ask({"sheet", save("in", {one, huge, two})});
    CHECK(said.rows.size() == 2);
    CHECK(said.err == containing("in:2:"));
}

TEST_CASE_FIXTURE(analyst, "two good attempts in one run both stand, in either order") {
    line const earlier{.name = "a", .times = {1}, .began = 1};
    line const later{.name = "a", .times = {2}, .began = 2};
    CHECK(ask({"sheet", save("in", {earlier, later})}).rows.size() == 2);
    CHECK(ask({"sheet", save("in", {later, earlier})}).rows.size() == 2);
}
