#include "flags.hpp"

#include <runsheet/harness/cli/read_flags.hpp>

bool runsheet::detail::read_flags_compiled(suite& all, options& flags, int argc,
                                           char const* const* argv) {
    return read_flags(all, flags, argc, argv);
}
