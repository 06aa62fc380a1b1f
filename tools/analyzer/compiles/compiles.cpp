#include "compiles/compiles.hpp"

#include "diagnosis/show_compiles.hpp"

#include <runsheet/format/lists.hpp>

#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Such as two tables of one run, or the logs of two ranks.
bool are_parts_of_one(compile_rows const& one, compile_rows const& other) {
    auto const without_rank = [](std::string const& id) { return id.substr(0, id.find("/rank=")); };
    auto const others = other.latest();
    for (auto const& [id, record] : one.latest()) {
        for (auto const& [other_id, other_record] : others) {
            bool const is_other_rank = id != other_id && id != without_rank(id) &&
                                       other_id != without_rank(other_id) &&
                                       without_rank(id) == without_rank(other_id);
            bool const is_same_run = record->run == other_record->run &&
                                     (record->compiles.empty() || other_record->compiles.empty());
            if (!is_other_rank && !is_same_run) return false;
        }
    }
    return true;
}

compile_rows read_compiles(input const& from) {
    compile_rows rows{from.chosen};
    load_results(from, {[&](result const& measured) { rows.add(measured); }, [](std::size_t) {},
                        [&](event const& row, source const&) { rows.add(row); }});
    return rows;
}

void require_compiles(compile_rows const& rows, input const& from) {
    if (rows.latest().empty()) {
        throw std::invalid_argument{
            "there are no compiles in " + joined(from.paths) +
            (from.chosen.empty()
                 ? "; give the folder that runsheet-torch wrote, or a TORCH_TRACE log"
                 : " for" + from.chosen.described())};
    }
}

} // namespace

answer make_compiles(input const& from, bool for_people) {
    bool const has_two = from.paths.size() == 2;
    input const last = has_two ? input{{from.paths.back()}, from.chosen} : from;
    compile_rows rows = read_compiles(last);
    if (has_two) {
        input const first{{from.paths.front()}, from.chosen};
        compile_rows older = read_compiles(first);
        if (!rows.shares_an_attempt_with(older))
            require_compiles(older, first), require_compiles(rows, last);
        if (!are_parts_of_one(older, rows)) return show_compiles(&older, rows, for_people);
        rows.merge(std::move(older));
    }
    require_compiles(rows, from);
    return show_compiles(nullptr, rows, for_people);
}

} // namespace runsheet::detail::analyzer
