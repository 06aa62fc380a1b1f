#include "trends/commit_order.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/git.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

namespace runsheet::detail::analyzer {
namespace {

/// Each of these names that the repository knows gets its place in the history, from 1.
void find_places(std::map<std::string, std::size_t, std::less<>>& places) {
    constexpr std::size_t shortest_hash = 7;
    constexpr std::string_view tag_mark = "tag: ";
    static std::string const log =
        ask_git("log --all --date-order --reverse --no-show-signature "
                "--decorate=short --decorate-refs=refs/tags '--format=%H %D'");
    std::string_view rest = log;
    for (std::size_t place = 1; !rest.empty(); ++place) {
        std::string_view line = take_until(rest, "\n");
        std::string_view const hash = take_until(line, " "), start = hash.substr(0, shortest_hash);
        for (auto at = places.lower_bound(start);
             at != places.end() && at->first.starts_with(start); ++at) {
            if (hash.starts_with(at->first)) at->second = place;
        }
        while (line.starts_with(tag_mark)) {
            if (auto const at = places.find(take_until(line, ", ").substr(tag_mark.size()));
                at != places.end())
                at->second = place;
        }
    }
}

} // namespace

std::vector<std::size_t> commit_order(std::vector<std::string> const& commits) {
    std::map<std::string, std::size_t, std::less<>> places;
    for (auto const& commit : commits) places[commit] = 0;
    if (places.size() > 1) find_places(places);
    std::vector<std::size_t> order(commits.size());
    std::iota(order.begin(), order.end(), 0);
    auto const place_of = [&](std::size_t position) { return places.at(commits[position]); };
    std::vector<std::size_t> known = order;
    std::erase_if(known, [&](std::size_t position) { return place_of(position) == 0; });
    std::ranges::sort(
        known, {}, [&](std::size_t position) { return std::pair{place_of(position), position}; });
    for (auto next = known.begin(); auto& position : order) {
        if (place_of(position) != 0) position = *next++;
    }
    return order;
}

} // namespace runsheet::detail::analyzer
