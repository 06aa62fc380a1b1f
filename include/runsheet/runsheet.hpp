#pragma once
// Schemas, writers, recording, timed runs and suites. Needs only Boost's headers.
#include <runsheet/schema/language.hpp>

#include <runsheet/format/csv.hpp>
#include <runsheet/format/json.hpp>
#include <runsheet/measure/cpu_counters_probe.hpp>
#include <runsheet/measure/do_not_optimize.hpp>
#include <runsheet/measure/recording_probe.hpp>
#include <runsheet/measure/resource_probe.hpp>
#include <runsheet/measure/timed_cache.hpp>
#include <runsheet/measure/timed_run.hpp>
#include <runsheet/metrics/cache_timings.hpp>
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/dynamo_counters.hpp>
#include <runsheet/metrics/fusion_event.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/recorder.hpp>
#include <runsheet/schema/per_iteration.hpp>

#include <runsheet/suite/registration.hpp>
#include <runsheet/terminal/text.hpp>

#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
