#pragma once
#include <runsheet/metrics/resource_usage.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <sys/resource.h>

namespace runsheet {

/// Fills `ResourceUsage`. So that each run has its own peak, it resets the process's high-water
/// mark, which `getrusage` and `time -v` also report.
class resource_probe {
public:
    void prepare() {
        no_peak_.clear();
        or_explain(no_peak_, [] {
            char const* const path = "/proc/self/clear_refs";
            detail::unique_fd const file{open(path, O_WRONLY | O_CLOEXEC)};
            if (!file) detail::throw_errno("write", path);
            detail::write_all(file.get(), "5", path);
        });
    }

    void start() {
        before_ = used_now();
        if (!earlier_child_) earlier_child_ = before_.largest_child;
    }

    void stop() { after_ = used_now(); }

    /// The peak is read here, since other probes may still be running at `stop`.
    template <std::same_as<sample_info> Info> // See `only_with`.
    ResourceUsage collect(Info& info) const {
        ResourceUsage usage{.minor_page_faults = after_.minor - before_.minor,
                            .major_page_faults = after_.major - before_.major,
                            .voluntary_context_switches = after_.voluntary - before_.voluntary,
                            .involuntary_context_switches =
                                after_.involuntary - before_.involuntary};
        std::string no_peak = no_peak_;
        if (no_peak.empty()) or_explain(no_peak, [&] { usage.peak_resident.observe(peak()); });
        info.explain_nulls(usage, no_peak);
        return usage;
    }

private:
    /// The kernel's totals for this process, and for the children that it has waited for.
    struct totals {
        std::uint64_t minor = 0, major = 0, voluntary = 0, involuntary = 0;
        std::uint64_t children_faults = 0; ///< Every child has some.
        std::uint64_t largest_child = 0;   ///< In bytes.
    };

    static totals used_now() {
        rusage own{};
        rusage children{};
        getrusage(RUSAGE_SELF, &own);
        getrusage(RUSAGE_CHILDREN, &children);
        auto const count = [](long value) { return static_cast<std::uint64_t>(value); };
        return {count(own.ru_minflt + children.ru_minflt),
                count(own.ru_majflt + children.ru_majflt),
                count(own.ru_nvcsw + children.ru_nvcsw),
                count(own.ru_nivcsw + children.ru_nivcsw),
                count(children.ru_minflt),
                count(children.ru_maxrss) * 1024};
    }

    // The kernel keeps one mark for all children, and it cannot be reset.
    template <class = detail::if_used>
    [[nodiscard]] bytes peak() const {
        std::uint64_t const own = high_water_mark();
        if (after_.children_faults == before_.children_faults || after_.largest_child <= own)
            return {own};
        if (after_.largest_child == earlier_child_)
            throw std::runtime_error{"a larger child ran earlier, and hides this one's peak"};
        return {after_.largest_child};
    }

    // Not ru_maxrss, which also remembers the peak of the program that exec replaced.
    template <class = detail::if_used>
    static std::uint64_t high_water_mark() {
        std::string const status = detail::read_file("/proc/self/status");
        std::string const label = "\nVmHWM:";
        auto const at = status.find(label);
        if (at == std::string::npos) throw std::runtime_error{"/proc/self/status has no VmHWM"};
        return std::strtoull(status.c_str() + at + label.size(), nullptr, 10) * 1024;
    }

    template <class Step>
    static void or_explain(std::string& reason, Step step) {
        try {
            step();
        } catch (std::exception const& error) {
            reason = error.what();
        }
    }

    totals before_, after_;
    std::optional<std::uint64_t> earlier_child_; ///< The largest before the first run.
    std::string no_peak_;
};

} // namespace runsheet
