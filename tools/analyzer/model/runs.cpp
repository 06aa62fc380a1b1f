#include "model/runs.hpp"

#include <map>
#include <utility>

namespace runsheet::detail::analyzer {

std::string experiment_of(result const& of) {
    if (of.from == tool::runsheet) return of.id;
    return json_of(of.suite) + json_of(value_in(of.context, "gpu")) + of.id_to_pair();
}

std::vector<run_results> runs_of(result_list const& all) {
    std::vector<run_results> runs;
    std::map<std::string, std::size_t> places;
    for (auto const* const measured : all) {
        auto const [named, fresh] = places.emplace(measured->run, runs.size());
        if (fresh) runs.push_back({measured->run});
        runs[named->second].add(measured);
    }
    std::ranges::sort(runs, [&](run_results const& one, run_results const& other) {
        return one.first_place != other.first_place ? one.first_place < other.first_place
                                                    : places.at(one.name) < places.at(other.name);
    });
    return runs;
}

void name_machines(std::vector<result*> const& all) {
    auto const host_of = [](result const* of) { return cell_text(value_in(of->context, "host")); };
    std::map<std::string, std::string> last_hosts;
    std::map<std::pair<std::string, std::string>, int> stints;
    for (auto const* const measured : oldest_first({all.begin(), all.end()})) {
        std::string const experiment = experiment_of(*measured), host = host_of(measured);
        if (!host.empty() && std::exchange(last_hosts[experiment], host) != host)
            ++stints[{experiment, host}];
    }
    for (auto* const measured : all) {
        if (stints[{experiment_of(*measured), host_of(measured)}] > 1)
            measured->machine = host_of(measured);
    }
}

std::vector<run_results> batches_of(result_list const& all) {
    auto const runs = runs_of(all);
    auto const pause_before = [&](std::size_t run) {
        return runs[run].first_place.value_or(0) - runs[run - 1].last_place.value_or(0);
    };
    std::vector<std::size_t> starts{0};
    std::map<std::string, std::size_t> last_seen;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::size_t earliest = 0;
        for (auto const* const measured : runs[run].results) {
            auto const seen = last_seen.emplace(experiment_here(*measured), run).first;
            if (seen->second != run)
                earliest = std::max(earliest, std::exchange(seen->second, run) + 1);
        }
        if (earliest <= starts.back()) continue;
        starts.push_back(earliest);
        for (std::size_t start = earliest; start <= run; ++start) {
            if (pause_before(start) >= pause_before(starts.back())) starts.back() = start;
        }
    }
    std::vector<run_results> batches;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (std::ranges::binary_search(starts, run)) batches.push_back({runs[run].name});
        for (auto const* const measured : runs[run].results) batches.back().add(measured);
    }
    return batches;
}

result_list oldest_first(result_list const& all) {
    result_list ordered;
    for (auto const& run : runs_of(all))
        ordered.insert(ordered.end(), run.results.begin(), run.results.end());
    return ordered;
}

std::string share_of(result const& of) {
    return experiment_here(of) + json_of(of.run) + json_of(of.attempt) +
           json_of(value_in(of.context, "host"));
}

result_list latest_among(result_list ordered) {
    std::map<std::string, std::string> newest;
    std::map<std::string, result const*> last;
    for (auto const* const measured : ordered) {
        newest[experiment_here(*measured)] = measured->run;
        last[share_of(*measured)] = measured;
    }
    std::erase_if(ordered, [&](auto const* measured) {
        return newest.at(experiment_here(*measured)) != measured->run ||
               last.at(share_of(*measured)) != measured;
    });
    return ordered;
}

} // namespace runsheet::detail::analyzer
