#pragma once
#include <runsheet/schema/fixed_string.hpp>

#include <boost/describe/class.hpp>
#include <chrono>

namespace runsheet::detail {

inline constexpr fixed_string cut_off_table{"runsheet_cut_off"};

/// Logged when a round is taken again. Its events from `since` until this row's time are those of a
/// round that was cut off.
struct CutOff {
    using moment = std::chrono::sys_time<std::chrono::microseconds>;
    moment since{};
};
BOOST_DESCRIBE_STRUCT(CutOff, (), (since))

} // namespace runsheet::detail
