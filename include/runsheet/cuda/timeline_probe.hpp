#pragma once
#include <runsheet/cuda/fold/timeline.hpp>
#include <runsheet/cuda/trace/nvtx.hpp>
#include <runsheet/cuda/trace/traced_part.hpp>
#include <runsheet/metrics/fold/window_totals.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/schema/concat.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet {
namespace detail {

/// Asked for beforehand, since nothing may call CUPTI while records are being decoded.
inline call_names names_of_calls() try {
    call_names names;
    decltype(cupti::extras::call_name) const name_of =
        cupti::extras{process_wide<tracer>().load().api.library}.call_name;
    for (auto const& [kind, domain] : {std::pair{cupti::driver_kind, cupti::driver_domain},
                                       {cupti::runtime_kind, cupti::runtime_domain}}) {
        for (std::uint32_t id = 1; id < 2048; ++id) {
            char const* name = nullptr;
            if (name_of(domain, id, &name) != cupti::success || name == nullptr) continue;
            // Less suffixes such as _v7000 and _ptsz. The runtime's inner calls begin with __.
            std::string_view const text = name;
            names[{kind, id}] = text.substr(0, text.find('_', text.find_first_not_of('_')));
        }
    }
    return names;
} catch (std::runtime_error const&) {
    return {};
}

} // namespace detail

/// Writes a run's ranges, CUDA calls and GPU work as a file that Perfetto opens. Make it before the
/// program's first NVTX call; making it starts the driver.
class timeline_probe {
public:
    static constexpr runsheet::pass pass = runsheet::pass::timeline;

    /// Each run replaces `path`. With none, each gets a new file under `traces/` of the output
    /// folder.
    explicit timeline_probe(std::string path = {}) : chosen_{std::move(path)} {}

    void prepare() {
        std::string const folder = detail::events().directory();
        link_ = !chosen_.empty() ? chosen_
                                 : detail::concat({"traces/", detail::new_run_id(), ".trace.json"});
        path_ = detail::absolute_path(
            chosen_.empty() && !folder.empty() ? detail::concat({folder, "/", link_}) : link_);
        if (call_names_.empty()) call_names_ = detail::names_of_calls();
        writer_ = std::make_shared<detail::timeline>(path_, call_names_);
        part_.prepare(writer_);
    }
    void start() {
        if (!part_.prepared()) prepare();
        part_.start();
    }
    void stop() { part_.stop(); }

    GpuTimeline collect(sample_info& info) {
        auto const window = part_.take();
        std::string const failure = !window ? part_.why_unavailable() : writer_->finish();
        writer_.reset();
        if (!failure.empty()) {
            info.explain_nulls(GpuTimeline{}, failure);
            return {};
        }
        if (auto const reason = why_incomplete(*window); !reason.empty())
            info.warn(detail::concat({"the timeline is incomplete: ", reason}));
        if (!why_unseen_.empty())
            info.warn(detail::concat({"the timeline has no ranges: ", why_unseen_}));
        return {link_};
    }

private:
    std::string chosen_;
    std::string why_unseen_ = detail::route_nvtx_to_cupti();
    detail::call_names call_names_;
    std::string link_;
    std::string path_;
    std::shared_ptr<detail::timeline> writer_;
    detail::traced_part part_;
};

} // namespace runsheet
