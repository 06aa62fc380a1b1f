#include "judge/keys.hpp"

#include "loading/labelled_keys.hpp"
#include "model/figure.hpp"
#include "model/names.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/algorithm/stable_partition.hpp>
#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

namespace runsheet::detail::analyzer {
namespace {

/// What a schema declares, but for what the machine or a tracer decides. The longest of some times
/// is the machine's, and a probe's further times only divide up its first.
bool is_judged_unasked(result const& of, metric const& key) {
    if (key.is_count()) return true;
    if (has(key.traits, trait::always_compared)) return key.is_number() && key.total.empty();
    bool const is_amount =
        key.combines_as == kind::counter || key.combines_as == kind::peak || key.is_percentile;
    if (!is_amount || !key.is_number() || of.from != tool::runsheet ||
        key.from == origin::harness || key.is_in(pass::gpu_counters) ||
        has(key.traits, trait::depends_on_machine) || has(key.traits, trait::device_time) ||
        has(key.traits, trait::sums_kernels) || tells_conditions(key.traits))
        return false;
    return key.unit != "s" || (key.combines_as != kind::peak && key.from != origin::probe_detail &&
                               (key.is_untraced() || key.is_in(pass::reported)));
}

bool has_steady_samples(metric const& key) {
    auto const samples = key.known();
    return has(key.traits, trait::repeats_exactly) ||
           (samples.size() > 1 && std::ranges::min(samples) == std::ranges::max(samples) &&
            std::fmod(samples.front(), key.iterations.value_or(1)) == 0);
}

/// A cost such as compiling is in the first call, whether or not it comes again.
bool shows_in_first_call(metric const& before, metric const& after, bool is_asked_for) {
    if (after.combines_as != kind::counter || !number_of(before.first)) return false;
    auto const says_nothing = [](metric const& key) {
        return summary_of(key).max.value_or(0) == 0;
    };
    if (after.is_counted_apart()) return true;
    if (is_asked_for && (says_nothing(before) || says_nothing(after))) return true;
    return after.is_count() && !has(after.traits, trait::first_call_varies) &&
           !has(after.traits, trait::repeats_closely) && has_steady_samples(before) &&
           has_steady_samples(after);
}

/// Gathers the figures, each once.
class figure_list {
public:
    std::vector<wanted_figure> all;

    figure_list(result_list before, result_list after, gate_options const& options)
        : before_{std::move(before)}, after_{std::move(after)}, both_{before_}, options_{&options} {
        both_.insert(both_.end(), after_.begin(), after_.end());
    }

    /// Each result's clock, and then the devices' times.
    void add_times() {
        for (auto const* const measured : both_) add({measured->time_key});
        // A GPU has one time: its busy time, or the sum where a side has only that.
        auto const has_busy_time = [](result const* run) {
            return has_numbers(*run, gpu_busy_key);
        };
        auto const is_device_time = [&](char const* name) {
            return std::ranges::any_of(both_, [&](result const* run) {
                return run->find(name) != nullptr && run->find(name)->is_device_time();
            });
        };
        if (is_device_time(gpu_key) && is_device_time(gpu_busy_key)) {
            names_.insert(std::ranges::any_of(before_, has_busy_time) &&
                                  std::ranges::any_of(after_, has_busy_time)
                              ? gpu_key
                              : gpu_busy_key);
        }
        for (auto const* const measured : both_) {
            for (auto const& key : measured->metrics) {
                if (key.is_device_time() &&
                    !is_ignored(total_behind(*measured, key).key, *options_))
                    add({key.key});
            }
        }
    }

    /// A key that the old side's latest run had dropped is left out, unless it is back. A counting
    /// pass need not be in every run: under `ab`, only the first has it.
    void add_declared() {
        std::set<std::string_view> seen;
        for (auto const* const run : before_ | ranges::views::reverse) {
            for (auto const& key : run->metrics) {
                bool const follows_cache = has(key.traits, trait::first_call_varies) &&
                                           !has(key.traits, trait::always_compared) &&
                                           is_one_call(*run);
                if (!seen.insert(key.key).second || !is_judged_unasked(*run, key) || follows_cache)
                    continue;
                if (run == before_.back() || key_among(after_, key.key) != nullptr ||
                    (key.is_counted_apart() && before_.front()->find(key.key) != nullptr))
                    add_key({key.key, key.is_counted_apart() ? role::main : role::declared});
            }
        }
    }

