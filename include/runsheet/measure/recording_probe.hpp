#pragma once
#include <runsheet/record/compiled_out.hpp>
#include <runsheet/record/recorder_storage.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <memory>

namespace runsheet {
inline namespace RUNSHEET_RECORDING_NAMESPACE {

/// Gives what all threads added through `recorder<Schema>` during the timed run.
template <schema Schema>
class recording_probe {
    using storage = detail::recorder_storage<Schema>;

public:
    recording_probe() = default;
    recording_probe(recording_probe const& /*other*/) {}
    recording_probe& operator=(recording_probe const&) = delete;
    ~recording_probe() { stop(); }

    /// Allocates what `start` needs, so that no other probe counts that.
    void prepare() {
        stop();
        window_ = std::make_unique<typename storage::window>();
        if constexpr (detail::recording_compiled_in) detail::process_wide<storage>().make_room();
        prepared_ = true;
    }

    void start() {
        if (!prepared_) prepare();
        prepared_ = false;
        if constexpr (detail::recording_compiled_in) {
            detail::process_wide<storage>().open(*window_);
            open_ = true;
        }
    }

    void stop() {
        if (std::exchange(open_, false)) detail::process_wide<storage>().close(*window_);
    }

    /// Throws `std::range_error` if a counter outgrew its member.
    Schema collect(sample_info& info) const {
        if constexpr (detail::recording_compiled_in) {
            window_->explain_nulls(info);
        } else {
            for (auto const key : keys<Schema>)
                info.missing.emplace(key, "recording is compiled out by RUNSHEET_NO_RECORDING");
        }
        return window_->checked_totals();
    }

private:
    std::unique_ptr<typename storage::window> window_ =
        std::make_unique<typename storage::window>();
    bool prepared_ = false;
    bool open_ = false;
};

} // namespace RUNSHEET_RECORDING_NAMESPACE
} // namespace runsheet
