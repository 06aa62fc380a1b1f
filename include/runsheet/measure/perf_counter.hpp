#pragma once
#include <runsheet/measure/thread_ids.hpp>
#include <runsheet/record/file.hpp>

#include <cerrno>
#include <cstdint>

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace runsheet::detail {

/// One perf event, counted in user space over every thread that exists or is started meanwhile.
class perf_counter {
public:
    void open(std::uint32_t type, std::uint64_t event) {
        *this = {};
        perf_event_attr wanted{};
        wanted.size = sizeof wanted;
        wanted.type = type;
        wanted.config = event;
        wanted.disabled = wanted.inherit = wanted.exclude_kernel = wanted.exclude_hv = 1;
        wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

        // `inherit` reaches only later threads, so each one that exists needs its own event.
        for (pid_t const thread : thread_ids()) {
            auto const fd =
                syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
            if (fd >= 0) {
                events_.emplace_back(static_cast<int>(fd));
            } else if (errno != ESRCH) {
                return give_up(refusal(errno));
            }
        }
        if (events_.empty()) give_up("cannot list the threads in /proc/self/task");
    }

    void enable() const {
        for (auto const& event : events_) ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
    }
    void disable() const {
        for (auto const& event : events_) ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
    }

    /// The count, after which the counter is closed. If it is empty, `why_missing` says why.
    std::optional<std::uint64_t> take() {
        std::optional<std::uint64_t> total;
        for (auto const& event : std::exchange(events_, {})) {
            struct {
                std::uint64_t count, enabled, running;
            } reading{};
            if (read(event.get(), &reading, sizeof reading) != sizeof reading) {
                give_up("the counter could not be read");
            } else if (reading.running < reading.enabled) {
                give_up("the counter ran for only part of the time; something else, such as "
                        "perf or the NMI watchdog, is using the CPU's counters");
            }
            total = total.value_or(0) + reading.count;
        }
        return why_missing_.empty() ? total : std::nullopt;
    }

    [[nodiscard]] std::string const& why_missing() const { return why_missing_; }

private:
    static std::string refusal(int error) {
        std::string said = "perf_event_open: " + std::generic_category().message(error);
        if (error == EACCES || error == EPERM) {
            return said + "; set kernel.perf_event_paranoid to 2 or less, or grant CAP_PERFMON";
        }
        if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV) {
            return "this CPU or virtual machine does not offer the counter (" + said + ")";
        }
        return said;
    }

    void give_up(std::string reason) {
        events_.clear();
        why_missing_ = std::move(reason);
    }

    std::vector<unique_fd> events_;
    std::string why_missing_;
};

} // namespace runsheet::detail
