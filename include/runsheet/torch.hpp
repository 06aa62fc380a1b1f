#pragma once
// Probes that read a live PyTorch, whether C++ embeds Python or Python loads C++. Needs pybind11.
#include <runsheet/schema/language.hpp>

#include <runsheet/torch/compile_probe.hpp>
#include <runsheet/torch/dynamo_probe.hpp>

#include <runsheet/measure/timed_run.hpp>
