#pragma once
// The analyzer, of which `tools/` builds the `runsheet` program. It needs range-v3, CLI11 and
// Boost.Math and Sort, and links simdjson and SQLite. Its interface is that program's command line.
#include <runsheet/schema/language.hpp>

#include <runsheet/report/program.hpp>
