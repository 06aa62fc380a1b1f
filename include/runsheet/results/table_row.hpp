#pragma once

// What a table for people shows of one result, whose disturbed samples are left out.

#include <runsheet/format/dates.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/results/label_figures.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/sample_info.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/row_printer.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline std::string_view heading_of(metric const& key) {
    std::string_view heading = key.combines_as == kind::counter ? counted_thing(key.key) : key.key;
    if (key.from != origin::body && heading.starts_with(per_iteration_prefix.view()))
        heading.remove_prefix(per_iteration_prefix.view().size());
    if (heading.ends_with(concat({"_", key.unit}))) heading.remove_suffix(key.unit.size() + 1);
    return heading;
}

inline std::string text_or_dash(std::optional<double> value, std::string_view unit) {
    return value ? scaled(*value, unit) : "-";
}

/// A flag that says how the samples went is raised if any sample raised it. Anything else that is
/// no number is as the last sample that counts has it.
inline cell plain_figure(metric const& key, bool is_sign) {
    if (is_sign && key.type == value_class::boolean && sum_of(key.known()) > 0) return true;
    std::size_t last = key.numbers.size() - 1;
    while (key.left_out.contains(last)) --last;
    return key.sample(last);
}

/// The cells of one row, with what is said under it and after the table.
class table_row {
public:
    std::vector<shown_value> cells;
    by_name<std::string> below; ///< Each gets a line under the row.
    std::vector<std::string> notes;

    /// A result that is not ok keeps what it had measured in its line, but has only notes here.
    explicit table_row(result const& of) {
        if (metric const* const clock = clock_of(of); of.how == status::ok && clock != nullptr) {
            add_cells(of, *clock);
            note_unmeasured(of);
        }
        for (auto const& said : of.warnings) notes.push_back(concat({"warning: ", said.text}));
    }

private:
    std::set<std::string> taken_{"time",     "speedup",    "noise",  "median_time", "timed_by",
                                 "l2_cache", "first_call", "rounds", "samples"};

    /// One of those that the table itself gives.
    [[gnu::noinline]] void add_own(std::string_view heading, std::string_view text,
                                   bool worth_a_column = true) {
        cells.push_back({std::string{heading}, printable(text), worth_a_column});
    }

    /// A heading that is taken gets a prime.
    [[gnu::noinline]] void add(std::string_view wanted, std::string_view text,
                               bool worth_a_column = true) {
        std::string heading = printable(wanted);
        while (!taken_.insert(heading).second) heading += '\'';
        add_own(heading, text, worth_a_column);
    }

    /// The time comes first, by the experiment's clock, and a device's time follows it.
    void add_cells(result const& of, metric const& clock) {
        auto const time = time_of(of), usual = median(times_of(of)), noise = noise_of(of);
        add_own("time", text_or_dash(time, "s"));
        add_own("noise", noise ? concat({"±", with_decimals(*noise * 100, 1), "%"}) : "-",
                !of.rounds.empty());
        add_own("median_time", text_or_dash(usual, "s"), usual && time > 1.2 * *usual);

        if (clock.key != wall_key && clock.key != total_wall_key)
            add_own("timed_by", heading_of(clock));

        std::vector<bool> is_shown(of.metrics.size());
        auto const mark_shown = [&](metric const* key) {
            if (key != nullptr) is_shown[static_cast<std::size_t>(key - of.metrics.data())] = true;
        };
        mark_shown(&clock);
        for (auto const& key : of.metrics) {
            // A per-iteration key repeats its total.
            if (key.combines_as != kind::counter) continue;
            metric const* const twin = of.find(per_iteration_name(key.key));
            mark_shown(twin == &clock || !key.iterations ? &key : twin);
        }
        for (bool const leads : {true, false}) {
            for (std::size_t i = 0; i < of.metrics.size(); ++i) {
                metric const& key = of.metrics[i];
                bool const is_device =
                    has(key.traits, trait::device_time) && figure_of(of, key) > 0;
                if (is_shown[i] || (key.numbers.empty() && !key.reported) || is_device != leads ||
                    has(key.traits, trait::describes_cache))
                    continue;
                key.type == value_class::tally ? add_labels(key) : add_key(key, of);
            }
            if (leads) add_state_of_l2(of);
        }
        for (auto const& label : of.labels) add(label.name, cell_text(label.value));
        if (metric const* const wall = of.find(total_wall_key))
            add_own("first_call", text_or_dash(number_of(wall->first), "s"));
        add_own("rounds", concat({of.rounds.size()}), !of.rounds.empty());
        auto const each = clock.iterations ? clock.iterations : of.iterations;
        add_own("samples", concat({cell_text(clock.reported ? whole_cell(clock.reported->count)
                                                            : count_cell(clock.numbers.size())),
                                   each ? " × " : "", cell_text(whole_cell(each))}));
    }

    /// Whether each call found the GPU's L2 cache flushed, where there is a GPU time.
    void add_state_of_l2(result const& of) {
        metric const* const time = of.find(busy_gpu_key);
        if (time == nullptr || !(figure_of(of, *time) > 0)) return;
        metric const* const flushed = of.find(keys<ColdL2>.front());
        add_own("l2_cache", flushed == nullptr || !figure_of(of, *flushed) ? "warm"
                            : iterations_of(*time, of) == 1                ? "cold"
                                                                           : "cold, then warm");
    }

