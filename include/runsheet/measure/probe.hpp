#pragma once
#include <runsheet/results/pass.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <type_traits>

namespace runsheet {

namespace detail {

template <class Probe>
auto call_collect(Probe& source, sample_info& info) -> decltype(source.collect(info)) {
    return source.collect(info);
}

template <class Probe>
    requires(!requires(Probe& source, sample_info& info) { source.collect(info); })
auto call_collect(Probe& source, sample_info& /*info*/) -> decltype(source.collect()) {
    return source.collect();
}

/// What takes a probe accepts this, so that a forgotten description is our error.
template <class Probe>
concept meant_as_probe = requires(std::remove_cvref_t<Probe>& p, sample_info& info) {
    p.start();
    p.stop();
    { detail::call_collect(p, info) } -> meant_as_schema;
};

} // namespace detail

/// Anything with `start()`, `stop()` and a `collect()` that returns a schema. `collect` may take a
/// `sample_info&`. These are optional:
/// - `static constexpr runsheet::pass pass`, which is otherwise `untraced`;
/// - `prepare()`, for slow work before each start;
/// - `check()`, which may throw to stop a suite before its first experiment;
/// - `bool again()`, which has the harness run the body once more before `collect`,
///   and `abandon()`, for when that series of runs ends in an exception;
/// - `static constexpr bool sets_up_each_sample`, for one that changes what the body finds. It is
///   prepared last, in every pass, and a sample is then one iteration.
template <class Probe>
concept probe =
    detail::meant_as_probe<Probe> && requires(std::remove_cvref_t<Probe>& p, sample_info& info) {
        { detail::call_collect(p, info) } -> schema;
    };

namespace detail {

/// `T`, in a form that the compiler leaves alone until it knows `Parameter`. A file then pays for
/// only the built-in schemas that it uses.
template <class Parameter, class T>
using only_with = std::conditional_t<never<Parameter>, void, T>;

template <meant_as_probe Probe>
constexpr pass pass_of() {
    if constexpr (requires { std::remove_cvref_t<Probe>::pass; }) {
        return std::remove_cvref_t<Probe>::pass;
    } else {
        return pass::untraced;
    }
}

template <meant_as_probe Probe>
constexpr auto find_result() {
    using given = std::remove_cvref_t<decltype(detail::call_collect(std::declval<Probe&>(),
                                                                    std::declval<sample_info&>()))>;
    if constexpr (!schema<given>) report_if_mistake<not_described<given>>();
    return std::type_identity<std::conditional_t<schema<given>, given, combined<>>>{};
}

/// The schema that a probe fills.
template <meant_as_probe Probe>
using result_of = typename decltype(find_result<std::remove_cvref_t<Probe>>())::type;

template <meant_as_probe Probe>
result_of<Probe> collect_from([[maybe_unused]] Probe& source, [[maybe_unused]] sample_info& info) {
    if constexpr (std::same_as<result_of<Probe>, combined<>>) {
        detail::call_collect(source, info);
        return {};
    } else {
        return detail::call_collect(source, info);
    }
}

/// The part of a probe that the runner drives.
class probe_switch {
public:
    probe_switch() = default;
    probe_switch(probe_switch const&) = delete;
    probe_switch& operator=(probe_switch const&) = delete;
    virtual ~probe_switch() = default;

    [[nodiscard]] virtual pass runs_in() const = 0;
    [[nodiscard]] virtual bool sets_up() const = 0;
    virtual void check() = 0;
    virtual bool again() = 0;
    virtual void abandon() = 0;
    virtual void prepare() = 0;
    virtual void start() = 0;
    virtual void stop() = 0;
};

/// `Probe` is a reference where the caller keeps the probe.
template <meant_as_probe Probe, class Interface = probe_switch>
class switch_for : public Interface {
public:
    explicit switch_for(Probe source) : source_{std::forward<Probe>(source)} {}

    [[nodiscard]] pass runs_in() const override { return pass_of<Probe>(); }
    [[nodiscard]] bool sets_up() const override {
        return requires { requires std::remove_cvref_t<Probe>::sets_up_each_sample; };
    }
    void check() override {
        if constexpr (requires { source_.check(); }) source_.check();
    }
    bool again() override {
        if constexpr (requires { source_.again(); }) return source_.again();
        return false;
    }
    void abandon() override {
        if constexpr (requires { source_.abandon(); }) source_.abandon();
    }
    void prepare() override {
        if constexpr (requires { source_.prepare(); }) source_.prepare();
    }
    void start() override { source_.start(); }
    void stop() override { source_.stop(); }

    Probe& source() { return source_; }

private:
    Probe source_;
};

} // namespace detail
} // namespace runsheet
