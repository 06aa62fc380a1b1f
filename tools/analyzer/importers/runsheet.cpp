#include "importers/runsheet.hpp"

#include "importers/upgrade.hpp"

#include <runsheet/results/read_line.hpp>

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// From the rates that `items_per_iteration` and `bytes_per_iteration` give.
void find_work(result& of) {
    metric const* const clock = clock_of(of);
    for (auto const& [name, unit] : {std::pair{"items_per_s", "items"}, {"bytes_per_s", "bytes"}}) {
        metric const* const rate = of.find(name);
        if (rate == nullptr || !is_rate_by_clock(of, *rate) || of.find(unit) != nullptr) continue;
        std::size_t at = 0;
        while (at < rate->numbers.size() && !(rate->number(at) && clock->number(at))) ++at;
        if (at == rate->numbers.size()) continue;
        of.work.push_back(
            {unit, {rate->numbers[at] * clock->numbers[at] / iterations_of(*clock, of)}});
    }
}

result read_stored(json_node const& line) {
    result parsed = read_result(line);
    std::erase_if(parsed.metrics,
                  [](metric const& key) { return key.numbers.empty() && !key.has_first_call; });
    parsed.positions = {};
    if (is_null(parsed.attempt)) parsed.digest = line.digest();
    upgrade(parsed, line);
    find_work(parsed);
    return parsed;
}

event read_event(json_node const& record) {
    event row{record["table"].text(), record.members()};
    if (row.table.empty()) throw bad_record{"table is empty"};
    std::erase_if(row.values, [](entry const& cell) {
        return cell.name == "runsheet" || cell.name == "table";
    });
    if (row.values.empty()) throw bad_record{"the event has no values"};
    return row;
}

} // namespace

bool import_runsheet(json_node const& record, receiver const& out) {
    auto const version = record["runsheet"];
    if (!number_of(version.value())) return false;
    if (version.number() > format_version) {
        throw refused_input{"it has format version " + cell_text(version.value()) +
                            ", and this runsheet reads only up to " + json_of(format_version) +
                            "; use a newer one"};
    }
    if (version.number() != format_version) throw bad_record{"there is no such format version"};
    record["table"].exists() ? out.on_event(read_event(record))
                             : out.on_result(read_stored(record));
    return true;
}

} // namespace runsheet::detail::analyzer
