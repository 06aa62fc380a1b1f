#pragma once
// Where a `bench` or a `watch` gets its events. Python may end these in any order.
#include <runsheet/format/json_value.hpp>
#include <runsheet/record/event_sink.hpp>

#include <cstdint>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace runsheet::detail {

/// Keeps a copy of each event of its lifetime, and the layers below still get them. What it changed
/// is put back once the layers above it have ended too. The caller's GIL guards the layers.
class event_layer {
public:
    event_layer() {
        for (auto const& below : layers()) {
            if (below.is_open && below.only_thread &&
                below.only_thread != std::this_thread::get_id())
                throw std::logic_error{
                    "another thread is in bench, and each would disturb the other"};
        }
        own_ = &layers().emplace_back();
        own_->earlier = events().writer.give_rows_to(
            [own = own_](std::string_view table, std::string_view json) {
                if (own->is_open && table != "results") own->rows.emplace_back(table, json);
                if (own->earlier) own->earlier(table, json);
            });
    }
    event_layer(event_layer const&) = delete;
    event_layer& operator=(event_layer const&) = delete;
    ~event_layer() { take_rows(); }

    void log_to(event_target target) { own_->logging.emplace(std::move(target)); }

    /// For a sampler, which redirects the log by itself.
    void keep_other_threads_out() { own_->only_thread = std::this_thread::get_id(); }

    [[nodiscard]] std::uint64_t lost() const { return own_->logging ? own_->logging->lost() : 0; }

    /// Ends it.
    by_name<std::string> take_rows() {
        if (own_ == nullptr) return {};
        events().flush();
        own_->is_open = false;
        auto rows = std::move(std::exchange(own_, nullptr)->rows);
        for (; !layers().empty() && !layers().back().is_open; layers().pop_back())
            events().writer.give_rows_to(layers().back().earlier);
        return rows;
    }

private:
    struct layer {
        bool is_open = true;
        by_name<std::string> rows{};
        row_receiver earlier{};
        std::optional<event_redirection> logging{};
        std::optional<std::thread::id> only_thread{};
    };

    /// Never destroyed, since a region may still be open when the process exits.
    static std::list<layer>& layers() {
        static auto* const all = new std::list<layer>;
        return *all;
    }

    layer* own_;
};

} // namespace runsheet::detail
