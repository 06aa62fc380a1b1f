#pragma once
// GPU time, and where it went, through CUPTI. Needs no CUDA header and no library to link.
#include <runsheet/schema/language.hpp>

#include <runsheet/cuda/cold_l2_probe.hpp>

#include <runsheet/cuda/gpu_conditions_probe.hpp>
#include <runsheet/cuda/gpu_counters_probe.hpp>
#include <runsheet/cuda/gpu_memory_probe.hpp>
#include <runsheet/cuda/kernel_probe.hpp>
#include <runsheet/cuda/range_probe.hpp>
#include <runsheet/cuda/timeline_probe.hpp>
#include <runsheet/cuda_probe.hpp>
