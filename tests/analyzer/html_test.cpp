#include "browser.hpp"

using namespace test;

TEST_CASE_FIXTURE(reader,
                  "the page draws every plot from the right numbers, and sorts and filters") {
    save("output/results.jsonl",
         {sized(2, 0.02, 1), sized(10, 0.003, 1), sized(2, 0.03, 2), sized(10, 0.003, 2),
          line{.name = "b", .run = "r2", .began = 2, .status = "crashed"}});
    REQUIRE(runsheet({"html", "output", "-o", "report.html"}).status == 0);
    auto const found = in_browser(R"(
        const ids = () => names().join();
        const found = {sections: texts('h2'), drawn: all('canvas').map(isDrawn), tiles: texts('#tiles b'), notes: texts('#results .remarks p'),
            scaling: points('scaling')[0].map(p => [p.x, Number(p.y.toPrecision(5))]), history: points('history')[0].map(p => Math.round(p.y)),
            change: Math.round(points('comparison')[0][0].x), samples: points('samples')[0].length, gpu: points('gpu')[1][0].x,
            time: texts('#results td:nth-child(2)')};
        const heading = all('#results th').find(each => each.textContent === 'time');
        heading.click();
        found.rising = ids();
        heading.click();
        found.falling = ids();
        found.filtered = ['N=10', 'failed', 'regression', 'n=1', '"n=1"'].map(filter);
        found.says = byId('no-match').hidden ? '' : byId('no-match').textContent;
        return found;)");
    CHECK(found["sections"].text ==
          R"(["Results","Old and new","Samples","Scaling","History","CPU and GPU","Runs"])");
    CHECK(found["drawn"].text == "[true,true,true,true,true]");
    CHECK(found["tiles"].text == R"(["3","1","2","1","1","0","1","2","1.225×"])");
    CHECK(found["notes"][0].text == "crashed: it broke");
    CHECK(found["time"].text == R"(["–","30 ms","3 ms"])");
    CHECK(found["scaling"].text == "[[2,0.03],[10,0.003]]");
    CHECK(found["history"].text == "[0,50]");
    CHECK(found["change"].text == "50");
    CHECK(found["samples"].text == "11");
    CHECK(found["gpu"].number() == near(0.0001));
    CHECK(found["rising"].text == "a/n=10,a/n=2,b");
    CHECK(found["falling"].text == "a/n=2,a/n=10,b");
    CHECK(found["filtered"].text == R"(["a/n=10","b","a/n=2","a/n=10",""])");
    CHECK(found["says"].text == containing("Nothing matches"));

    // The second address is what Back leads to.
    auto const linked = in_browser(R"(
        const view = () => [byId('filter').value, byId('key').value, names().join()];
        const found = [view()];
        filter('b');
        found.push(location.hash);
        history.replaceState(null, '', '#');
        dispatchEvent(new Event('hashchange'));
        return [...found, view()];)",
                                   "#filter=a/n&key=per_iter_cuda_time_s&sort-results=.time");
    CHECK(linked[0].text == R"(["a/n","per_iter_cuda_time_s","a/n=10,a/n=2"])");
    CHECK(linked[1].text == "#filter=b&key=per_iter_cuda_time_s&sort-results=.time");
    CHECK(linked[2].text == R"(["","per_iter_time_s","b,a/n=2,a/n=10"])");
}

