#pragma once
// Runs in the order of their commits, which need not be the order in which they were measured.
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// The positions of these commits, reordered. Those that the repository of the working directory
/// knows, by a hash or a tag, trade places so that they follow its history. The others stay.
std::vector<std::size_t> commit_order(std::vector<std::string> const& commits);

/// `runs` are oldest first.
template <class Run, std::invocable<Run const&> CommitOf>
std::vector<Run> in_commit_order(std::vector<Run> runs, CommitOf const& commit_for) {
    std::vector<std::string> commits;
    commits.reserve(runs.size());
    for (auto const& run : runs) commits.push_back(commit_for(run));
    std::vector<Run> ordered;
    ordered.reserve(runs.size());
    for (auto const position : commit_order(commits)) ordered.push_back(std::move(runs[position]));
    return ordered;
}

} // namespace runsheet::detail::analyzer
