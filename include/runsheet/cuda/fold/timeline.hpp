#pragma once
// Writes records as Chrome's trace JSON while they are decoded.
#include <runsheet/cuda/fold/kernel_table.hpp>
#include <runsheet/cuda/fold/records.hpp>
#include <runsheet/cuda/fold/trace_events.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The names of API calls, by their kind of record and their id.
using call_names = std::map<std::pair<std::uint32_t, std::uint32_t>, std::string>;

class timeline final : public record_observer {
public:
    timeline(std::string path, call_names names)
        : path_{std::move(path)}, call_names_{std::move(names)} {}

    [[nodiscard]] std::vector<std::uint32_t> kinds() const override {
        return {cupti::marker_kind, cupti::runtime_kind, cupti::driver_kind};
    }

    void add(activity_record const& record) override {
        origin_ = record.origin();
        if (auto const work = record.work()) {
            if (record.nanoseconds()) add_work(record, *work);
        } else if (record.is_call()) {
            add_call(record);
        } else if (auto const mark = range_mark::of(record)) {
            add_mark(record, *mark);
        }
    }

    /// Returns why the file could not be written, or nothing.
    std::string finish() {
        put_ranges();
        pending_ += "\n]}\n";
        flush();
        if (!failure_.empty()) unlink(path_.c_str());
        return failure_;
    }

private:
    struct lane {
        std::size_t process; ///< 1 is the host, and the GPUs follow.
        std::size_t number;
        interval used{};
    };

    struct half_range {
        range_mark mark;
        std::string name;
    };

    struct whole_range {
        std::uint32_t thread;
        interval time;
        bool changes_thread;
        std::string name;
    };

    void flush() {
        try {
            if (failure_.empty() && !file_) file_ = create_file(path_, O_WRONLY | O_TRUNC);
            require_room(written_ += pending_.size(), path_);
            if (failure_.empty()) write_all(file_.get(), pending_, path_);
        } catch (std::system_error const& error) {
            failure_ = error.what();
        }
        pending_.clear();
    }

    template <std::derived_from<chrome_trace::event> Event>
    void put(Event const& event) {
        pending_ += std::exchange(separator_, ",\n");
        pending_ += json_of(event);
        if (pending_.size() >= 65536) flush();
    }

    static chrome_trace::thousandths microseconds(std::uint64_t nanoseconds) {
        return chrome_trace::thousandths{static_cast<std::int64_t>(nanoseconds)};
    }

    template <class Details>
    void put_slice(char const* category, std::string_view name, lane const& on, interval time,
                   Details const& details) {
        put(chrome_trace::slice<Details>{{"X", name, on.process, on.number},
                                         category,
                                         microseconds(time.start - origin_),
                                         microseconds(time.end - time.start),
                                         details});
    }

    void put_arrow(char const* end, lane const& on, std::uint64_t time, std::uint32_t id) {
        put(chrome_trace::arrow{
            {end, "launch", on.process, on.number}, id, microseconds(time - origin_)});
    }

    lane new_lane(std::size_t process, std::string const& name) {
        lane const track{process, ++lane_count_ + 1000};
        auto const put_title = [&](char const* what, std::string const& text) {
            put(chrome_trace::title{{"M", what, track.process, track.number}, {{"name", text}}});
        };
        if (processes_.insert(process).second)
            put_title("process_name", process == 1 ? "Host" : concat({"GPU ", process - 2}));
        put_title("thread_name", name);
        return track;
    }

    /// A thread's calls are on its lane 0.
    lane const& host_lane(std::uint32_t thread, std::size_t which = 0) {
        auto& [number, lanes] = threads_[thread];
        if (lanes.empty()) number = threads_.size();
        while (lanes.size() <= which)
            lanes.push_back(
                new_lane(1, concat({"Thread ", number, lanes.empty() ? "" : ", continued"})));
        return lanes[which];
    }

    /// Viewers drop slices that overlap on a lane, as a graph's branches do, so those get more.
    lane const& stream_lane(activity_record const& record) {
        auto const stream =
            record.at(record.is_kernel() ? cupti::kernel_stream_at : cupti::stream_at);
        auto const context =
            record.at(record.is_kernel() ? cupti::kernel_context_at : cupti::context_at);
        auto& lanes = streams_[{record.device(), context, stream}];
        interval const time = record.time();
        for (auto& track : lanes) {
            bool const overlaps = time.start < track.used.end && time.end > track.used.start;
            if (overlaps && (lanes.size() < 64 || &track != &lanes.back())) continue;
            track.used = {std::min(track.used.start, time.start),
                          std::max(track.used.end, time.end)};
            return track;
        }
        std::string const name = concat({"Stream ", stream, lanes.empty() ? "" : ", continued"});
        lanes.push_back(new_lane(record.device() + std::size_t{2}, name));
        lanes.back().used = time;
        return lanes.back();
    }