TEST_CASE_FIXTURE(reader, "a row has its reasons, errors, output and earlier failures beside it") {
    std::string const long_error = std::string(500, 'x') + " the end";
    line compiled{"compiled", around(0.001)};
    compiled.with("graphs", "0,0", "3").with("lost", "null,2,null", "null", "real", "gauge");
    save("output/results.jsonl",
         {line{.name = "compiled", .began = 1, .status = "timeout"},
          replaced(compiled, R"("missing":{})", R"("missing":{"lost":"no driver"})"),
          replaced(line{.name = "broken", .status = "error"}, R"("it broke")",
                   '"' + long_error + R"(","output":"last words")"),
          replaced(line{"plain", around(0.001)}, R"("total_time_s":100)",
                   R"("total_time_s":0.003)")});
    REQUIRE(runsheet({"html", "output"}).status == 0);
    auto const found = in_browser(R"(
        const column = name => texts(`#results tr:not(.remarks) td:nth-child(${texts('#results th').indexOf(name) + 1})`);
        return {remarks: texts('#results .remarks'), lost: column('lost')[1], graphs: column('first_graphs')[1], compile: column('compile_time')};)");
    CHECK(found["remarks"][1].text == containing("null: no driver [lost]"));
    CHECK(found["remarks"][1].text == containing("earlier, in run r, timeout: it broke"));
    CHECK(found["remarks"][0].text == containing(long_error + "\n\nIt printed:\nlast words"));
    CHECK(found["lost"].text == "2 in 1");
    CHECK(found["graphs"].text == "3");
    CHECK(found["compile"].text == R"(["–","100 s","–"])");
}

TEST_CASE_FIXTURE(
    reader, "a regression comes first, every cut is said, and a phone shows names beside numbers") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        auto const add = [&](std::string const& name, numbers const& times) {
            lines.push_back(line{name, times, 'r' + std::to_string(run), run});
        };
        for (int i = 0; i < 120; ++i)
            add(std::string(40, 'n') + std::to_string(i) + std::string(40, 'm'),
                around(run == 1 ? 1 : 1.5, 0.5, 4));
        add("slower", around(run == 1 ? 1 : 1.1));
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const labels = chart('comparison').scales.y.ticks.map(tick => tick.label);
        const scroller = all('#results .scroll')[0];
        const [name, time] = all('#results td');
        const found = {first: labels[0], distinct: new Set(labels).size, cuts: texts('#comparison p').join(),
                       isBeside: time.getBoundingClientRect().right < innerWidth, fits: document.documentElement.scrollWidth <= innerWidth};
        scroller.scrollLeft = 1000;
        return {...found, isPinned: scroller.scrollLeft > 0 && name.getBoundingClientRect().left >= 0};)",
                                  "", "390");
    CHECK(found["first"].text == "slower");
    CHECK(found["distinct"].text == "40");
    CHECK(found["cuts"].text == containing("first 40 of 121 ratios"));
    CHECK(found["cuts"].text == containing("An arrow marks"));
    for (char const* const holds : {"isBeside", "fits", "isPinned"})
        CHECK_MESSAGE(found[holds].text == "true", holds);
}

TEST_CASE_FIXTURE(reader,
                  "history has gaps, machines, commits and steps, and every axis is drawn") {
    strings lines;
    for (int n = 0; n < 24; ++n) {
        line night{"a",
                   around((n < 12 ? 1 : 2) * (1 + n % 2)),
                   'r' + std::to_string(n),
                   n + 1,
                   n == 4 ? "crashed" : "ok",
                   "",
                   R"("host":"h)" + std::to_string(n % 2) + R"(","labels":{"commit":"c)" +
                       std::to_string(n) + "\"}"};
        lines.push_back(night.with("gain", n < 12 ? "-2" : "-1", "null", "real", "gauge"));
    }
    for (auto const& [name, axes] : {std::pair{"b/n=1/by=x", R"("n":1,"by":"x")"},
                                     {"b/n=2/by=x", R"("n":2,"by":"x")"},
                                     {"b/n=2/by=y", R"("n":2,"by":"y")"},
                                     {"c/by=x", R"("by":"x")"},
                                     {"c/by=y", R"("by":"y")"}})
        lines.push_back(line{name, around(1), "r23", 24, "ok", axes});
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const found = {lines: chart('history').data.datasets.map(line => line.label), gap: points('history')[0][2].y,
            marked: points('history').map(line => line.find(point => point.isMarked).x), tick: chart('history').scales.x.ticks[0].label[0],
            steps: texts('#history td:nth-child(6)'), titles: texts('#scaling h3'), sizes: points('scaling').map(line => line.length)};
        byId('key').value = 'gain';
        byId('key').dispatchEvent(new Event('change'));
        return {...found, gain: points('history')[0].pop().y};)");
    CHECK(found["lines"].text == R"(["h0","h1"])");
    CHECK(found["gap"].is_null());
    CHECK(found["marked"].text == "[12,13]");
    CHECK(found["tick"].text == "c0");
    CHECK(found["steps"].text == R"(["c12","c13"])");
    CHECK(found["gain"].text == "50");
    CHECK(found["titles"].text == R"(["b by n","c by by"])");
    CHECK(found["sizes"].text == "[2,1]");
}