    /// A counter stands for its value in one iteration, and maybe in the first call.
    void add_key(wanted_figure wanted) {
        std::string const stored = wanted.name;
        if (is_ignored(stored, *options_)) return;
        metric const* const key = key_among(both_, stored);
        if (key != nullptr && key->combines_as == kind::counter)
            wanted.name = per_iteration_name(stored);
        add(wanted);
        metric const* const older = key_among(before_, stored);
        if (older != nullptr && shows_in_first_call(*older, *key, !wanted.asked_as.empty()))
            add({first_call_name(stored, both_),
                 key->is_counted_apart() ? role::main : role::declared, wanted.asked_as,
                 wanted.name});
        // Counted work stands for time, which it does not all explain.
        if (!wanted.asked_as.empty() && key != nullptr && key->counts_work())
            wants_backstop_ = true;
    }

    void add_backstop() {
        if (wants_backstop_) add({both_.back()->time_key, role::backstop});
    }

private:
    void add(wanted_figure wanted) {
        if (is_ignored(wanted.name, *options_)) return;
        if (names_.insert(wanted.name).second) return all.push_back(std::move(wanted));
        // A first call that came with its counter may then be named too.
        if (wanted.asked_as != wanted.name) return;
        for (auto& known : all) {
            if (known.name == wanted.name && !known.beside.empty()) known = wanted;
        }
    }

    result_list before_, after_, both_;
    gate_options const* options_;
    std::set<std::string> names_;
    bool wants_backstop_ = false;
};

} // namespace

bool is_ignored(std::string const& key, gate_options const& options) {
    return std::ranges::any_of(options.ignored_keys,
                               [&](auto const& pattern) { return name_matches(pattern, key); });
}

std::vector<wanted_figure> figures_to_judge(std::vector<result*> const& before,
                                            std::vector<result*> const& after,
                                            gate_options const& options) {
    figure_list list{{before.begin(), before.end()}, {after.begin(), after.end()}, options};
    if (options.keys.empty()) {
        list.add_times();
        list.add_declared();
    }
    std::vector<result*> both = before;
    if (after != before) both.insert(both.end(), after.begin(), after.end());
    for (auto const& given : options.keys) {
        if (is_ignored(given, options)) continue;
        for (auto const& name : expand_labels(given, both)) list.add_key({name, role::main, given});
    }
    list.add_backstop();
    return std::move(list.all);
}

[[noreturn]] void refuse_key(std::string const& name, result_list const& all) {
    auto const has_key = [&](result const* one) { return figure_named(name, *one).key != nullptr; };
    auto const nearest = std::ranges::find_if(all, has_key);
    result const& example = nearest != all.end() ? **nearest : *all.front();
    auto const refuse = [&](std::string const& why) {
        return std::invalid_argument{"--key " + name + ": " + why};
    };
    if (figure const named = figure_named(name, example); named.label) {
        throw refuse("no result has that number, since " + named.key->key + " has no such label");
    } else if (named.key != nullptr && !named.key->is_numeric()) {
        throw refuse(named.key->type == value_class::tally
                         ? "name one of its labels, as in " + name + "[LABEL]"
                         : "that is a text, and not a number");
    }
    if (std::ranges::count(name, '[') > std::ranges::count(name, ']'))
        throw refuse(R"(no result has that number; write a comma in a label as \,)");
    std::vector<std::string> names;
    std::set<std::string> listed;
    for (auto const* const one : all) {
        for (auto const& key : one->metrics) {
            if (key.type != value_class::text && key.combines_as != kind::counter &&
                listed.insert(key.key).second)
                names.push_back(key.key);
        }
    }
    ranges::stable_partition(
        names, [&](std::string const& known) { return known.find(name) != std::string::npos; });
    throw refuse("no result has that number; there are " + first_few(names, 12));
}

void require_keys(result_list all, gate_options const& options) {
    std::erase_if(all, [](result const* measured) { return measured->how != status::ok; });
    for (auto const& name : options.keys) {
        auto const has_it = [&](result const* measured) { return has_figure(*measured, name); };
        if (!all.empty() && std::ranges::none_of(all, has_it)) refuse_key(name, all);
    }
}

} // namespace runsheet::detail::analyzer
