// library_runsheet.cpp, for prometheus-cpp.
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

void note_plan(double load, double cost) {
    static prometheus::Registry all;
    static auto& plans = prometheus::BuildCounter().Name("plans").Register(all).Add({});
    static auto& loads = prometheus::BuildGauge().Name("load").Register(all).Add({});
    static auto& costs = prometheus::BuildHistogram().Name("cost").Register(all).Add(
        {}, prometheus::Histogram::BucketBoundaries{1, 10, 100});
    plans.Increment();
    loads.Set(load);
    costs.Observe(cost);
}
