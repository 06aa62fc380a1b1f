#pragma once
// Opens a report in Chromium, and asks it questions in JavaScript.
#include "analyst.hpp"

namespace test {

struct reader : analyst {
    /// Opens report.html, with the network off, and returns what the JavaScript `body` returns.
    [[nodiscard]] json in_browser(std::string const& body, std::string const& view = "",
                                  std::string const& width = "1280") const {
        std::string const listener = R"(<script>
            const errors = [];
            const tell = found => top.document.body.prepend(
                'FOUND ' + new TextEncoder().encode(JSON.stringify({found, errors})).join(' ') + ' END');
            addEventListener('error', e => { errors.push(e.error?.stack ?? e.message); tell(null); });
            addEventListener('securitypolicyviolation', e => { errors.push(e.blockedURI); tell(null); });
            </script>)";
        std::string const page =
            replaced(read(folder / "report.html"), "<title>runsheet</title>", listener);
        // The question ends the page's own script, so that no event of the browser's comes between.
        std::size_t const end = page.rfind("</script>");
        save("opened.html", {page.substr(0, end), R"(
            const all = selector => [...document.querySelectorAll(selector)];
            const texts = selector => all(selector).map(each => each.textContent);
            const points = id => Chart.getChart(document.querySelector(`#${id} canvas`)).data.datasets.map(each => each.data);
            const names = () => texts('#results tr:not(.remarks) td:first-child .id');
            const chart = id => Chart.getChart(document.querySelector(`#${id} canvas`));
            const filter = text => { byId('filter').value = text; byId('filter').dispatchEvent(new Event('input')); return names().join(); };
            const isDrawn = canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
            tell((() => {)",
                             body, "})());", page.substr(end)});
        // A window cannot be as narrow as a phone, but a frame can.
        save("frame.html", {R"(<body><iframe height="800" width=")", width, R"(" src="opened.html)",
                            view, R"("></iframe>)"});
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
                              "--allow-file-access-from-files",
                              "--hide-scrollbars",
                              "--dump-dom",
                              "file://" + folder / "frame.html"};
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

inline line sized(int size, double time, int began) {
    line made{
        "a/n=" + std::to_string(size),  around(time), "r" + std::to_string(began), began, "ok",
        "\"n\":" + std::to_string(size)};
    return made.with("total_cuda_time_s", "0.0005,0.0005", "null", "real", "counter", "lower",
                     "traced");
}

/// A row of an event table, for the result that `line` gives for `name`, run `r<began>` and
/// `began`.
inline std::string event_of(std::string const& name, int began, std::string const& table,
                            std::string const& keys) {
    return R"({"runsheet":1,"table":")" + table + R"(","run":"r)" + std::to_string(began) +
           R"(","experiment":"s/)" + name + R"(","attempt":)" + std::to_string(began) + ',' + keys +
           "}\n";
}

} // namespace test
