#pragma once
// What becomes of the results of one run that have the same id.
#include "model/result.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Delivers the results of one run. Those that share an id are marked as ambiguous, and numbered.
/// A `plain_id` stays only where no other result has it.
inline void deliver_run(std::vector<result> all, receiver const& out) {
    std::map<std::string, std::size_t> uses, plain_uses, seen;
    for (auto const& one : all) ++uses[one.id], ++plain_uses[one.id_to_pair()];
    for (auto& one : all) {
        if (plain_uses[one.id_to_pair()] > 1) one.plain_id.clear();
        one.ambiguous = one.ambiguous || uses[one.id] > 1;
        std::size_t const use = ++seen[one.id];
        if (one.ambiguous && use == 1) {
            out.warn("error: several benchmarks are named " + one.id +
                     ", so none of them can be compared; rename them");
        }
        if (use > 1) one.id += " #" + std::to_string(use);
        out.on_result(std::move(one));
    }
}

} // namespace runsheet::detail::analyzer
