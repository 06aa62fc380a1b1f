#pragma once
// The events of Chrome's trace format that a timeline has. The format gives the members' names.
#include <runsheet/format/json_value.hpp>

#include <boost/describe/class.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace runsheet::detail::chrome_trace {

/// The format's unit is the microsecond, so nanoseconds are held as milliseconds, which print as
/// exact thousandths.
using thousandths = std::chrono::milliseconds;

/// What every event has.
struct event {
    std::string_view ph; ///< Its type.
    std::string_view name;
    std::size_t pid;
    std::size_t tid;
};
BOOST_DESCRIBE_STRUCT(event, (), (ph, name, pid, tid))

/// Something that took time on a lane.
template <class Details>
struct slice : event {
    std::string_view cat;
    thousandths ts;
    thousandths dur;
    Details args;
    BOOST_DESCRIBE_CLASS(slice, (event), (cat, ts, dur, args), (), ())
};

/// One end of the arrow from a launch to its work.
struct arrow : event {
    std::uint32_t id;
    thousandths ts;
    std::string_view cat = "launch";
    std::string_view bp = "e"; ///< It binds to the slice that encloses it.
};
BOOST_DESCRIBE_STRUCT(arrow, (event), (cat, id, bp, ts))

/// The details of a range, which has none, or of a title.
using named_texts = by_name<std::string_view>;

/// Gives a process or a thread its name.
struct title : event {
    named_texts args;
};
BOOST_DESCRIBE_STRUCT(title, (event), (args))

/// What a call has in common with the work that it launched.
struct call_details {
    std::uint32_t correlation;
};
BOOST_DESCRIBE_STRUCT(call_details, (), (correlation))

/// The shape of a launch.
struct kernel_details : call_details {
    std::array<std::uint32_t, 3> grid;
    std::array<std::uint32_t, 3> block;
};
BOOST_DESCRIBE_STRUCT(kernel_details, (call_details), (grid, block))

/// The size of a copy or a memset.
struct memory_details : call_details {
    std::uint64_t bytes;
};
BOOST_DESCRIBE_STRUCT(memory_details, (call_details), (bytes))

} // namespace runsheet::detail::chrome_trace