TEST_CASE_FIXTURE(reader,
                  "kernels and functions are ranked totals, and old and new are flame graphs") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        lines.push_back(sized(2, 0.01 * run, run));
        auto const add = [&](std::string const& table, std::string const& keys) {
            lines.push_back(event_of("a/n=2", run, table, keys));
        };
        for (std::string const sample : {"0", "1"}) {
            add("kernels",
                R"("name":"add","total_time_s":0.0001,"iterations":5,"sample":)" + sample);
            add("kernels",
                R"("name":"gemm","total_time_s":0.0004,"iterations":5,"sample":)" + sample);
        }
        add("stacks", R"("path":"the body;steady","function":"steady","estimated_cycles":100)");
        add("stacks",
            R"("path":"the body;parse;malloc","function":"parse","library_call":"malloc","estimated_cycles":)" +
                std::to_string(run == 1 ? 100 : 300));
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const widths = name => all('.flames span').filter(frame => frame.textContent === name).map(frame => frame.offsetWidth);
        return {kernels: texts('#kernels td').slice(0, 3), functions: texts('#stacks td').slice(0, 4), sections: texts('h2').join(),
                note: texts('#comparison td')[6], grew: ['parse', 'steady'].map(name => Math.round(widths(name)[1] / widths(name)[0]))};)");
    CHECK(found["kernels"].text == R"(["gemm","80 µs","80.0%"])");
    CHECK(found["functions"].text == R"(["malloc","75.0%","75.0%","+100%"])");
    CHECK(found["grew"].text == "[3,1]");
    CHECK(found["note"].text == "parse +100% (in malloc)");
    CHECK(found["sections"].text != containing("stacks"));
}

TEST_CASE_FIXTURE(reader, "of many experiments, the one whose cost moved gets its flame graph") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        for (int n = 1; n <= 9; ++n) {
            lines.push_back(sized(n, 0.01, run));
            lines.push_back(
                event_of("a/n=" + std::to_string(n), run, "stacks",
                         R"("path":"the body","function":"the body","estimated_cycles":)" +
                             std::to_string(n == 9 ? 100 * run : 100)));
        }
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser("return {names: texts('#stacks h3')};");
    REQUIRE(found["names"].items.size() == 8);
    CHECK(found["names"][0].text.ends_with("n=9"));
    CHECK(found["names"][1].text.ends_with("n=1"));
}

TEST_CASE_FIXTURE(reader, "names stay text, and events open their artifacts") {
    std::string const markup = "<img src=x onerror=errors.push(1)><!--<script></script>";
    run({EVENTS_EXAMPLE}, folder.path());
    save("output/results.jsonl",
         {line{.name = markup, .times = around(1), .run = markup, .axes = '"' + markup + R"(":1)"}
              .with(markup, "1"),
          R"({"runsheet":1,"table":"odd","link":"javascript:errors.push`2`",)"
          R"("up":"artifacts/../results.jsonl","__proto__":"constructor"})"});
    REQUIRE(runsheet({"html", "output", "--title", markup}).status == 0);
    auto const found = in_browser(R"(
        all('td .link')[0].click();
        return {title: texts('h1')[0], id: texts('#results td')[0], images: all('img').length, links: all('td a').length,
                open: all('dialog')[0].open, text: texts('dialog pre')[0]};)");
    CHECK(found["title"].text == markup);
    CHECK(found["id"].text == markup);
    CHECK(found["images"].text == "0");
    CHECK(found["links"].text == "0");
    CHECK(found["open"].text == "true");
    CHECK(found["text"].text == "x = input()\nreturn x * 6\n");
    CHECK(refusal({"html", "output", "-o", "output/results.jsonl"}) == containing("would replace"));
}

