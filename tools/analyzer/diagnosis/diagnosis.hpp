#pragma once
// Where the time of an experiment's compiles went, and why there were so many.
#include "diagnosis/compile_rows.hpp"

#include <boost/describe/enum.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// In the order in which they are shown.
BOOST_DEFINE_ENUM_CLASS(compile_topic, frame, failed_guard, graph_break, failure, phase, cache,
                        graphs)

/// One line of the diagnosis.
struct compile_fact {
    compile_topic topic = compile_topic::frame;
    std::string what{};
    std::string function{};
    std::string file{};
    std::optional<double> line{};
    std::optional<double> count{};
    std::optional<double> time{}; ///< In seconds.
    std::string note{};
    std::string frame{}; ///< The `what` of the frame that it belongs to.
    std::string key{};   ///< Where it is one key of `compiles`, which a row may lack.
};

/// By topic, and then by place in the source.
std::vector<compile_fact> diagnose(compile_record const& record);

} // namespace runsheet::detail::analyzer
