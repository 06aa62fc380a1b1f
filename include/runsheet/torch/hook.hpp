#pragma once
// What the hooks into PyTorch have in common.
#include <runsheet/metrics/cache_timings.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/record/recorder.hpp>
#include <runsheet/torch/import_watch.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace runsheet::detail {

/// What the hooks record, for whichever timed runs are open.
struct HookCounts {
    std::uint64_t compiles{};
    std::optional<std::chrono::nanoseconds> compile_time{};
    std::uint64_t fused_subsets{};
    std::uint64_t local_hits{};
    std::uint64_t local_misses{};
    std::uint64_t hid_fusions{};
    std::uint64_t failures{}; ///< Of the hooks' own bookkeeping.
    std::uint64_t graph_breaks{};
    std::uint64_t cached_compiles{}; ///< That used Inductor's caches. The next three are of those.
    std::uint64_t cold_compiles{};
    std::uint64_t warm_compiles{};
    std::uint64_t remote_compiles{};
    std::uint64_t hid_fusions_again{}; ///< Which an earlier round has shown.
    std::uint64_t built_headers{};
    std::chrono::nanoseconds header_time{};
    CacheTimings remote_fx_graph{};
    CacheTimings remote_autograd{};
};
BOOST_DESCRIBE_STRUCT(HookCounts, (),
                      (compiles, compile_time, fused_subsets, local_hits, local_misses, hid_fusions,
                       failures, graph_breaks, cached_compiles, cold_compiles, warm_compiles,
                       remote_compiles, hid_fusions_again, built_headers, header_time,
                       remote_fx_graph, remote_autograd))

/// Like `recorder<HookCounts, Within...>`, but RUNSHEET_NO_RECORDING does not turn it into zeros.
template <auto... Within>
struct hook_recorder {
    template <auto... Members>
    using lookup = field_lookup<HookCounts, Within..., Members...>;

    template <auto... Members>
    static void record(typename lookup<Members...>::amount const& value) {
        record_value<HookCounts, typename lookup<Members...>::first>(value);
    }
};

/// A hook's own work must never change what PyTorch does, so a failure is counted and goes no
/// further.
template <class Work>
void bookkeeping(Work&& work) noexcept {
    events().writer.or_count_lost([&] {
        try {
            work();
        } catch (...) {
            hook_recorder<>::record<&HookCounts::failures>(1);
            throw;
        }
    });
}

#pragma GCC visibility push(hidden)

/// The argument of a wrapped call that has this position or this name; None if it was not given.
inline py::object argument(py::args const& args, py::kwargs const& kwargs, std::size_t position,
                           char const* name) {
    return position < args.size() ? py::object{args[position]} : kwargs.attr("get")(name);
}

/// The id of the compile that this thread is in.
inline std::optional<std::string> current_compile_id() {
    auto const context = py::getattr(imported("torch._guards"), "CompileContext", py::none{});
    return context.is_none() ? std::nullopt
                             : text_unless_none(context.attr("current_compile_id")());
}

/// Wraps functions of one of PyTorch's private modules, once that is imported, until destroyed.
class module_hook {
public:
    /// `install(hook, module)` calls `wrap`. Whatever it finds absent becomes `why_missing`.
    module_hook(std::string name, std::function<void(module_hook&, py::object const&)> install)
        : name_{std::move(name)},
          watch_{name_, [this, install = std::move(install)](py::object const& module) {
                     try {
                         install(*this, module);
                     } catch (std::exception const& error) {
                         patches_.clear();
                         failure_ = error.what();
                     }
                 }} {}

    /// The attribute, or throws the reason.
    [[nodiscard]] py::object require(py::object const& owner, char const* name) const {
        if (!py::hasattr(owner, name))
            throw std::runtime_error{torch_lacks(std::string{name} + " in " + name_)};
        return owner.attr(name);
    }

    /// Has `around(plain, args, kwargs)` called in place of a function or method. A wrapper that
    /// somebody kept goes back to the plain call once this hook is gone.
    template <class Around>
    void wrap(py::object const& owner, char const* name, Around around) {
        auto call = [plain = require(owner, name), around, alive = std::weak_ptr{alive_}](
                        py::args const& args, py::kwargs const& kwargs) -> py::object {
            return alive.expired() ? plain(*args, **kwargs) : around(plain, args, kwargs);
        };
        py::object wrapper = py::cpp_function{std::move(call)};
        if (PyType_Check(owner.ptr()))
            wrapper = py::reinterpret_steal<py::object>(PyInstanceMethod_New(wrapper.ptr()));
        patches_.emplace_back(owner, name, std::move(wrapper));
    }

    /// Has `look(args, kwargs)` called before a function or method, as bookkeeping.
    template <std::invocable<py::args const&, py::kwargs const&> Look>
    void precede(py::object const& owner, char const* name, Look look) {
        wrap(owner, name,
             [look](py::object const& plain, py::args const& args, py::kwargs const& kwargs) {
                 bookkeeping([&] { look(args, kwargs); });
                 return plain(*args, **kwargs);
             });
    }

    /// Empty while the hook is in place, or waits for a module that exists.
    [[nodiscard]] std::string why_missing() const {
        return watch_.module_is_absent() ? torch_lacks(name_) : failure_;
    }

private:
    std::string name_;
    std::string failure_;
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
    std::list<patch> patches_;
    import_watch watch_; // Last, because it may install at once.
};

#pragma GCC visibility pop

} // namespace runsheet::detail
