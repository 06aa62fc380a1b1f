#pragma once
// RUNSHEET_NO_RECORDING compiles recorders and events out. What it changes lives in an inline
// namespace named after the setting, so files built with and without it can be linked together.

#ifdef RUNSHEET_NO_RECORDING
#define RUNSHEET_RECORDING_NAMESPACE recording_off
#else
#define RUNSHEET_RECORDING_NAMESPACE recording_on
#endif

namespace runsheet::detail {
inline namespace RUNSHEET_RECORDING_NAMESPACE {

/// False where RUNSHEET_NO_RECORDING is defined.
#ifdef RUNSHEET_NO_RECORDING
inline constexpr bool recording_compiled_in = false;
#else
inline constexpr bool recording_compiled_in = true;
#endif

} // namespace RUNSHEET_RECORDING_NAMESPACE
} // namespace runsheet::detail
