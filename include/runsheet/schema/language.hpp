#pragma once

// A Meson subproject's cpp_std does not reach its consumer, so say it before the errors begin.
#if __cplusplus < 202002L
#error "runsheet: C++20 is required; pass -std=c++20, or set cpp_std=c++20 in your Meson project"
#endif

// Only Meson checks Boost's version. pkg-config and CMake let an old or absent one through.
#if !__has_include(<boost/describe/class.hpp>)
#error "runsheet: Boost 1.81 or later is required; on Debian 12, install libboost1.81-dev"
#endif
