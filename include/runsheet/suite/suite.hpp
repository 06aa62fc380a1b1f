#pragma once

#include <runsheet/results/build_info.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/type_name.hpp>
#include <runsheet/suite/benchmark.hpp>
#include <runsheet/suite/state.hpp>
#include <runsheet/suite/types.hpp>

#include <boost/hana/fwd/tuple.hpp>
#include <concepts>
#include <string>
#include <utility>

namespace runsheet {
namespace detail {

/// Takes what a suite is told. `suite_definition` keeps it, out of a benchmark file's sight.
class suite_builder {
public:
    suite_builder() = default;
    suite_builder(suite_builder const&) = delete;
    suite_builder& operator=(suite_builder const&) = delete;
    virtual ~suite_builder() = default;

    virtual benchmark_builder& add(std::string const& name, callback<void(state&)> function,
                                   build_info const& build) = 0;
    /// It takes ownership.
    virtual void add_probe(any_probe* made_with_new) = 0;
    virtual void add_option(std::string const& name, std::string const& help, bool takes_value,
                            callback<void(std::string const&)> given) = 0;
    virtual void add_after_flags(callback<void()> then) = 0;
    virtual void add_label(std::string const& name, std::string const& value) = 0;
    virtual void add_input(std::string const& path) = 0;
    virtual void add_input(std::string const& name, std::string const& value) = 0;
};

/// The harness has it, wherever that is compiled. The caller owns the result.
template <class = if_used>
suite_builder* new_suite(std::string const& name);

} // namespace detail

/// A named set of benchmarks, which `runsheet::main` runs.
class suite {
public:
    template <class Used = detail::if_used>
    explicit suite(std::string const& name) : builder_{detail::new_suite<Used>(name)} {}
    suite(suite&& other) noexcept : builder_{std::exchange(other.builder_, nullptr)} {}
    suite& operator=(suite&& other) noexcept {
        std::swap(builder_, other.builder_);
        return *this;
    }
    ~suite() { delete builder_; }

    template <std::invocable<state&> Function>
    benchmark_handle add(std::string const& name, Function function) {
        constexpr auto build = detail::build_of<Function>();
        return benchmark_handle{builder_->add(name, std::move(function), build)};
    }

    /// Adds a generic benchmark, with axes that `runsheet::types` makes. `function` takes a
    /// `state&`, and a `boost::hana::basic_type<T>` for each of them.
    template <class Function, detail::axis_of_types... Axes>
        requires(sizeof...(Axes) != 0)
    benchmark_handle add(std::string const& name, Function function, Axes const&... axes) {
        auto with_types = [function, axes...](state& current) mutable {
            detail::call_with_types(
                current, [&](auto... chosen) { function(current, chosen...); }, axes...);
        };
        auto& added = builder_->add(name, std::move(with_types), detail::build_of<Function>());
        (axes.add_to(added), ...);
        return benchmark_handle{added};
    }

    /// The same for one axis, given as `boost::hana::tuple_t<...>` and spelt as the compiler does.
    template <class... Types, class Function>
    benchmark_handle add(std::string const& name, std::string const& axis_name,
                         boost::hana::tuple<Types...> const& /*types*/, Function function) {
        auto with_element = [function](state& current, auto element) mutable {
            function(current, typename decltype(element)::type{});
        };
        return add(name, with_element,
                   types<Types...>(axis_name, detail::type_name<typename Types::type>()...));
    }

    /// Attaches a copy of `source` to every benchmark.
    template <detail::meant_as_probe Probe>
    suite& probe(Probe source) {
        builder_->add_probe(new detail::erased_probe<Probe>{std::move(source)});
        return *this;
    }

    /// Adds a command-line flag, such as `--profile-mine`. If it is given, `given` runs before any
    /// benchmark, and may add probes, benchmarks and inputs.
    template <std::invocable Given>
    suite& flag(std::string const& name, std::string const& help, Given given) {
        builder_->add_option(name, help, false,
                             [given = std::move(given)](std::string const&) mutable { given(); });
        return *this;
    }

    /// As `flag`, for an option that takes a value. `given` runs once for each use.
    suite& option(std::string const& name, std::string const& help,
                  detail::callback<void(std::string const&)> given) {
        builder_->add_option(name, help, true, std::move(given));
        return *this;
    }

    /// Runs `then` once all flags are read, for benchmarks that depend on several or on defaults.
    suite& after_flags(detail::callback<void()> then) {
        builder_->add_after_flags(std::move(then));
        return *this;
    }

    /// Adds a label to every result, unless `--label` gives that name.
    suite& label(std::string const& name, std::string const& value) {
        builder_->add_label(name, value);
        return *this;
    }

    /// Declares a file or folder that results depend on. A run is not resumed once it has changed.
    suite& input(std::string const& path) {
        builder_->add_input(path);
        return *this;
    }

    /// Declares anything else that results depend on, such as a server's version.
    suite& input(std::string const& name, std::string const& value) {
        builder_->add_input(name, value);
        return *this;
    }

    friend detail::suite_builder& builder_of(suite& of) { return *of.builder_; }

private:
    detail::suite_builder* builder_;
};

} // namespace runsheet