    void add_work(activity_record const& record, gpu_work work) {
        lane const& on = stream_lane(record);
        chrome_trace::call_details const call{record.correlation()};
        if (work == gpu_work::kernel) {
            auto const [grid, block] =
                record.at<std::array<std::array<std::uint32_t, 3>, 2>>(cupti::kernel_sizes_at);
            auto const [known, fresh] =
                kernel_names_.emplace(record.text_at(cupti::kernel_name_at), "");
            if (fresh) known->second = demangled(known->first);
            put_slice("kernel", known->second, on, record.time(),
                      chrome_trace::kernel_details{call, grid, block});
        } else {
            constexpr std::array names{
                "",     "copy to device", "copy to host", "copy on device", "copy to peer",
                "copy", "memset"};
            put_slice(
                "memory", names.at(static_cast<std::size_t>(work)), on, record.time(),
                chrome_trace::memory_details{call, record.at<std::uint64_t>(cupti::bytes_at)});
        }
        put_arrow("f", on, record.time().start, record.correlation());
    }

    void add_call(activity_record const& record) {
        interval const time{record.time_at(cupti::call_start_at),
                            record.time_at(cupti::call_end_at)};
        if (!record.fits(time)) return;
        auto const id = record.at(cupti::call_id_at);
        auto const known = call_names_.find({record.kind(), id});
        std::string const name =
            known != call_names_.end() ? known->second : concat({"CUDA call ", id});
        lane const& on = host_lane(record.at(cupti::call_thread_at));
        auto const correlation = record.at(cupti::call_correlation_at);
        put_slice("call", name, on, time, chrome_trace::call_details{correlation});
        for (char const* const verb : {"Launch", "Memcpy", "Memset"}) {
            if (name.find(verb) != std::string::npos)
                return put_arrow("s", on, time.start, correlation);
        }
    }

    /// Where two threads share a range, its end can arrive first.
    void add_mark(activity_record const& record, range_mark mark) {
        half_range one{mark, mark.starts ? range_mark::name_of(record) : ""};
        auto waiting = halves_.extract(mark.id);
        if (!waiting) return void(halves_.emplace(mark.id, std::move(one)));
        half_range& other = waiting.mapped();
        if (!one.mark.starts) std::swap(one, other);
        interval const time{one.mark.time, other.mark.time};
        if (record.fits(time))
            ranges_.push_back(
                {one.mark.thread, time, one.mark.thread != other.mark.thread, std::move(one.name)});
    }

    /// Ranges from nvtxRangeStart need not nest, so each goes to the first lane where it does. One
    /// that another thread ends may end inside a call, so it keeps off the lane of calls.
    void put_ranges() {
        std::ranges::sort(ranges_, {}, [](whole_range const& range) {
            return std::pair{range.time.start, ~range.time.end};
        });
        std::map<std::pair<std::uint32_t, std::size_t>, std::vector<std::uint64_t>> open_ends;
        for (auto const& [thread, time, changes_thread, name] : ranges_) {
            for (std::size_t which = changes_thread ? 1 : 0;; ++which) {
                auto& ends = open_ends[{thread, which}];
                while (!ends.empty() && ends.back() <= time.start) ends.pop_back();
                if (!ends.empty() && ends.back() < time.end) continue;
                ends.push_back(time.end);
                put_slice("range", name, host_lane(thread, which), time,
                          chrome_trace::named_texts{});
                break;
            }
        }
    }

    std::string path_;
    call_names call_names_;
    unique_fd file_;
    std::size_t written_ = 0;
    std::string failure_;
    std::string pending_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
    char const* separator_ = "\n";
    std::size_t lane_count_ = 0;
    std::set<std::size_t> processes_;
    std::map<std::uint32_t, std::pair<std::size_t, std::vector<lane>>> threads_; ///< Numbered.
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::vector<lane>> streams_;
    std::map<std::string, std::string> kernel_names_;
    std::map<std::uint32_t, half_range> halves_;
    std::vector<whole_range> ranges_;
    std::uint64_t origin_ = 0;
};

} // namespace runsheet::detail
