// The stand-in's range profiler. It takes three passes, and knows every metric with "__" in it.
#include "machine.hpp"

#include <runsheet/cuda/profiler_abi.hpp>

#include <cstring>

using namespace runsheet::detail::cupti;

namespace {

stand_in::machine& m = stand_in::the_machine();

int expect(bool holds, char const* function) {
    if (!holds) m.violations.push_back(std::string{function} + " out of order");
    return m.enter(function);
}

} // namespace

extern "C" {

int cuptiProfilerInitialize(initialize* /*p*/) { return m.enter(__func__); }
int cuptiDeviceGetChipName(get_chip* p) { return p->chip = "GH100", m.enter(__func__); }
int cuptiProfilerHostInitialize(make_host* p) { return p->host = &m, m.enter(__func__); }
int cuptiProfilerHostDeinitialize(drop_host* /*p*/) { return m.enter(__func__); }
int cuptiProfilerHostGetConfigImageSize(get_config_size* p) {
    return p->config_size = 8, m.enter(__func__);
}
int cuptiProfilerHostGetConfigImage(get_config* p) { return expect(p->config_size == 8, __func__); }
int cuptiRangeProfilerGetCounterDataSize(get_image_size* p) {
    return p->image_size = 8, m.enter(__func__);
}
int cuptiRangeProfilerCounterDataImageInitialize(clear_image* p) {
    return expect(p->image_size == 8, __func__);
}
int cuptiRangeProfilerSetConfig(set_config* /*p*/) { return m.passes_left = 3, m.enter(__func__); }
int cuptiRangeProfilerStart(start_pass* /*p*/) { return expect(m.passes_left > 0, __func__); }
int cuptiRangeProfilerPushRange(push_range* /*p*/) {
    return m.counting = true, m.counted = 0, m.enter(__func__);
}
int cuptiRangeProfilerPopRange(pop_range* /*p*/) { return m.counting = false, m.enter(__func__); }
int cuptiRangeProfilerDecodeData(decode_data* /*p*/) {
    return expect(m.passes_left == 0, __func__);
}
int cuptiRangeProfilerDisable(disable_profiler* /*p*/) {
    return --m.profilers, m.counting = false, m.enter(__func__);
}

int cuptiRangeProfilerEnable(enable_profiler* p) {
    if (int const error = expect(m.profilers == 0 && p->context != nullptr, __func__)) return error;
    ++m.profilers;
    p->profiler = &m;
    return 0;
}

int cuptiProfilerHostConfigAddMetrics(add_metrics* p) {
    for (std::size_t i = 0; i < p->count; ++i) {
        if (std::strstr(p->names[i], "__") == nullptr) return 1;
    }
    return m.enter(__func__);
}

int cuptiRangeProfilerStop(stop_pass* p) {
    p->all_submitted = --m.passes_left == 0 ? 1 : 0;
    return expect(!m.counting, __func__);
}

int cuptiProfilerHostEvaluateToGpuValues(evaluate* p) {
    for (std::size_t i = 0; i < p->count; ++i)
        p->values[i] = m.counted * static_cast<double>(std::strlen(p->names[i]));
    return m.enter(__func__);
}
}
