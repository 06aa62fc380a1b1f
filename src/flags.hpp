#pragma once
#include <runsheet/harness/options.hpp>
#include <runsheet/suite/suite.hpp>

namespace runsheet::detail {

/// `read_flags`, in a file of its own so that two cores can build the library.
bool read_flags_compiled(suite& all, options& flags, int argc, char const* const* argv);

} // namespace runsheet::detail
