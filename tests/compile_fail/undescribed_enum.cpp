// expect: type is not supported
// expect: Metrics::mode
#include <runsheet/format/json.hpp>

enum class Mode { fast };
struct Metrics {
    std::optional<Mode> mode;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (mode))

auto const text = runsheet::to_json(Metrics{});
