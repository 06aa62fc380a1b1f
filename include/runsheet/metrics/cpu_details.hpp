#pragma once
// What the counting passes give: the keys of a result, and the rows of its tables.
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/members/wrappers.hpp>
#include <runsheet/schema/traits.hpp>

#include <boost/describe/class.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace runsheet::detail {

/// What Callgrind counted.
struct InstructionCount {
    std::optional<std::uint64_t> instructions{};
    std::optional<std::string> top_function{}; ///< Only with a profile by function.
};
BOOST_DESCRIBE_STRUCT(InstructionCount, (), (instructions, top_function))

/// The calls of Python's functions, and of built-in ones from Python.
struct CallCount {
    std::optional<std::uint64_t> python_calls{};
    std::optional<std::string> top_function{};
};
BOOST_DESCRIBE_STRUCT(CallCount, (), (python_calls, top_function))

/// Calls of `malloc`, `new` and their kin, with the sizes that were asked for.
struct HeapUsage {
    std::optional<std::uint64_t> heap_allocations{};
    std::optional<bytes> heap_allocated{};
    peak<bytes> heap_peak{}; ///< The most that the sample's own blocks held at once.
};
BOOST_DESCRIBE_STRUCT(HeapUsage, (), (heap_allocations, heap_allocated, heap_peak))

/// A row of the table `functions`. Shares are of the estimated cycles, and counts are for one
/// iteration.
struct FunctionEvent {
    std::string name{};
    double own_share{};
    double inclusive_share{}; ///< With all that it calls.
    double own_instructions{};
    double inclusive_instructions{};
};
BOOST_DESCRIBE_STRUCT(FunctionEvent, (),
                      (name, own_share, inclusive_share, own_instructions, inclusive_instructions))

/// A row of the table `stacks`: what the last function of one chain of calls did itself, in one
/// iteration.
struct StackEvent {
    std::string path{};     ///< Such as `the body;parse;malloc`.
    std::string function{}; ///< The last one that is not of the C or C++ library.
    std::optional<std::string> library_call{}; ///< The one after that.
    double instructions{};
    double estimated_cycles{};
};
BOOST_DESCRIBE_STRUCT(StackEvent, (),
                      (path, function, library_call, instructions, estimated_cycles))

} // namespace runsheet::detail

template <>
inline constexpr runsheet::trait
    runsheet::member_traits<&runsheet::detail::InstructionCount::instructions> =
        runsheet::trait::repeats_closely;

template <>
inline constexpr runsheet::trait
    runsheet::member_traits<&runsheet::detail::CallCount::python_calls> =
        runsheet::trait::repeats_closely;
