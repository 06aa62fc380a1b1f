// A further importer, as docs/architecture.md describes: nanobench's JSON.
#include "importers/clashes.hpp"
#include "importers/each_benchmark.hpp"
#include "input/json_parser.hpp"
#include "model/result.hpp"

#include <iostream>

namespace runsheet::detail::analyzer {

/// False if `document` is not nanobench's.
inline bool import_nanobench(json_node const& document, receiver const& out) {
    if (!document["results"].is_array()) return false;
    std::string const run = "nanobench-" + document.digest().substr(0, 8);
    std::vector<result> all;
    each_benchmark(document["results"], out, [&](json_node row) {
        result imported{.run = run, .id = row["name"].text(), .digest = row.digest()};
        metric& time = imported.at(wall_key);
        time.unit = "s";
        row["measurements"].each_item(
            [&](json_node epoch) { time.add(real_cell(epoch["elapsed"].number())); });
        all.push_back(std::move(imported));
    });
    deliver_run(std::move(all), out);
    return true;
}

} // namespace runsheet::detail::analyzer

int main() {
    using namespace runsheet::detail;
    using namespace analyzer;
    auto const print = [](result const& measured) {
        std::cout << measured.id << " took " << time_of(measured).value() << " s\n";
    };
    json_parser parser;
    auto const document =
        parser.parse(R"({"results":[{"name":"make","measurements":[{"elapsed":2}]}]})");
    return import_nanobench(document.value(), {print, {}, {}}) ? 0 : 1;
}
