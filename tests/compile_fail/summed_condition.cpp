// expect: trait does not suit its type
// expect: Metrics::clock_mhz
#include <runsheet/schema/columns.hpp>

struct Metrics {
    int clock_mhz;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (clock_mhz))

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Metrics::clock_mhz> =
    runsheet::trait::describes_conditions;

auto const count = runsheet::detail::columns<Metrics>.size();