    /// A counter of a pass that lost data.
    static bool is_lower_bound(metric const& key, result const& of) {
        if (key.from == origin::harness || key.combines_as != kind::counter ||
            has(key.traits, trait::marks_incomplete))
            return false;
        for (std::size_t sample = 0; sample < key.numbers.size(); ++sample) {
            if (mark_on(of, key.pass, sample, trait::marks_incomplete) != nullptr) return true;
        }
        return false;
    }

    /// What too few rounds had to move their middle is shown by the mean of all samples.
    static std::string number_text(metric const& key, std::vector<double> const& numbers,
                                   result const& of) {
        auto const figure = figure_of(of, key);
        if (!figure || key.is_percentile || key.combines_as == kind::peak)
            return text_or_dash(figure, key.unit);
        double const average = mean(numbers).value_or(0);
        std::string text =
            concat({is_lower_bound(key, of) ? "≥" : "",
                    scaled(*figure == 0 ? average / iterations_of(key, of) : *figure, key.unit)});
        if (numbers.size() != key.numbers.size() && key.why_missing != never_recorded)
            append(text, {" in ", numbers.size()});
        return text;
    }

    void add_key(metric const& key, result const& of) {
        std::string_view const heading = key.key == total_wall_key ? "wall_time" : heading_of(key);
        bool const is_detail = key.from == origin::probe_detail;
        auto const numbers = key.is_number() ? key.known() : std::vector<double>{};
        bool const is_zero = std::ranges::count(numbers, 0.0) == std::ssize(numbers);
        // A probe's counter that only the first call raised, as a compiler's do, shows that call.
        bool const shows_first =
            key.from >= origin::probe && key.combines_as == kind::counter && key.has_first_call;
        auto const first = number_of(key.first);
        bool const is_only_first = shows_first && is_zero && first.value_or(0) != 0;
        if (key.reported) {
            add(heading, text_or_dash(figure_of(of, key), key.unit));
        } else if (numbers.empty()) {
            add_plain(heading, key);
        } else {
            add(heading, number_text(key, numbers, of), !(is_zero && is_detail) && !is_only_first);
        }
        if (shows_first)
            add(concat({"first_", heading}), text_or_dash(first, key.unit), is_only_first);
    }

    void add_plain(std::string_view heading, metric const& key) {
        constexpr std::size_t longest = 48;
        bool const is_detail = key.from == origin::probe_detail;
        cell const value = plain_figure(key, is_detail || has(key.traits, trait::marks_disturbed));
        if (is_null(value)) return add(heading, "-", false);
        std::string text = key.type == value_class::time ? date_text(number_of(value).value_or(0))
                                                         : cell_text(value);
        if (text.size() > longest) text.erase(longest) += "...";
        auto const flags = key.type == value_class::boolean ? key.known() : std::vector<double>{};
        if (auto const raised = std::ranges::count(flags, 1.0);
            raised != 0 && raised != std::ssize(flags))
            text = concat({"true in ", raised, " of ", flags.size()});
        add(heading, text, !is_detail || key.type != value_class::boolean || number_of(value) > 0);
    }

    /// A line for each of a key's largest labels, and one for the sum of the rest.
    void add_labels(metric const& key) {
        constexpr std::size_t most_lines = 10, longest = 60;
        auto const all = figures_by_label(key);
        std::size_t const shown = all.size() > most_lines ? most_lines - 1 : all.size();
        double rest = 0;
        for (std::size_t i = 0; i < all.size(); ++i) {
            std::string_view const label = all[i].label;
            if (i >= shown) {
                rest += all[i].mean.value_or(0);
                continue;
            }
            below.emplace_back(concat({heading_of(key), "[", printable(label.substr(0, longest)),
                                       label.size() > longest ? "...]" : "]"}),
                               text_or_dash(all[i].mean, key.unit));
        }
        if (shown == all.size()) return;
        below.emplace_back(concat({heading_of(key), ", ", all.size() - shown, " more labels"}),
                           scaled(rest, key.unit));
    }

    static bool is_unmeasured(metric const& key) {
        return key.known().empty() &&
               std::ranges::all_of(key.cells, [](cell const& value) { return is_null(value); });
    }

    /// A sentence for each reason that keys have no value at all, unless they just did not happen.
    void note_unmeasured(result const& of) {
        std::vector<bool> is_said(of.metrics.size());
        for (std::size_t i = 0; i < of.metrics.size(); ++i) {
            std::string const& reason = of.metrics[i].why_missing;
            if (is_said[i] || reason.empty() || did_not_happen(reason) ||
                !is_unmeasured(of.metrics[i]))
                continue;
            std::size_t more = 0;
            for (std::size_t later = i + 1; later < of.metrics.size(); ++later) {
                if (of.metrics[later].why_missing != reason || !is_unmeasured(of.metrics[later]))
                    continue;
                is_said[later] = true;
                ++more;
            }
            notes.push_back(
                concat({"not measured: ", of.metrics[i].key,
                        more == 0 ? "" : concat({" and ", more, " more"}), ": ", reason}));
        }
    }
};

} // namespace runsheet::detail
