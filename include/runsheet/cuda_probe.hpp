#pragma once

// Schemas, `timed_run`, `cuda_probe` and `to_json`: what a harness of your own needs for GPU time.
// It is quicker to compile than cuda.hpp, which has the other GPU probes too.

#include <runsheet/schema/language.hpp>

#include <runsheet/cuda/cuda_probe.hpp>
#include <runsheet/format/json.hpp>
#include <runsheet/measure/timed_run.hpp>
#include <runsheet/record/scoped_timer.hpp>
