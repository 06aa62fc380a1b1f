#pragma once
// What turns the log on, in a program that has no harness.
#include <runsheet/record/compiled_out.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/schema/if_used.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

namespace runsheet {

/// How an `event_log` writes its files.
struct event_log_options {
    /// Each thread holds up to 64 KiB of each table, which a crash loses.
    bool buffered = false;
    /// A table's file that has reached this becomes `<table>.old.jsonl`, in place of the one
    /// before.
    std::optional<bytes> file_limit{};
};

inline namespace RUNSHEET_RECORDING_NAMESPACE {

/// Turns the log on for its lifetime. Unless it is buffered, each row reaches its file before
/// `log_event` returns. Losses are reported on standard error.
template <class IfUsed = detail::if_used>
class [[nodiscard]] basic_event_log {
public:
    explicit basic_event_log([[maybe_unused]] std::string const& directory = "output",
                             [[maybe_unused]] event_log_options const& options = {}) {
        if constexpr (detail::recording_compiled_in) {
            detail::event_target target{.directory = detail::absolute_path(directory),
                                        .run = detail::new_run_id()};
            if (options.file_limit) target.file_limit = options.file_limit->count;
            if (options.buffered) {
                target.held_bytes =
                    std::min<std::uint64_t>(65'536, target.file_limit.value_or(UINT64_MAX) / 2);
                // `exit` destroys no local variable.
                [[maybe_unused]] static int const hooked =
                    std::atexit([] { detail::events().flush(); });
            }
            open_.emplace(std::move(target));
        }
    }
    basic_event_log(basic_event_log const&) = delete;
    basic_event_log& operator=(basic_event_log const&) = delete;
    ~basic_event_log() {
        flush();
        if (open_ && open_->lost() != 0) {
            std::fprintf(stderr, "runsheet: %s\n", open_->describe_losses().c_str());
        }
    }

    /// Writes the rows that any thread holds.
    void flush() const {
        if (open_) detail::events().flush();
    }

    /// The rows and artifacts that could not be written so far.
    [[nodiscard]] std::uint64_t lost() const { return open_ ? open_->lost() : 0; }

private:
    std::optional<detail::basic_event_redirection<IfUsed>> open_;
};
using event_log = basic_event_log<>;

/// For its lifetime, `receive(table, json)` gets each event row of this process, and each result,
/// whose table is `results`. Calls come one at a time, on whichever thread writes the row. With no
/// log on, it turns on one that has no files. Only the innermost sink gets rows.
template <class IfUsed = detail::if_used>
class [[nodiscard]] basic_row_sink {
public:
    explicit basic_row_sink(detail::row_receiver receive)
        : own_log_{detail::event_target{.directory = {}, .run = detail::new_run_id()}, true},
          place_{detail::events().begin_receiver(std::move(receive))} {}
    basic_row_sink(basic_row_sink const&) = delete;
    basic_row_sink& operator=(basic_row_sink const&) = delete;
    ~basic_row_sink() {
        detail::events().flush();
        detail::events().end_receiver(place_);
    }

private:
    detail::basic_event_redirection<IfUsed> own_log_;
    detail::event_sink::receiver_place place_;
};
using row_sink = basic_row_sink<>;

} // namespace RUNSHEET_RECORDING_NAMESPACE
} // namespace runsheet
