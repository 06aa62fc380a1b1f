#pragma once
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/thread_ids.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace runsheet::detail {

/// The types of the PMUs of a CPU that has several kinds of core, or else just 0, which stands for
/// the only one. Those of cores are the ones that list their CPUs.
template <class = if_used>
inline std::vector<std::uint64_t>
core_pmus(std::string const& folder = "/sys/bus/event_source/devices") {
    std::vector<std::uint64_t> types;
    for (std::string path : matching_paths(concat({folder, "/*/cpus"}))) {
        path.replace(path.rfind('/'), std::string::npos, "/type");
        types.push_back(std::strtoull(read_file(path).c_str(), nullptr, 10));
    }
    return types.size() > 1 ? types : std::vector<std::uint64_t>{0};
}

/// One perf event, counted in user space over every thread that exists or is started meanwhile.
template <class = if_used>
class basic_perf_counter {
public:
    /// An event counts on one kind of core, so each of `pmus` gets its own.
    void open(std::uint32_t type, std::uint64_t event,
              std::vector<std::uint64_t> const& pmus = {0}) {
        *this = {};
        perf_event_attr wanted{};
        wanted.size = sizeof wanted;
        wanted.type = type;
        wanted.disabled = wanted.inherit = wanted.exclude_kernel = wanted.exclude_hv = 1;
        wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

        // `inherit` reaches only later threads, so each one that exists needs its own events.
        for (pid_t const thread : thread_ids()) {
            std::vector<unique_fd> events;
            for (std::uint64_t const pmu : pmus) {
                wanted.config = pmu << 32U | event;
                auto const fd =
                    syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
                if (fd < 0 && errno != ESRCH) return give_up(refusal(errno));
                if (fd >= 0) events.emplace_back(static_cast<int>(fd));
            }
            if (events.size() == pmus.size()) by_thread_.push_back(std::move(events));
        }
        if (by_thread_.empty()) give_up("cannot list the threads in /proc/self/task");
    }

    void enable() const {
        for (auto const& events : by_thread_) {
            for (auto const& event : events) ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
        }
    }

    /// In reverse, so that all of a thread's events are enabled for as long as its last is.
    void disable() const {
        for (auto const& events : by_thread_) {
            for (auto at = events.size(); at-- != 0;)
                ioctl(events[at].get(), PERF_EVENT_IOC_DISABLE, 0);
        }
    }

    /// The count, after which the counter is closed. If it is empty, `why_missing` says why.
    std::optional<std::uint64_t> take() {
        std::optional<std::uint64_t> total;
        for (auto const& events : std::exchange(by_thread_, {})) {
            struct {
                std::uint64_t count, enabled, running;
            } reading{};
            std::uint64_t running = 0;
            for (auto const& event : events) {
                if (read(event.get(), &reading, sizeof reading) != sizeof reading)
                    give_up("the counter could not be read");
                running += reading.running;
                total = total.value_or(0) + reading.count;
            }
            if (running < reading.enabled) {
                give_up("the counter ran for only part of the time; something else, such as "
                        "perf or the NMI watchdog, is using the CPU's counters");
            }
        }
        return why_missing_.empty() ? total : std::nullopt;
    }

    [[nodiscard]] std::string const& why_missing() const { return why_missing_; }

private:
    static std::string refusal(int error) {
        std::string said = concat({"perf_event_open: ", std::generic_category().message(error)});
        if (error == EACCES || error == EPERM) {
            return concat(
                {said, "; set kernel.perf_event_paranoid to 2 or less, or grant CAP_PERFMON"});
        }
        if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV) {
            return concat({"this CPU or virtual machine does not offer the counter (", said, ")"});
        }
        return said;
    }

    void give_up(std::string reason) {
        by_thread_.clear();
        why_missing_ = std::move(reason);
    }

    std::vector<std::vector<unique_fd>> by_thread_;
    std::string why_missing_;
};
using perf_counter = basic_perf_counter<>;

} // namespace runsheet::detail
