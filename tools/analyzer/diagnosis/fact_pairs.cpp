#include "diagnosis/fact_pairs.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

namespace runsheet::detail::analyzer {
namespace {

using facts = std::vector<compile_fact>;

std::string file_name(compile_fact const& fact) {
    return std::filesystem::path{fact.file}.filename().string();
}

template <class T>
std::vector<T> only_in(std::set<T> const& one, std::set<T> const& other) {
    std::vector<T> rest;
    std::ranges::set_difference(one, other, std::back_inserter(rest));
    return rest;
}

/// Says where the places of the old side are on the new one.
class place_map {
public:
    /// A file's name, a function, and the frame or the reason of a break. Several may be alike.
    using site = std::tuple<std::string, std::string, std::string, bool>;
    using line = std::optional<double>;
    using place = std::pair<site, line>;

    place_map(facts const& older, facts const& newer) {
        auto const gone = only_in(files_of(older), files_of(newer));
        auto const added = only_in(files_of(newer), files_of(older));
        if (gone.size() == 1 && added.size() == 1) renamed_ = {gone.front(), added.front()};
        std::map<site, std::pair<std::set<line>, std::set<line>>> lines;
        for (auto const& fact : older) lines[site_of(fact)].first.insert(fact.line);
        for (auto const& fact : newer) lines[site_of(fact)].second.insert(fact.line);
        for (auto const& [where, sides] : lines) match(where, sides.first, sides.second);
    }

    [[nodiscard]] place of_new(compile_fact const& fact) const {
        return {site_of(fact), fact.line};
    }

    [[nodiscard]] place of_old(compile_fact const& fact) const {
        place const stated = of_new(fact);
        auto const found = moved_.find(stated);
        return found == moved_.end() ? stated : place{stated.first, found->second};
    }

private:
    static std::set<std::string> files_of(facts const& all) {
        std::set<std::string> names;
        for (auto const& fact : all) names.insert(file_name(fact));
        return names;
    }

    [[nodiscard]] site site_of(compile_fact const& fact) const {
        std::string const name = file_name(fact);
        bool const is_break = fact.topic == compile_topic::graph_break;
        return {name == renamed_.first ? renamed_.second : name, fact.function,
                is_break ? fact.what : fact.frame, is_break};
    }

    /// As many on both sides have only moved. Otherwise those on the same line are the same. Of
    /// the rest, breaks are alike enough to go in order, and frames stay apart.
    void match(site const& where, std::set<line> const& older, std::set<line> const& newer) {
        bool const is_as_many = older.size() == newer.size();
        if (!is_as_many && !std::get<bool>(where)) return;
        auto const from = only_in(older, is_as_many ? std::set<line>{} : newer);
        auto const to = only_in(newer, is_as_many ? std::set<line>{} : older);
        for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i)
            moved_[{where, from[i]}] = to[i];
    }

    std::pair<std::string, std::string> renamed_;
    std::map<place, line> moved_;
};

compile_fact as_absent_from(compile_record const& record, compile_fact fact) {
    bool const would_have_told =
        fact.topic == compile_topic::graph_break
            ? record.has_all_breaks()
            : record.has_all_compiles() && (fact.key.empty() || record.records(fact.key));
    fact.count = fact.count && would_have_told ? std::optional{0.0} : std::nullopt;
    fact.time.reset();
    return fact;
}

} // namespace

std::vector<fact_pair> pair_facts(compile_record const& before, compile_record const& after) {
    facts const older = diagnose(before);
    facts const newer = diagnose(after);
    place_map const places{older, newer};
    std::multimap<std::tuple<compile_topic, std::string, place_map::place>, compile_fact> waiting;
    for (auto const& fact : older)
        waiting.emplace(std::tuple{fact.topic, fact.what, places.of_old(fact)}, fact);
    std::vector<fact_pair> pairs;
    for (auto const& fact : newer) {
        auto const found = waiting.extract({fact.topic, fact.what, places.of_new(fact)});
        pairs.push_back({found ? found.mapped() : as_absent_from(before, fact), fact});
    }
    for (auto const& [key, fact] : waiting) pairs.push_back({fact, as_absent_from(after, fact)});
    return pairs;
}

} // namespace runsheet::detail::analyzer
