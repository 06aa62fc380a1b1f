// What a reader of the report sees first, can tell apart, can find, and can link to.
#include "browser.hpp"

using namespace test;

namespace {

constexpr int day = 86400;

/// Two runs of `count` lines in one history plot, with long names.
strings many_lines(int count) {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        for (int n = 0; n < count; ++n) {
            std::string const map = "a_hash_map_with_open_addressing_" + std::to_string(n);
            line made{"lookup/map=" + map,     around(run), 'r' + std::to_string(run), run, "ok",
                      R"("map":")" + map + '"'};
            lines.push_back(made.with("allocations_in_the_arena", std::to_string(run)));
        }
    }
    return lines;
}

std::string kernel_of(std::string const& name, int began, std::string const& kernel, double time) {
    return event_of(name, began, "kernels",
                    R"("name":")" + kernel + R"(","iterations":5,"sample":0,"total_time_s":)" +
                        std::to_string(time));
}

} // namespace

TEST_CASE_FIXTURE(reader, "a result of an older run comes last, with its age and its machine") {
    line retired = sized(1, 1, 1);
    retired.context = R"("host":"attic")";
    // Another program of the last night is as current as the last one.
    save("r", {retired, sized(2, 2, 1), line{"b", around(1), "early", 9 * day - 3600},
               sized(2, 2, 9 * day)});
    REQUIRE(runsheet({"html", "r"}).status == 0);
    auto const found = in_browser(R"(
        return {names: names().join(), origins: texts('#results td small'), heading: texts('#subtitle')[0], tiles: texts('#tiles div'),
                labels: chart('samples').scales.y.ticks.map(tick => tick.label), hollow: points('scaling')[0].map(point => point.isOld)};)");
    CHECK(found["names"].text == "b,a/n=2,a/n=1");
    CHECK(found["origins"].text == R"(["","","9 days older, on attic, in run r1"])");
    CHECK(found["heading"].text == containing("· box"));
    CHECK(found["tiles"].text == containing("1only in older runs"));
    CHECK(found["labels"].text == containing("a/n=1 · 1 s, 9 days older, on attic"));
    CHECK(found["hollow"].text == "[true,false]");

    line elsewhere{"b", around(1), "other", 2};
    elsewhere.context = retired.context;
    REQUIRE(runsheet({"html", save("r", {sized(2, 2, 1), elsewhere})}).status == 0);
    CHECK(in_browser("return texts('#results td small')").text == R"(["on box","on attic"])");
}

TEST_CASE_FIXTURE(reader, "failures come first, and the filter finds what the page shows") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        std::string const name = 'r' + std::to_string(run);
        for (int n = 0; n < 40; ++n) lines.push_back(sized(n, 1, run));
        lines.push_back(
            replaced(line{"mended", around(1), name, run, run == 1 ? "error" : "ok"},
                     run == 1 ? "it broke" : R"("missing":{})",
                     run == 1 ? "disk full" : R"("missing":{"total_time_s":"no driver"})"));
        lines.push_back(line{"worn", around(1), name, run, run == 1 ? "ok" : "crashed"});
    }
    for (int k = 1; k <= 12; ++k)
        lines.push_back(
            kernel_of("a/n=35", 2, k == 1 ? "tiny_softmax" : "gemm" + std::to_string(k), k));
    lines.push_back(event_of("a/n=36", 2, "stacks",
                             R"("path":"the body;parse;free","function":"free","calls":1)"));
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        const found = {first: [names()[0], texts('#comparison .id')[0]], rows: ['no driver', 'disk full', 'parse', 'softmax'].map(filter),
                       kernels: texts('#kernels td:first-child')};
        filter('n=35');
        found.all = all('#kernels tbody tr').length;
        filter('optimized');
        return {...found, sections: texts('h2')};)");
    CHECK(found["first"].text == R"(["worn","worn"])");
    CHECK(found["rows"].text == R"(["mended","mended","a/n=36","a/n=35"])");
    CHECK(found["kernels"].text == R"(["tiny_softmax"])");
    CHECK(found["all"].text == "10");
    CHECK(found["sections"].text == R"(["Runs"])");
}

TEST_CASE_FIXTURE(reader, "on a phone each line has its own mark, and each ratio its name") {
    REQUIRE(runsheet({"html", save("r", many_lines(16))}).status == 0);
    auto const found = in_browser(R"(
        const entries = all('#history .legend button').filter(entry => entry.offsetWidth > 0 && entry.getBoundingClientRect().right <= innerWidth);
        const markOf = entry => getComputedStyle(entry.firstChild).color + getComputedStyle(entry.firstChild, '::after').clipPath;
        const ratios = chart('comparison'), labels = ratios.scales.y.ticks.map(tick => tick.label);
        ratios.ctx.font = Chart.helpers.toFont(Chart.defaults.font).string;
        return {width: innerWidth, names: new Set(entries.map(entry => entry.textContent)).size, marks: new Set(entries.map(markOf)).size,
                drawn: new Set(chart('history').data.datasets.map(line => line.borderColor + line.pointStyle[0])).size, labels, distinct: new Set(labels).size,
                fit: labels.every(label => ratios.ctx.measureText(label).width < ratios.chartArea.width)};)",
                                  "", "390");
    CHECK(found["width"].text == "390");
    for (char const* const counted : {"names", "marks", "drawn"})
        CHECK_MESSAGE(found[counted].text == "16", counted);
    CHECK(found["distinct"].text == "32");
    CHECK(found["labels"].text == containing("addressing_15\""));
    CHECK(found["labels"].text == containing("ressing_15 · allocations"));
    CHECK(found["fit"].text == "true");
}

