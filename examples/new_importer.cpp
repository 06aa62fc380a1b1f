// A further importer, as docs/architecture.md describes: hyperfine's --export-json.
#include "input/json_parser.hpp"
#include "model/result.hpp"

#include <iostream>

namespace runsheet::detail::analyzer {

/// False if `document` is not hyperfine's.
inline bool import_hyperfine(json_node const& document, receiver const& out) {
    if (!document["results"].is_array()) return false;
    document["results"].each_item([&](json_node row) {
        result imported{.run = "hyperfine-" + document.digest().substr(0, 8),
                        .id = row["command"].text(),
                        .digest = row.digest()};
        metric& time = imported.at(wall_key);
        time.unit = "s";
        row["times"].each_item([&](json_node sample) { time.add(real_cell(sample.number())); });
        out.on_result(std::move(imported));
    });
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
    auto const document = parser.parse(R"({"results":[{"command":"make","times":[3,1,2]}]})");
    return import_hyperfine(document.value(), {print, {}, {}}) ? 0 : 1;
}