TEST_CASE_FIXTURE(reader, "other tools' files, and events alone, make a page too") {
    REQUIRE(runsheet({"html", FILES}).status == 0);
    CHECK(in_browser("[...document.querySelectorAll('#results button')].pop().click();"
                     "return names().length")
              .text == "33");
    REQUIRE(runsheet({"html", FILES "/torch_trace.log"}).status == 0);
    CHECK(in_browser("return texts('h2')").text == R"(["Compile time","compiles"])");
}

TEST_CASE_FIXTURE(analyst, "events that each have a key of their own make a page of their size") {
    strings rows;
    for (int i = 0; i < 5000; ++i)
        rows.push_back(R"({"runsheet":1,"table":"t","key)" + std::to_string(i) + "\":1}\n");
    REQUIRE(runsheet({"html", save("t.jsonl", rows)}).status == 0);
    CHECK(std::filesystem::file_size(folder / "report.html") < 4'000'000);
    CHECK(read(folder / "report.html") == containing("key4999"));
}

TEST_CASE_FIXTURE(reader,
                  "the page has the diagnosis of the compiles, and the operators in order") {
    std::string const start = R"({"runsheet":1,"run":"r","experiment":"s/a","attempt":1,"table":)";
    line measured{.name = "a", .times = {1}, .run = "r", .began = 1};
    save(
        "output/results.jsonl",
        {measured.with("torch_compiles", "1").with("total_op_cpu_time_s", "3", "null", "real"),
         start +
             R"("compiles","compile_id":"0/0","co_name":"f","co_filename":"/x/m.py","co_firstlineno":3,"compile_time_s":2})"
             "\n",
         start +
             R"("graph_breaks","compile_id":"0/0","reason":"<b>print","function":"f","file":"/x/m.py","line":5})"
             "\n",
         start + R"("operators","name":"aten::add","self_time_s":1,"sample":0,"iterations":1})"
                 "\n",
         start + R"("operators","name":"aten::mm","self_time_s":2,"sample":0,"iterations":1})"
                 "\n"});
    REQUIRE(runsheet({"html", "output"}).status == 0);
    auto const found =
        in_browser("return [texts('#compiles td'), texts('#operators td:first-child')];");
    CHECK(found[0].text ==
          R"(["f","m.py:3 in f","1","2 s","<b>print","m.py:5 in f","1","other","2 s"])");
    CHECK(found[1].text == R"(["aten::mm","aten::add"])");
}

TEST_CASE_FIXTURE(reader, "an event's times and sizes are shown in their units") {
    save(
        "t.jsonl",
        {R"({"runsheet":1,"table":"t","wait_s":0.002,"sent_bytes":2048,"rows_per_s":1500,"n":7})"});
    REQUIRE(runsheet({"html", "t.jsonl"}).status == 0);
    CHECK(in_browser("return texts('#events-0 td')").text == R"(["2 ms","2 KiB","1500","7"])");
}

TEST_CASE_FIXTURE(reader, "a key that only a few samples have gets its column") {
    save("rare.jsonl", {line{"a", numbers(9, 1)}.with("retries", "0,0,0,0,0,0,0,0,7", "null",
                                                      "integer", "gauge")});
    REQUIRE(runsheet({"html", "rare.jsonl"}).status == 0);
    CHECK(in_browser("return texts('#results td')").text == containing("0, up to 7"));
}

TEST_CASE_FIXTURE(reader, "an artifact that the page does not hold is a link to its file") {
    std::string const link = "artifacts/" + std::string(32, 'a') + ".txt";
    save("output/" + link, {"not what its name says"});
    save("output/t.jsonl", {R"({"runsheet":1,"table":"t","text":")" + link + "\"}\n"});
    REQUIRE(runsheet({"html", "output"}).status == 0);
    CHECK(in_browser("return all('td a')[0].getAttribute('href')").text == "./output/" + link);
}

