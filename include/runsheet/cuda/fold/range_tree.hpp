#pragma once
#include <runsheet/metrics/gpu_details.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The GPU work that belongs to one range.
struct work_share {
    std::uint64_t nanoseconds = 0;
    std::uint64_t kernels = 0;

    void operator+=(work_share more) {
        nanoseconds += more.nanoseconds;
        kernels += more.kernels;
    }
    [[nodiscard]] std::chrono::nanoseconds time() const {
        return std::chrono::nanoseconds{static_cast<std::int64_t>(nanoseconds)};
    }
};

/// Ranges by their nesting, fed in the order of time. Node 0 stands for being outside them all.
/// Equal names must be one string, which outlives the tree.
class range_tree {
public:
    void start(std::uint32_t thread, std::uint32_t id, std::string const& name) {
        auto& open = open_[thread];
        open.push_back({id, child(open.empty() ? 0 : open.back().node, name)});
        ++nodes_[open.back().node].calls;
        threads_[id] = thread;
    }

    /// A range from nvtxRangeStart can end on another thread, and before those that began in it.
    void end(std::uint32_t id) {
        auto const started = threads_.extract(id);
        if (!started) return;
        auto& open = open_[started.mapped()];
        auto const found =
            std::find_if(open.rbegin(), open.rend(), [&](auto opened) { return opened.id == id; });
        for (auto at = open.erase(std::prev(found.base())); at != open.end(); ++at)
            at->node = child(at == open.begin() ? 0 : std::prev(at)->node, *nodes_[at->node].name);
    }

    void launch(std::uint32_t thread, work_share work) {
        auto const& open = open_[thread];
        nodes_[open.empty() ? 0 : open.back().node].own += work;
    }

    [[nodiscard]] work_share outside() const { return nodes_.front().own; }

    /// A range comes after the one around it.
    [[nodiscard]] std::vector<RangeEvent> rows() const {
        std::vector<work_share> inclusive(nodes_.size());
        for (std::size_t i = nodes_.size(); i-- > 1;) {
            inclusive[i] += nodes_[i].own;
            inclusive[nodes_[i].parent] += inclusive[i];
        }
        std::vector<RangeEvent> all;
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            node const& range = nodes_[i];
            all.push_back({*range.name,
                           range.parent == 0
                               ? *range.name
                               : concat({all[range.parent - 1].path, "/", *range.name}),
                           range.depth - 1, range.calls, inclusive[i].time(), range.own.time(),
                           inclusive[i].kernels, range.own.kernels});
        }
        return all;
    }

private:
    /// Ranges that are never closed would nest without end, so deeper ones count as this deep.
    static constexpr std::size_t deepest = 64;

    struct node {
        std::size_t parent = 0;
        std::size_t depth = 0;
        std::string const* name = nullptr;
        std::uint64_t calls = 0;
        work_share own{};
    };
    struct open_range {
        std::uint32_t id;
        std::size_t node;
    };

    std::size_t child(std::size_t parent, std::string const& name) {
        if (nodes_[parent].depth == deepest) parent = nodes_[parent].parent;
        auto const [found, added] = children_.emplace(std::pair{parent, &name}, nodes_.size());
        if (added) nodes_.push_back({parent, nodes_[parent].depth + 1, &name});
        return found->second;
    }

    std::vector<node> nodes_{1};
    std::map<std::pair<std::size_t, std::string const*>, std::size_t> children_;
    std::map<std::uint32_t, std::vector<open_range>> open_; ///< By thread.
    std::map<std::uint32_t, std::uint32_t> threads_;        ///< By the id of an open range.
};

} // namespace runsheet::detail
