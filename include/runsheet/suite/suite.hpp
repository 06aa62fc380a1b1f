#pragma once
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/type_name.hpp>
#include <runsheet/suite/benchmark.hpp>
#include <runsheet/suite/types.hpp>

#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>
#include <concepts>
#include <cstdlib>
#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>

namespace runsheet {

class suite;

namespace detail {

/// A flag if `takes_value` is false.
struct own_option {
    std::string name;
    std::string help;
    bool takes_value;
    std::function<void(std::string const&)> given;
};

/// All that a suite was told, which the harness then runs.
struct suite_definition {
    std::string name;
    std::list<benchmark_definition> benchmarks{};
    probe_list probes{};
    std::vector<own_option> options{};
    std::vector<std::function<void()>> after_flags{};
    std::vector<std::pair<std::string, std::string>> labels{};
    std::vector<std::string> input_paths{};
    std::vector<std::string> input_values{};
    void (*exit_child)(int) = std::exit; ///< A language runtime may have its own way to end.
};

template <class = if_used>
[[gnu::cold]] benchmark_definition& add_benchmark(suite_definition& to, std::string name,
                                                  std::function<void(state&)> function,
                                                  build_info const& build) {
    to.benchmarks.push_back({std::move(name), std::move(function), build});
    return to.benchmarks.back();
}

/// What each `registration` will add to the suite.
struct registrations {
    static std::string shared_name() { return "registrations"; }
    std::vector<std::function<void(suite&)>> pending;
};

} // namespace detail

/// A named set of benchmarks, which `runsheet::main` runs.
class suite {
public:
    template <class = detail::if_used>
    explicit suite(std::string name) : definition_{std::move(name)} {}

    template <std::invocable<state&> Function>
    benchmark_handle add(std::string name, Function function) {
        constexpr auto build = detail::build_of<Function>();
        return benchmark_handle{
            detail::add_benchmark(definition_, std::move(name), std::move(function), build)};
    }

    /// Adds a generic benchmark, with axes that `runsheet::types` makes. `function` takes a
    /// `state&`, and a `boost::hana::basic_type<T>` for each of them.
    template <class Function, std::derived_from<detail::axis>... Axes>
        requires(sizeof...(Axes) != 0)
    benchmark_handle add(std::string name, Function function, Axes const&... axes) {
        benchmark_handle const added =
            add(std::move(name), [function, axes...](state& current) mutable {
                detail::call_with_types(
                    current, [&](auto... chosen) { function(current, chosen...); }, axes...);
            });
        definition_.benchmarks.back().axes = {axes...};
        return added;
    }

    /// The same for one axis, given as `boost::hana::tuple_t<...>` and spelt as the compiler does.
    template <class... Types, class Function>
    benchmark_handle add(std::string name, std::string const& axis_name,
                         boost::hana::tuple<Types...> const& /*types*/, Function function) {
        auto with_element = [function](state& current, auto element) mutable {
            function(current, typename decltype(element)::type{});
        };
        return add(std::move(name), with_element,
                   types<Types...>(axis_name, detail::type_name<typename Types::type>()...));
    }

    /// Attaches a copy of `source` to every benchmark.
    template <detail::meant_as_probe Probe>
    suite& probe(Probe source) {
        definition_.probes.push_back(detail::erase_probe(std::move(source)));
        return *this;
    }

    /// Adds a command-line flag, such as `--profile-mine`. If it is given, `given` runs before any
    /// benchmark, and may add probes, benchmarks and inputs.
    template <class = detail::if_used>
    suite& flag(std::string name, std::string help, std::function<void()> given) {
        definition_.options.push_back(
            {std::move(name), std::move(help), false,
             [given = std::move(given)](std::string const&) { given(); }});
        return *this;
    }

    /// As `flag`, for an option that takes a value. `given` runs once for each use.
    template <class = detail::if_used>
    suite& option(std::string name, std::string help,
                  std::function<void(std::string const&)> given) {
        definition_.options.push_back({std::move(name), std::move(help), true, std::move(given)});
        return *this;
    }

    /// Runs `then` once all flags are read, for benchmarks that depend on several or on defaults.
    template <class = detail::if_used>
    suite& after_flags(std::function<void()> then) {
        definition_.after_flags.push_back(std::move(then));
        return *this;
    }

    /// Adds a label to every result, unless `--label` gives that name.
    template <class = detail::if_used>
    suite& label(std::string name, std::string value) {
        definition_.labels.emplace_back(std::move(name), std::move(value));
        return *this;
    }

    /// Declares a file or folder that results depend on. A run is not resumed once it has changed.
    template <class = detail::if_used>
    suite& input(std::string path) {
        definition_.input_paths.push_back(std::move(path));
        return *this;
    }

    /// Declares anything else that results depend on, such as a server's version.
    template <class = detail::if_used>
    suite& input(std::string const& name, std::string const& value) {
        definition_.input_values.push_back(detail::json_of(name) + detail::json_of(value));
        return *this;
    }

    friend detail::suite_definition& definition_of(suite& of) { return of.definition_; }

private:
    detail::suite_definition definition_;
};

/// A variable of this type, at namespace scope in any file of a program, adds to the suite that is
/// first given to `runsheet::main`.
struct registration {
    template <class = detail::if_used>
    explicit registration(std::function<void(suite&)> add) {
        detail::process_wide<detail::registrations>().pending.push_back(std::move(add));
    }
};

} // namespace runsheet
