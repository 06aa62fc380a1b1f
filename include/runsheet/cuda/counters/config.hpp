#pragma once
// The half of the range profiler that needs no GPU: from names to a plan, and from data to values.
#include <runsheet/cuda/counters/metric_names.hpp>
#include <runsheet/cuda/counters/profiler_abi.hpp>
#include <runsheet/cuda/driver/loader.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstdint>
#include <dlfcn.h>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Returns CUPTI's result. Throws where this CUPTI has no range profiler.
template <class Parameters>
int try_profiler(cupti_library const& cupti, Parameters& parameters) {
    void* const function = dlsym(cupti.api.library, Parameters::function);
    if (function == nullptr)
        fail<std::runtime_error>(
            {"hardware counters need CUPTI 12.6 Update 2 or later, which ", cupti.path, " is not"});
    return reinterpret_cast<int (*)(Parameters*)>(function)(&parameters);
}

/// Returns the parameters with their outputs, or throws the explanation.
template <class Parameters>
Parameters call_profiler(cupti_library const& cupti, Parameters parameters) {
    cupti.require(try_profiler(cupti, parameters), Parameters::function);
    return parameters;
}

/// CUPTI opens these by their bare names, which finds them only if they are loaded or on the path.
inline void preload_nvperf(cupti_library const& cupti) {
    std::string const folder = cupti.path.substr(0, cupti.path.rfind('/') + 1);
    for (char const* const name : {"libnvperf_host.so", "libnvperf_target.so"})
        dlopen((folder + name).c_str(), RTLD_LAZY);
}

/// One metric's reading, or why there is none.
struct metric_value {
    double number = 0;
    std::string why_not{};
};

/// The metrics that are wanted, as one chip names them.
class counter_config {
public:
    /// Throws `std::invalid_argument` for a name that `chip` lacks, which may be mistyped. One of
    /// `GpuCounters` is not, and only has no value there. `wanted` must outlive it.
    counter_config(cupti_library const& cupti, std::string chip,
                   std::span<char const* const> wanted)
        : cupti_{&cupti}, chip_{std::move(chip)}, names_{wanted.begin(), wanted.end()},
          blank_(wanted.size()) {
        host_ = host_for(names_);
        if (!host_) {
            names_.clear();
            for (std::size_t i = 0; i < wanted.size(); ++i) find(wanted[i], blank_[i]);
            if (names_.empty()) throw std::runtime_error{blank_.front().why_not};
            host_ = host_for(names_);
        }
        if (!host_) cupti.require(cupti::invalid_parameter, cupti::add_metrics::function);
        plan_.resize(call_profiler(cupti, cupti::get_config_size{.host = host_.get()}).config_size);
        call_profiler(cupti, cupti::get_config{.host = host_.get(),
                                               .config_size = plan_.size(),
                                               .config = plan_.data()});
    }

    /// Of those that the chip has.
    [[nodiscard]] std::vector<char const*> const& names() const { return names_; }
    [[nodiscard]] std::vector<std::uint8_t> const& plan() const { return plan_; }

    /// One for each that was wanted.
    [[nodiscard]] std::vector<metric_value>
    values_in(std::vector<std::uint8_t> const& image) const {
        std::vector<double> numbers(names_.size());
        call_profiler(*cupti_, cupti::evaluate{.host = host_.get(),
                                               .image = image.data(),
                                               .image_size = image.size(),
                                               .names = names_.data(),
                                               .count = names_.size(),
                                               .values = numbers.data()});
        auto values = blank_;
        for (auto next = numbers.begin(); auto& value : values) {
            if (value.why_not.empty()) value.number = *next++;
        }
        return values;
    }

private:
    /// Null if the chip lacks one of them. A host that has refused one name refuses good ones too.
    [[nodiscard]] std::shared_ptr<void> host_for(std::vector<char const*> const& names) const {
        std::shared_ptr<void> host{
            call_profiler(*cupti_, cupti::make_host{.chip = chip_.c_str()}).host,
            [library = cupti_](void* held) {
                cupti::drop_host parameters{.host = held};
                try_profiler(*library, parameters);
            }};
        cupti::add_metrics all{.host = host.get(), .names = names.data(), .count = names.size()};
        int const result = try_profiler(*cupti_, all);
        if (result == cupti::invalid_parameter) return nullptr;
        cupti_->require(result, cupti::add_metrics::function);
        return host;
    }

    /// Adds the chip's name for a metric, or else says why it has no value.
    void find(char const* wanted, metric_value& value) {
        std::string_view const name = wanted;
        // The GB20x chips spell these two in another way.
        char const* const other = name == "dram__bytes_read.sum"    ? "dram__bytes_op_read.sum"
                                  : name == "dram__bytes_write.sum" ? "dram__bytes_op_write.sum"
                                                                    : nullptr;
        for (char const* const spelling : {wanted, other}) {
            if (spelling != nullptr && host_for({spelling})) return names_.push_back(spelling);
        }
        value.why_not = concat({"the GPU, a ", chip_, ", has no CUPTI metric ", wanted});
        if (std::ranges::count(metric_names<GpuCounters>(), name) == 0) {
            fail<std::invalid_argument>(
                {value.why_not,
                 "; `ncu --query-metrics` lists them, and each needs a suffix such as .sum"});
        }
    }

    cupti_library const* cupti_;
    std::string chip_;
    std::vector<char const*> names_;
    std::vector<metric_value> blank_;
    std::shared_ptr<void> host_;
    std::vector<std::uint8_t> plan_;
};

} // namespace runsheet::detail
