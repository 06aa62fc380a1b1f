#pragma once
// The harness's templates for the usual types of axes and members. The `runsheet-main` library
// holds them, which saves each benchmark file a fifth of its compile time.
#include <runsheet/results/reading.hpp>
#include <runsheet/suite/suite.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The library defines it as nothing.
#ifndef RUNSHEET_EXTERN
#define RUNSHEET_EXTERN extern
#endif

#define RUNSHEET_AXIS_OF(T)                                                                        \
    RUNSHEET_EXTERN template void add_axis<T>(std::vector<axis>&, std::string_view,                \
                                              std::initializer_list<T> const&)
#define RUNSHEET_AXIS_AS(T)                                                                        \
    RUNSHEET_EXTERN template T read_axis<T>(std::vector<coordinate> const&, std::string_view)
#define RUNSHEET_MEMBER(T)                                                                         \
    RUNSHEET_EXTERN template void append_reading<T>(std::vector<reading>&, std::string_view,       \
                                                    T const&, sample_info&)
#define RUNSHEET_COUNTER(T) RUNSHEET_EXTERN template class sum_of_calls<T, true, false, false>

namespace runsheet::detail {

RUNSHEET_EXTERN template benchmark_definition&
add_benchmark<>(suite_definition&, std::string, std::function<void(state&)>, build_info const&);
RUNSHEET_EXTERN template void read_totals<>(std::span<column const>, std::span<any_total* const>,
                                            std::uint64_t, std::vector<reading>&, sample_info&);

RUNSHEET_AXIS_OF(int);
RUNSHEET_AXIS_OF(double);
RUNSHEET_AXIS_OF(char const*);
RUNSHEET_AXIS_OF(std::chrono::nanoseconds);

RUNSHEET_AXIS_AS(int);
RUNSHEET_AXIS_AS(std::int64_t);
RUNSHEET_AXIS_AS(std::uint64_t);
RUNSHEET_AXIS_AS(double);
RUNSHEET_AXIS_AS(std::string);

RUNSHEET_MEMBER(bool);
RUNSHEET_MEMBER(int);
RUNSHEET_MEMBER(std::int64_t);
RUNSHEET_MEMBER(std::uint64_t);
RUNSHEET_MEMBER(double);
RUNSHEET_MEMBER(bytes);
RUNSHEET_MEMBER(std::chrono::nanoseconds);
RUNSHEET_MEMBER(std::nullopt_t);

RUNSHEET_COUNTER(int);
RUNSHEET_COUNTER(std::int64_t);
RUNSHEET_COUNTER(std::uint64_t);
RUNSHEET_COUNTER(bytes);
RUNSHEET_COUNTER(std::chrono::nanoseconds);
RUNSHEET_EXTERN template class sum_of_calls<double, false, false, false>;
RUNSHEET_EXTERN template class last_of_calls<bool, false>;

} // namespace runsheet::detail

#undef RUNSHEET_COUNTER
#undef RUNSHEET_MEMBER
#undef RUNSHEET_AXIS_AS
#undef RUNSHEET_AXIS_OF
#undef RUNSHEET_EXTERN
