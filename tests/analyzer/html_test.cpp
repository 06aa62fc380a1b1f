#include "analyst.hpp"

using namespace test;

namespace {

struct reader : analyst {
    /// Opens report.html, with the network off, and returns what the JavaScript `body` returns.
    [[nodiscard]] json in_browser(std::string const& body, std::string const& view = "",
                                  std::string const& width = "1280") const {
        std::string const listener =
            "<script>const errors = []; addEventListener('error', e => errors.push(e.message));"
            "addEventListener('securitypolicyviolation', e => errors.push(e.blockedURI));</script>";
        save("opened.html",
             {replaced(read(folder / "report.html"), "<title>runsheet</title>", listener),
              R"(<script>
            const all = selector => [...document.querySelectorAll(selector)];
            const texts = selector => all(selector).map(each => each.textContent);
            const points = id => Chart.getChart(document.querySelector(`#${id} canvas`)).data.datasets.map(each => each.data);
            const names = () => texts('#results tr:not(.remarks) td:first-child');
            const chart = id => Chart.getChart(document.querySelector(`#${id} canvas`));
            const filter = text => { byId('filter').value = text; byId('filter').dispatchEvent(new Event('input')); return names().join(); };
            const isDrawn = canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
            const found = (() => {)",
              body, R"(})();
            const bytes = new TextEncoder().encode(JSON.stringify({found, errors}));
            document.body.textContent = 'FOUND ' + bytes.join(' ') + ' END';
            </script>)"});
        // Chromium's sandbox does not start as root, in a chroot or in most containers.
        strings const command{CHROMIUM,
                              "--headless",
                              "--no-sandbox",
                              "--disable-gpu",
                              "--disable-quic",
                              "--no-first-run",
                              "--disable-background-networking",
                              "--disable-component-update",
                              "--disable-sync",
                              "--host-resolver-rules=MAP * ~NOTFOUND",
                              "--user-data-dir=" + folder / "profile",
                              "--window-size=" + width + ",2000",
                              "--dump-dom",
                              "file://" + folder / "opened.html" + view};
        auto const done = run(command);
        auto const start = done.out.rfind("<body>FOUND ");
        REQUIRE_MESSAGE(start != std::string::npos, done.err);
        std::istringstream bytes{done.out.substr(start + 12)};
        std::string text;
        for (int byte = 0; bytes >> byte;) text += static_cast<char>(byte);
        auto const result = json::parse(text);
        CHECK(result["errors"].text == "[]");
        return result["found"];
    }
};

line sized(int size, double time, int began) {
    line made{
        "a/n=" + std::to_string(size),  around(time), "r" + std::to_string(began), began, "ok",
        "\"n\":" + std::to_string(size)};
    return made.with("total_cuda_time_s", "0.0005,0.0005", "null", "real", "counter", "lower",
                     "traced");
}

} // namespace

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
    CHECK(found["time"].text == R"(["30 ms","3 ms","–"])");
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
    CHECK(linked[2].text == R"(["","per_iter_time_s","a/n=2,a/n=10,b"])");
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
        return {remarks: texts('#results .remarks'), lost: column('lost')[0], graphs: column('first_graphs')[0], compile: column('compile_time')};)");
    CHECK(found["remarks"][0].text == containing("null: no driver [lost]"));
    CHECK(found["remarks"][0].text == containing("earlier, in run r, timeout: it broke"));
    CHECK(found["remarks"][1].text == containing(long_error + "\n\nIt printed:\nlast words"));
    CHECK(found["lost"].text == "2 in 1");
    CHECK(found["graphs"].text == "3");
    CHECK(found["compile"].text == R"(["100 s","–","–"])");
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
            lines.push_back(R"({"runsheet":1,"table":")" + table + R"(","run":"r)" +
                            std::to_string(run) + R"(","experiment":"s/a/n=2","attempt":)" +
                            std::to_string(run) + ',' + keys + "}\n");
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
            lines.push_back(R"({"runsheet":1,"table":"stacks","run":"r)" + std::to_string(run) +
                            R"(","experiment":"s/a/n=)" + std::to_string(n) + R"(","attempt":)" +
                            std::to_string(run) +
                            R"(,"path":"the body","function":"the body","estimated_cycles":)" +
                            std::to_string(n == 9 ? 100 * run : 100) + "}\n");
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
        all('td a')[0].click();
        return {title: texts('h1')[0], id: texts('#results td')[0], images: all('img').length, links: all('td a').map(each => each.getAttribute('href')),
                open: all('dialog')[0].open, text: texts('dialog pre')[0]};)");
    CHECK(found["title"].text == markup);
    CHECK(found["id"].text == markup);
    CHECK(found["images"].text == "0");
    REQUIRE(found["links"].items.size() == 1);
    CHECK(read(folder / found["links"][0].text) == "x = input()\nreturn x * 6\n");
    CHECK(found["open"].text == "true");
    CHECK(found["text"].text == "x = input()\nreturn x * 6\n");
    CHECK(refusal({"html", "output", "-o", "output/results.jsonl"}) == containing("would replace"));
}

TEST_CASE_FIXTURE(reader, "other tools' files, and events alone, make a page too") {
    REQUIRE(runsheet({"html", FILES}).status == 0);
    CHECK(in_browser("return names().length").text == "11");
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
