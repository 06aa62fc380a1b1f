#pragma once
#include <boost/describe/class.hpp>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet {

/// A row of the table `fusions`: one subset of nodes that a rule fused, or a rule that ran and
/// fused nothing. Any compiler's passes can log it.
struct FusionEvent {
    std::optional<std::string> compile_id{};
    std::optional<std::string> stage{}; ///< For PyTorch, `pre_grad` or `post_grad`.
    std::string pass{};
    std::optional<std::string> key{}; ///< What the nodes had in common; null if none were fused.
    std::uint64_t subset_size{};
    std::uint64_t nodes_before{};
    std::uint64_t nodes_after{};
    std::optional<std::string> graph{}; ///< An artifact: the graph as the rule left it.
};
BOOST_DESCRIBE_STRUCT(FusionEvent, (),
                      (compile_id, stage, pass, key, subset_size, nodes_before, nodes_after, graph))

} // namespace runsheet
