#pragma once
// In what state a compile finds Inductor's caches, which decides most of its time.
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/torch/hook.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <system_error>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// A cache with this file holds all that an earlier round of the same experiment compiled.
inline constexpr char const* filled_cache_mark = "filled-by-runsheet";

enum class cache_warmth : std::uint8_t { unused, cold, warm, mixed };

inline cache_warmth warmth_of(HookCounts const& counts) {
    auto const are_all = [&](std::uint64_t some) { return some == counts.cached_compiles; };
    if (counts.cached_compiles == 0) return cache_warmth::unused;
    if (are_all(counts.warm_compiles)) return cache_warmth::warm;
    return are_all(counts.cold_compiles) && counts.remote_compiles == 0 ? cache_warmth::cold
                                                                        : cache_warmth::mixed;
}

/// Two timed runs with the same text had the same help from the caches.
inline std::optional<std::string> cache_text(HookCounts const& counts) {
    cache_warmth const warmth = warmth_of(counts);
    if (warmth == cache_warmth::unused) return std::nullopt;
    auto const share = [&](std::uint64_t some) {
        return concat({some, " of ", counts.cached_compiles, " compiles"});
    };
    return concat(
        {warmth == cache_warmth::cold   ? "cold"
         : warmth == cache_warmth::warm ? "warm"
         : counts.cold_compiles != 0
             ? concat({"empty for ", share(counts.cold_compiles)})
             : concat({"not empty, and warm for ", share(counts.warm_compiles)}),
         counts.remote_compiles == 0
             ? ""
             : concat({", and warm remotely for ", share(counts.remote_compiles)}),
         counts.built_headers == 0 ? "" : ", with PyTorch's header yet to be precompiled"});
}

class cache_watch {
public:
    /// Call it as a compile begins.
    void look() {
        std::string const folder = cache_folder();
        auto& seen = process_wide<first_sights>().was_empty;
        if (!seen.contains(folder)) seen[folder] = is_empty(folder);
        was_empty_ = seen[folder];
        is_filled_ = std::filesystem::exists(concat({folder, "/", filled_cache_mark}));
    }

    /// For the compile that has just ended. Returns whether an earlier round has made it too.
    [[nodiscard]] bool settle(CompileEvent const& row) const {
        bool const was_hit = row.passes_hidden_by_cache == true;
        if (!was_hit && !row.inductor_time) return false;
        bool const is_off = py::bool_{
            py::getattr(imported("torch._inductor.config"), "force_disable_caches", py::none{})};
        bool const is_repeated = is_filled_ && !is_off;
        bool const is_remote = !is_repeated && (row.remote_fx_graph_cache_hits > 0U ||
                                                row.remote_aot_autograd_cache_hits > 0U);
        bool const is_warm = is_repeated || (was_hit && !is_remote && !row.code_gen_time &&
                                             !(row.local_aot_autograd_cache_misses > 0U));
        using totals = hook_recorder<>;
        totals::record<&HookCounts::cached_compiles>(1);
        totals::record<&HookCounts::cold_compiles>(is_off || (was_empty_ && !is_repeated) ? 1 : 0);
        totals::record<&HookCounts::warm_compiles>(is_warm ? 1 : 0);
        totals::record<&HookCounts::remote_compiles>(is_remote ? 1 : 0);
        return is_repeated;
    }

private:
    /// What a process puts into a cache itself does not make that warm.
    struct first_sights {
        static std::string shared_name() { return "Inductor's caches"; }
        std::map<std::string, bool> was_empty;
    };

    static std::string cache_folder() {
        auto const os = py::module_::import("os");
        py::object folder = os.attr("environ").attr("get")("TORCHINDUCTOR_CACHE_DIR");
        if (folder.is_none())
            folder =
                py::module_::import("torch._inductor.runtime.runtime_utils").attr("cache_dir")();
        return py::bytes{os.attr("fsencode")(folder)};
    }

    static bool is_empty(std::string const& folder) {
        std::error_code absent;
        std::filesystem::recursive_directory_iterator const files{folder, absent};
        return std::none_of(begin(files), end(files),
                            [](auto const& file) { return file.is_regular_file(); });
    }

    /// PyTorch keeps this header outside the cache that is chosen, for all that run on the machine.
    static py::object time_header(py::object const& plain, py::args const& args,
                                  py::kwargs const& kwargs) {
        namespace fs = std::filesystem;
        auto const began = fs::file_time_type::clock::now();
        py::object header = plain(*args, **kwargs);
        bookkeeping([&] {
            hook_recorder<>::record<&HookCounts::header_time>(fs::file_time_type::clock::now() -
                                                              began);
            for (auto const& built : matching_paths(text_of(header) + ".?ch"))
                hook_recorder<>::record<&HookCounts::built_headers>(
                    fs::last_write_time(built) > began ? 1 : 0);
        });
        return header;
    }

    bool was_empty_ = false;
    bool is_filled_ = false;
    /// A version that lacks the function precompiles nothing.
    module_hook hook_{"torch._inductor.codecache", [](module_hook& hook, py::object const& module) {
                          hook.wrap(module, "_precompile_header", time_header);
                      }};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
