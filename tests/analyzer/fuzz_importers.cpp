// A libFuzzer target for scripts/fuzz: any bytes, through every importer, to rows and findings.
#include "judge/hearing.hpp"
#include "loading/source_reader.hpp"
#include "tables/sheet_row.hpp"

#include <cstdint>
#include <cstdlib>

namespace {

using namespace runsheet::detail::analyzer;
using namespace runsheet::detail;

/// All that is made of `bytes` when they arrive `step` at a time.
std::string read_in_steps(std::string_view bytes, std::size_t step) {
    std::string seen;
    receiver const out{[&](result const& each) {
                           seen += json_of(values_of(sheet_row(each)));
                           gate_options const options;
                           result before = each, after = each;
                           hearing heard{{}, {&before}, {&after}, options};
                           heard.decide_all(options.risk);
                           for (auto const& found : heard.findings) {
                               if (found.outcome == verdict::regression) std::abort();
                           }
                       },
                       [&](event const& each) { seen += json_of(values_of(each.values)); },
                       [&](std::string const& warning) { seen += warning; }};
    try {
        source_reader reader{"input", out};
        for (std::size_t at = 0; at < bytes.size(); at += step) reader.feed(bytes.substr(at, step));
        reader.finish();
    } catch (refused_input const& error) {
        seen += error.what();
    }
    return seen;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
    std::string_view const bytes{reinterpret_cast<char const*>(data), size};
    if (read_in_steps(bytes, size) != read_in_steps(bytes, 7)) std::abort();
    return 0;
}
