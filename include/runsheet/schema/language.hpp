#pragma once

// A Meson subproject's cpp_std does not reach its consumer, so say it before the errors begin.
#if __cplusplus < 202002L
#error "runsheet: C++20 is required; pass -std=c++20, or set cpp_std=c++20 in your Meson project"
#endif
