#pragma once

// All that a suite was told, which the harness then runs.

#include <runsheet/format/json_value.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/axis.hpp>
#include <runsheet/suite/suite.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

using probe_list = std::vector<std::shared_ptr<any_probe>>;

class counting_pass;
struct event_target;
struct round_plan;

/// How a language runtime profiles a body by function, in place of Callgrind.
struct call_counting {
    /// In any round but the first, only the first call is wanted, and no tables.
    void (*count)(counting_pass& body, round_plan const& round, event_target const& log);
    /// The variables of a process that counts, as `NAME=VALUE`. It may keep files in `folder`.
    std::vector<std::string> (*environment)(std::string const& folder);
};

/// What `suite::add` and the handle were told of one benchmark.
struct benchmark_definition final : benchmark_builder {
    std::string name;
    callback<void(state&)> function;
    build_info build;
    std::vector<axis> axes;
    probe_list probes;
    std::string clock_key; ///< Empty for wall time.
    bool clock_is_gpu = false;
    bool raises_cuda_errors = false; ///< As Python's bindings do, so no failed call goes unseen.
    call_counting const* counts_calls = nullptr;
    /// Unless 0, it gets so many rounds whatever they cost, and a folder that lasts through them.
    std::uint64_t costly_rounds = 0;
    std::optional<coordinate> baseline;
    std::optional<std::string> fit_axis;
    /// Said when the suite is run. An exception would end the program before its flags are read.
    std::string mistake;

    void add_axes(std::initializer_list<std::string_view> names,
                  value_rules const* rules) override {
        latest_axes_ = axes.size();
        for (auto const axis_name : names)
            axes.push_back({std::string{axis_name}, rules, {}, axes.size() != latest_axes_});
    }

    void add_row(std::initializer_list<listed_value> row) override {
        auto const listed = std::span{axes}.subspan(latest_axes_);
        if (row.size() != listed.size()) {
            mistake = "each of its combinations needs one value for each of ";
            for (auto const& one : listed)
                append(mistake, {one.follows_previous ? ", " : "", one.name});
            return;
        }
        for (auto one = listed.begin(); auto const& given : row) {
            if (one->values.empty()) one->rules = given.rules;
            (one++)->values.push_back(to_axis_value(given.value));
        }
    }

    void set_baseline(std::string const& axis_name, plain_value const& value) override {
        baseline = {axis_name, to_axis_value(value)};
    }

    void set_fit(std::string const& axis_name) override { fit_axis = axis_name; }

    void set_clock(std::string_view key, bool is_gpu) override {
        clock_key = key;
        clock_is_gpu = is_gpu;
    }

    void add_probe(any_probe* made_with_new) override {
        probes.push_back(std::shared_ptr<any_probe>{made_with_new});
    }

private:
    std::size_t latest_axes_ = 0; ///< Where those of the last `add_axes` begin.
};

/// A flag if `takes_value` is false.
struct own_option {
    std::string name;
    std::string help;
    bool takes_value;
    callback<void(std::string const&)> given;
};

/// Its lists keep their items in place, since an option may add to them while it runs.
struct suite_definition final : suite_builder {
    std::string name;
    std::list<benchmark_definition> benchmarks;
    probe_list probes;
    std::list<own_option> options;
    std::list<callback<void()>> after_flags;
    by_name<std::string> labels;
    std::vector<std::string> input_paths;
    std::vector<std::string> input_values;
    void (*exit_child)(int) = std::exit; ///< A language runtime may have its own way to end.

    benchmark_builder& add(std::string const& its_name, callback<void(state&)> function,
                           build_info const& build) override {
        benchmark_definition& added = benchmarks.emplace_back();
        added.name = its_name;
        added.function = std::move(function);
        added.build = build;
        return added;
    }

    void add_probe(any_probe* made_with_new) override {
        probes.push_back(std::shared_ptr<any_probe>{made_with_new});
    }

    void add_option(std::string const& its_name, std::string const& help, bool takes_value,
                    callback<void(std::string const&)> given) override {
        options.push_back({its_name, help, takes_value, std::move(given)});
    }

    void add_after_flags(callback<void()> then) override { after_flags.push_back(std::move(then)); }

    void add_label(std::string const& its_name, std::string const& value) override {
        labels.emplace_back(its_name, value);
    }

    void add_input(std::string const& path) override { input_paths.push_back(path); }

    void add_input(std::string const& its_name, std::string const& value) override {
        input_values.push_back(concat({json_of(its_name), json_of(value)}));
    }
};

template <class>
suite_builder* new_suite(std::string const& name) {
    auto made = std::make_unique<suite_definition>();
    made->name = name;
    return made.release();
}

inline suite_definition& definition_of(suite& all) {
    return static_cast<suite_definition&>(builder_of(all));
}

} // namespace runsheet::detail
