#include "judge/pairing.hpp"

#include "judge/conditions.hpp"
#include "model/grouped.hpp"

#include <range/v3/view/addressof.hpp>

#include <algorithm>
#include <concepts>
#include <map>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Of the pairs that lack a side, those that `name_of` gives one name.
template <std::invocable<result const&> Namer>
auto unpaired_by_name(std::vector<result_pair>& pairs, Namer name_of) {
    std::map<std::string, std::pair<std::vector<result_pair*>, std::vector<result_pair*>>> ends;
    for (auto& pair : pairs) {
        if (pair.after == nullptr) ends[name_of(*pair.before)].first.push_back(&pair);
        if (pair.before == nullptr) ends[name_of(*pair.after)].second.push_back(&pair);
    }
    return ends;
}

void qualify_shared_ids(std::vector<result_pair>& pairs) {
    for (auto const& [id, sharing] : grouped(pairs | ranges::views::addressof, &result_pair::id)) {
        for (char const* const name : {"suite", "gpu", "host"}) {
            auto const text = [&](result_pair const* of) {
                return cell_text(property_of(of->newest(), name).value_or(cell{}));
            };
            if (std::ranges::count(sharing, text(sharing.front()), text) == std::ssize(sharing))
                continue;
            for (auto* const pair : sharing) pair->qualifier += " [" + text(pair) + ']';
        }
    }
}

} // namespace

std::vector<result_pair> pair_up(result_list const& before, result_list const& after) {
    std::vector<result_pair> pairs;
    for (auto const* const newer : after) pairs.push_back({nullptr, newer});
    for (auto const* const older : before) pairs.push_back({older, nullptr});
    auto const name_by = [](std::vector<char const*> const& names) {
        return [&names](result const& of) {
            bool const by_id = !names.empty() && names.front() == std::string_view{"id"};
            std::string name = by_id ? of.id : of.id_to_pair();
            name.resize(name.size() - of.device_id.size());
            for (char const* const c : names) name += json_of(property_of(of, c).value_or(cell{}));
            return name;
        };
    };
    for (std::vector<char const*> const& names : {std::vector{"id", "suite", "gpu", "host"},
                                                  {"id", "suite", "gpu"},
                                                  std::vector{"id", "gpu"},
                                                  std::vector{"id", "suite"},
                                                  {"id"},
                                                  {"suite"},
                                                  {}}) {
        for (auto const& [name, ends] : unpaired_by_name(pairs, name_by(names))) {
            if (ends.first.size() == 1 && ends.second.size() == 1)
                ends.second.front()->before = std::exchange(ends.first.front()->before, nullptr);
        }
        std::erase_if(pairs, [](auto const& pair) {
            return pair.before == nullptr && pair.after == nullptr;
        });
    }
    for (auto const& [id, ends] : unpaired_by_name(pairs, [](result const& of) { return of.id; })) {
        for (auto* const pair : ends.first) pair->is_ambiguous = !ends.second.empty();
        for (auto* const pair : ends.second) pair->is_ambiguous = !ends.first.empty();
    }
    std::erase_if(pairs,
                  [](auto const& pair) { return pair.is_ambiguous && pair.after == nullptr; });
    qualify_shared_ids(pairs);
    return pairs;
}

bool lacked_cuda(result const& of) {
    return std::ranges::count(of.warnings, warning_kind::no_cuda, &warning::kind) != 0;
}

std::optional<finding> verdict_without_numbers(result_pair const& pair,
                                               gate_options const& options) {
    auto const found = [&](verdict outcome, std::string note = {}) {
        return finding{.id = pair.id(),
                       .outcome = outcome,
                       .note = std::move(note),
                       .is_worrying = outcome == verdict::not_comparable};
    };
    if (pair.after == nullptr) return found(verdict::missing);
    result const& after = *pair.after;
    bool const failed_before = pair.before != nullptr && is_failure(pair.before->how);
    bool const ran_before = pair.before != nullptr && pair.before->how == status::ok;
    if (after.ambiguous || (pair.before != nullptr && pair.before->ambiguous))
        return found(verdict::not_comparable, "several benchmarks have this name");
    if (is_failure(after.how))
        return found(failed_before ? verdict::still_failing : verdict::newly_failing,
                     cause_of(after));
    if (pair.is_ambiguous) return found(verdict::not_comparable, "several results have this id");
    if (ran_before && after.how == status::ok && lacked_cuda(after) != lacked_cuda(*pair.before))
        return found(lacked_cuda(after) ? verdict::newly_failing : verdict::fixed,
                     "CUDA could not start on one side, so its GPU work failed");
    if (after.how == status::skipped)
        return found(ran_before ? verdict::missing : verdict::skipped, cause_of(after));
    if (!ran_before && lacked_cuda(after))
        return found(verdict::not_comparable, "CUDA could not start on the new side");
    if (!ran_before) return found(failed_before ? verdict::fixed : verdict::added);

    if (auto const change = change_in_work(pair.before->work, after.work); !change.empty())
        return found(verdict::not_comparable, change);
    auto const old_gpu = cell_text(value_in(pair.before->context, "gpu"));
    auto const new_gpu = cell_text(value_in(after.context, "gpu"));
    if (old_gpu == new_gpu || old_gpu.empty() || new_gpu.empty() || options.across_machines)
        return std::nullopt;
    return found(verdict::not_comparable,
                 "the GPUs differ; --across-machines compares them anyway");
}

} // namespace runsheet::detail::analyzer