TEST_CASE_FIXTURE(reader, "the page does not say in which folders its input was") {
    save("private/old/results.jsonl", {sized(2, 1, 1), "cut sh\n"});
    save("private/new/results.jsonl", {sized(2, 1, 2)});
    save("private/new/notes.txt", {"of no format\n"});
    run({EVENTS_EXAMPLE}, folder / "private/new");
    std::string const older = folder / "private/old/results.jsonl", newer = folder / "private/new/";
    REQUIRE(runsheet({"html", newer, folder / "private/old"}).status == 0);
    CHECK(read(folder / "report.html") == containing("used: old/results.jsonl:2: skipped"));
    CHECK(read(folder / "report.html") != containing("private/"));
    REQUIRE(runsheet({"html", newer, "--against", older}).status == 0);
    CHECK(read(folder / "report.html") != containing("private/"));
    CHECK(in_browser("return texts('#comparison li')").text ==
          containing("used: results.jsonl:2: skipped"));
}

TEST_CASE_FIXTURE(reader, "a result has one time, and a figure of several runs says so") {
    // One round, whose stall is in its mean but not in its median, and a wait that is in neither.
    auto const stalled = [](int began) {
        line made{
            "stalled", {80e-6, 80e-6, 80e-6, 80e-6, 480e-6}, 'r' + std::to_string(began), began};
        made.per_round = 5;
        return made;
    };
    std::string const waited =
        replaced(line{"waited", around(0.004), "r3", 3}, R"("reference_time_s")",
                 R"("cpu_wait":0.25,"reference_time_s")");
    save("old", {stalled(1), line{"again", around(1), "r1", 1}});
    save("new", {line{"again", around(1), "r2", 2}, stalled(3), line{"again", around(3), "r3", 3},
                 waited});
    REQUIRE(runsheet({"html", "new", "--against", "old"}).status == 0);
    auto const found = in_browser(R"(
        const cell = (table, id, column) => all(`#${table} tr`).find(row => row.cells[0].title === 's/' + id).cells[column].textContent;
        const dots = points('samples').filter((line, at) => at % 2 === 0).at(-1).map(dot => dot.x);
        return {stalled: [cell('results', 'stalled', 1), cell('comparison', 'stalled', 4)], again: cell('comparison', 'again', 4),
                waited: cell('results', 'waited', 1), farthest: Math.max(...dots.map(Math.abs))};)");
    CHECK(found["stalled"].text == R"(["160 µs","160 µs"])");
    CHECK(found["again"].text.ends_with("of 2 runs"));
    CHECK(found["waited"].text == "3 ms");
    CHECK(found["farthest"].number() < 1);
}

TEST_CASE_FIXTURE(reader, "no two columns have one name, and none is as wide as a message") {
    std::string const message = "graph_breaks[" + std::string(700, 'x');
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        line made{"a",
                  around(0.001),
                  'r' + std::to_string(run),
                  run,
                  "ok",
                  "",
                  R"("labels":{"experiments":"mine"})"};
        made.with("compile_time_s", "7", "null", "real", "gauge")
            .with("status", "5", "null", "real", "gauge");
        for (char const* const end : {"a]", "b]"}) made.with(message + end, std::to_string(run));
        lines.push_back(made);
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const headings = texts('#results th');
        return {headings, isDistinct: all('table').every(table => new Set([...table.rows[0].cells].map(th => th.textContent)).size === table.rows[0].cells.length),
                own: texts('#results td')[headings.indexOf('compile_time_s')], widest: Math.max(...all('th').map(th => th.offsetWidth)),
                tallest: Math.max(...all('tr').map(row => row.offsetHeight))};)");
    CHECK(found["headings"].text ==
          containing(R"j("compile_time","compile_time_s","status (2)")j"));
    CHECK(found["isDistinct"].text == "true");
    CHECK(found["own"].text == "7");
    CHECK(found["widest"].number() < 800);
    CHECK(found["tallest"].number() < 100);
}

