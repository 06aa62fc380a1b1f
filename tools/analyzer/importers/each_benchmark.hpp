#pragma once
// Reads a document's list of benchmarks, so that a bad one costs only itself.
#include "input/json_node.hpp"
#include "model/result.hpp"

#include <concepts>
#include <cstddef>
#include <string>

namespace runsheet::detail::analyzer {

/// Warns of each item for which `read` throws `bad_record`. A null item is one that was damaged,
/// and has had its warning.
template <std::invocable<json_node> Reader>
void each_benchmark(json_node const& list, receiver const& out, Reader&& read) {
    std::size_t position = 0;
    list.each_item([&](json_node item) {
        ++position;
        try {
            if (!item.is_null()) read(item);
        } catch (bad_record const& error) {
            out.warn("skipped benchmark " + std::to_string(position) + ": " + error.what());
        }
    });
}

} // namespace runsheet::detail::analyzer