TEST_CASE_FIXTURE(reader,
                  "of too many experiments, those that changed and the costliest are shown") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        auto const add = [&](std::string const& name, double time, std::string const& axes = "") {
            line made = sized(0, time, run);
            made.name = name;
            made.axes = axes;
            lines.insert(lines.end(), {made, kernel_of(name, run, "k", time)});
        };
        for (int n = 0; n < 42; ++n) add("cheap" + std::to_string(n), 1);
        for (int n = 0; n < 18; ++n)
            add("wide/n=" + std::to_string(n),
                n == 16   ? 50
                : n == 17 ? run
                          : 1,
                R"("n":)" + std::to_string(n));
        add("costly", 100);
        add("slower", run == 1 ? 0.1 : 0.3);
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    auto const found = in_browser(R"(
        return {kernels: texts('#kernels h3').slice(0, 4), history: texts('#history h3').slice(0, 3), lines: texts('#history .legend button'),
                samples: chart('samples').scales.y.ticks.map(tick => tick.label), says: texts('#kernels > p')[0]};)");
    CHECK(found["kernels"].text == R"(["slower","wide/n=17","costly","wide/n=16"])");
    CHECK(found["history"].text == R"j(["slower","wide (16 of 18 lines)","costly"])j");
    CHECK(found["lines"].text == containing(R"("n=16","n=17")"));
    CHECK(found["samples"].text == containing(R"("costly · 100 s","slower · 300 ms")"));
    CHECK(found["says"].text == containing("8 of 62 experiments"));
}

TEST_CASE_FIXTURE(reader, "the costliest experiment is shown however many others changed") {
    strings lines;
    for (int run = 1; run <= 2; ++run) {
        for (int n = 0; n < 12; ++n) {
            double const time = n == 11 ? 100 : run;
            lines.insert(lines.end(), {sized(n, time, run),
                                       kernel_of("a/n=" + std::to_string(n), run, "k", time)});
        }
    }
    REQUIRE(runsheet({"html", save("r", lines)}).status == 0);
    CHECK(in_browser("return texts('#kernels h3')").text == containing("n=11"));
}

TEST_CASE_FIXTURE(reader, "a warning of several rows is said once, and those rows are marked") {
    auto const warned = [](std::string const& name, std::string const& warnings) {
        return replaced(line{name, around(1)}, R"("missing":{})",
                        R"("missing":{},"warnings":[)" + warnings + ']');
    };
    save("r",
         {warned("a", R"("<b>busy")"), warned("b", ""), warned("c", R"("<b>busy","its own")")});
    REQUIRE(runsheet({"html", "r"}).status == 0);
    auto const found = in_browser(R"(
        return {marks: all('#results tbody tr:not(.remarks)').map(row => row.querySelector('.mark')?.textContent ?? ''),
                below: texts('#results .remarks'), footnotes: texts('#results .footnotes p')};)");
    CHECK(found["marks"].text == R"(["1","","1"])");
    CHECK(found["below"].text == R"(["warning: its own"])");
    CHECK(found["footnotes"].text == R"(["1warning: <b>busy"])");
}

TEST_CASE_FIXTURE(reader, "a link keeps hidden lines and the section, and the focus follows it") {
    REQUIRE(runsheet({"html", save("r", many_lines(16))}).status == 0);
    auto const chosen = in_browser(R"(
        const link = name => all('#links a').find(each => each.textContent === name);
        link('Samples').click();
        const found = {focus: document.activeElement.id};
        narrowScreen.dispatchEvent(new Event('change'));
        found.focusOnceTurned = document.activeElement.id;
        for (const at of [1, 2, 9, 2]) all('#history .legend button')[at].click();
        found.isHidden = !chart('history').isDatasetVisible(1);
        found.link = link('Results').hash;
        scrollBy(0, byId('history').getBoundingClientRect().top);
        dispatchEvent(new Event('scroll'));
        return {...found, address: location.hash};)");
    CHECK(chosen["focus"].text == "samples");
    CHECK(chosen["focusOnceTurned"].text == "samples");
    CHECK(chosen["isHidden"].text == "true");
    CHECK(chosen["link"].text == containing("hide="));
    auto const followed = in_browser(R"(
        const lines = chart('history');
        return {hidden: [...lines.data.datasets.keys()].filter(at => !lines.isDatasetVisible(at)), focus: document.activeElement.id,
                below: byId('history').getBoundingClientRect().top - all('nav')[0].getBoundingClientRect().bottom};)",
                                     chosen["address"].text);
    CHECK(followed["hidden"].text == "[1,9]");
    CHECK(followed["focus"].text == "history");
    CHECK(std::abs(followed["below"].number()) < 2);
}

TEST_CASE_FIXTURE(reader, "a kernel's long name takes a few lines, until it is clicked") {
    save("r", {sized(2, 1, 1), kernel_of("a/n=2", 1, std::string(900, 'k'), 1)});
    REQUIRE(runsheet({"html", "r"}).status == 0);
    auto const found = in_browser(R"(
        const [name, time] = all('#kernels td');
        const found = {cut: name.offsetHeight, isBeside: time.getBoundingClientRect().right < innerWidth};
        name.querySelector('span').click();
        return {...found, open: name.offsetHeight};)",
                                  "", "390");
    CHECK(found["cut"].number() < 100);
    CHECK(found["isBeside"].text == "true");
    CHECK(found["open"].number() > 300);
}
