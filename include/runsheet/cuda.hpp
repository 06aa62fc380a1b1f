#pragma once
// GPU time through CUPTI. Needs no CUDA header and no library to link.
#include <runsheet/schema/language.hpp>

#include <runsheet/cuda/cuda_probe.hpp>
#include <runsheet/measure/timed_run.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
