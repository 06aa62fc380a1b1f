#pragma once
// The analyzer, of which `tools/` builds the `runsheet` program. It needs range-v3, Boost.Math and
// CLI11, and links simdjson and SQLite. Its interface is that program's command line.
#include <runsheet/schema/language.hpp>

#include <runsheet/report/program.hpp>
