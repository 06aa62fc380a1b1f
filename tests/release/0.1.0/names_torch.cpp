#include <runsheet/torch.hpp>

#include <doctest/doctest.h>

TEST_CASE("PyTorch's probes, with no interpreter") {
    auto const result = runsheet::timed_run([] {}, runsheet::dynamo_probe{},
                                            runsheet::compile_probe{runsheet::log_fusions::yes});
    CHECK_FALSE(result.dynamo.has_value());
    CHECK_FALSE(result.torch_compiles.has_value());
    CHECK_THROWS_AS((void)runsheet::compile_hooks{runsheet::log_fusions::no}, std::logic_error);
}
