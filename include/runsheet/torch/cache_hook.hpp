#pragma once
// Times the remote FX graph and AOTAutograd caches, which open-source PyTorch does not.
#include <runsheet/measure/timed_cache.hpp>
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/torch/hook.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class cache_hook {
public:
    cache_hook() = default;
    cache_hook(cache_hook const&) = delete;
    cache_hook& operator=(cache_hook const&) = delete;

    [[nodiscard]] std::string why_missing() const { return hook_.why_missing(); }

    /// Gives this thread's calls since the compile began to its row and to the totals. The hits are
    /// PyTorch's counts, which leave out an entry that was found and then failed its guards.
    void settle(CompileEvent& row, CompileEvent::count fx_graph_hits,
                CompileEvent::count autograd_hits) {
        CacheTimings fx_graph;
        CacheTimings autograd;
        std::erase_if(*calls_, [&](call& request) {
            if (request.thread != std::this_thread::get_id()) return false;
            if (!row.time || request.began >= *row.time) {
                CacheTimings& own = request.is_autograd ? autograd : fx_graph;
                auto const hits = request.is_autograd ? autograd_hits : fx_graph_hits;
                request.found = request.found && (!hits || own.hits < *hits);
                count(own, request);
            }
            add_to_totals(request);
            return true;
        });
        if (!why_missing().empty()) return;
        auto const figures = [](CacheTimings const& of) {
            return std::tuple{of.hits.value, of.misses,   of.errors,
                              of.get_time,   of.put_time, of.error_time};
        };
        std::tie(row.remote_fx_graph_cache_hits, row.remote_fx_graph_cache_misses,
                 row.remote_fx_graph_cache_errors, row.remote_fx_graph_cache_get_time,
                 row.remote_fx_graph_cache_put_time, row.remote_fx_graph_cache_error_time) =
            figures(fx_graph);
        std::tie(row.remote_aot_autograd_cache_hits, row.remote_aot_autograd_cache_misses,
                 row.remote_aot_autograd_cache_errors, row.remote_aot_autograd_cache_get_time,
                 row.remote_aot_autograd_cache_put_time, row.remote_aot_autograd_cache_error_time) =
            figures(autograd);
    }

    /// Counts the calls that no compile's record has claimed.
    void settle_rest() {
        for (auto const& request : std::exchange(*calls_, {})) add_to_totals(request);
    }

private:
    struct call {
        bool is_autograd;
        bool is_get;
        std::thread::id thread = std::this_thread::get_id();
        std::chrono::system_clock::time_point began = std::chrono::system_clock::now();
        std::chrono::nanoseconds took{};
        bool failed = true;
        bool found = false;
    };

    template <class Target>
    static void count(Target& target, call const& request) {
        if (request.failed) return count_error(target, request.took);
        request.is_get ? count_get(target, request.took, request.found, {})
                       : count_put(target, request.took, {});
    }

    static void add_to_totals(call const& request) {
        constexpr hook_recorder<&HookCounts::remote_autograd> autograd;
        constexpr hook_recorder<&HookCounts::remote_fx_graph> fx_graph;
        request.is_autograd ? count(autograd, request) : count(fx_graph, request);
    }

    /// When Redis is unreachable, PyTorch drops its connection and reports a miss or a success.
    static bool lost_its_server(py::handle cache) {
        return py::getattr(py::getattr(cache, "backend", py::none{}), "_redis", py::bool_{true})
            .is_none();
    }

    static auto timing(std::shared_ptr<std::vector<call>> const& calls, bool is_autograd,
                       bool is_get) {
        return [calls, is_autograd, is_get](py::object const& plain, py::args const& args,
                                            py::kwargs const& kwargs) {
            call request{is_autograd, is_get};
            stopwatch const watch;
            auto const finish = [&](py::handle result) {
                request.took = watch.elapsed<std::chrono::nanoseconds>();
                bookkeeping([&] {
                    request.failed = !result || lost_its_server(args[0]);
                    request.found = result && !result.is_none();
                    calls->push_back(request);
                });
            };
            try {
                py::object result = plain(*args, **kwargs);
                finish(result);
                return result;
            } catch (...) {
                finish({});
                throw;
            }
        };
    }

    static void install(module_hook& hook, py::object const& module,
                        std::shared_ptr<std::vector<call>> const& calls) {
        for (bool const is_autograd : {false, true}) {
            auto const cache =
                hook.require(module, is_autograd ? "RemoteAOTAutogradCache" : "RemoteFxGraphCache");
            hook.wrap(cache, "get", timing(calls, is_autograd, true));
            hook.wrap(cache, "put", timing(calls, is_autograd, false));
        }
    }

    // Shared, because a call on another thread may outlast the hook.
    std::shared_ptr<std::vector<call>> calls_ = std::make_shared<std::vector<call>>();
    module_hook hook_{
        "torch._inductor.remote_cache",
        [this](module_hook& hook, py::object const& module) { install(hook, module, calls_); }};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
