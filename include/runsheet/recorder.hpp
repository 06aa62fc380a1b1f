#pragma once
// Schemas, recorders and scoped timers: what a library needs to declare metrics and add to them.
// It compiles in half the time of runsheet.hpp, which includes it.
#include <runsheet/schema/language.hpp>

#include <runsheet/record/recorder.hpp>
#include <runsheet/record/scoped_timer.hpp>
#include <runsheet/schema/arithmetic.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/traits.hpp>