TEST_CASE_FIXTURE(reader,
                  "Python's calls are a flame graph of the first call and one of an iteration") {
    strings lines;
    std::string deep = "the body";
    for (int depth = 1; depth < 100; ++depth)
        deep += ";eval_frame.py:wrapper_" + std::to_string(depth);
    for (int run = 1; run <= 2; ++run) {
        lines.push_back(sized(2, 0.01, run));
        auto const add = [&](std::string const& phase, std::string const& callers,
                             std::string const& function, int calls) {
            lines.push_back(
                event_of("a/n=2", run, "stacks",
                         R"("phase":")" + phase + R"(","path":")" + callers + ';' + function +
                             R"(","function":")" + function +
                             R"(","instructions":null,"estimated_cycles":null,"calls":)" +
                             std::to_string(calls)));
        };
        add("first_call", deep, "scheduler.py:Scheduler.fuse_nodes", run == 1 ? 1000 : 3000);
        add("first_call", deep, "scheduler.py:Scheduler.fuse", 1000);
        add("first_call", deep + ";scheduler.py:Scheduler.fuse", "<built-in len>", 2);
        add("sample", "the body", "module.py:forward", 4);
        lines.push_back(event_of("a/n=2", run, "functions",
                                 R"("phase":"sample","name":"f","own_share":1,"own_calls":4)"));
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const frames = end => all('#first_call_stacks .flames span').filter(frame => frame.textContent.endsWith(end));
        const found = {sections: texts('h2').join(), hasCycles: texts('main')[0].includes('cycles'), iteration: texts('#stacks .flames p'),
            first: texts('#first_call_stacks .flames p'), top: texts('#first_call_stacks td').slice(0, 6), says: frames('fuse_nodes')[1].title,
            grew: ['fuse_nodes', 'fuse'].map(end => Math.round(frames(end)[1].offsetWidth / frames(end)[0].offsetWidth)),
            height: byId('first_call_stacks').offsetHeight, fits: document.documentElement.scrollWidth <= innerWidth};
        frames('.fuse')[0].click();
        found.widened = texts('#first_call_stacks .flames p')[1];
        all('#first_call_stacks .more')[0].click();
        frames('98 functions …')[0].click();
        return {...found, opened: frames('wrapper_50').length, isBounded: all('.calls').every(box => box.offsetHeight < 500)};)",
                                  "", "390");
    CHECK(found["sections"].text ==
          containing("Functions,First call,Samples,History,CPU and GPU,Runs"));
    CHECK(found["hasCycles"].text == "false");
    CHECK(found["iteration"].text == R"(["Old: 4 calls","New: 4 calls"])");
    CHECK(found["first"].text == R"(["Old: 2002 calls","New: 4002 calls"])");
    CHECK(found["top"].text ==
          R"(["scheduler.py:Scheduler.fuse_nodes","75.0%","75.0%","+99.9%","3000","1000"])");
    CHECK(found["says"].text.ends_with("fuse_nodes: 3000 calls, and 1000 on the other side"));
    CHECK(found["grew"].text == "[3,1]");
    CHECK(found["height"].number() < 1000);
    CHECK(found["fits"].text == "true");
    CHECK(found["widened"].text == "New: 1002 calls in scheduler.py:Scheduler.fuse");
    CHECK(found["opened"].text == "2");
    CHECK(found["isBounded"].text == "true");
}

TEST_CASE_FIXTURE(reader, "calls are not drawn against cycles") {
    std::string const stack = R"("path":"the body","function":"the body",)";
    save("r", {sized(2, 1, 1), event_of("a/n=2", 1, "stacks", stack + R"("estimated_cycles":900)"),
               sized(2, 1, 2), event_of("a/n=2", 2, "stacks", stack + R"("calls":3)")});
    REQUIRE(runsheet({"html", "r"}).status == 0);
    CHECK(in_browser("return texts('.flames p')").text == R"(["3 calls"])");
}
