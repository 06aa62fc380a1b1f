#pragma once
// Asks a benchmark whether its body's answer is right.
#include <runsheet/record/event_target.hpp>
#include <runsheet/suite/state.hpp>

#include <exception>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

/// A check has failed, so the times are of work that went wrong.
struct wrong_answer : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws `wrong_answer` at the first check that fails.
inline void run_checks(requests const& asked, event_phase phase) {
    for (std::size_t i = 0; i < asked.checks.size(); ++i) {
        std::string cause;
        try {
            if (asked.checks[i]()) continue;
        } catch (std::exception const& error) {
            cause = std::string{": "} + error.what();
        } catch (skip_signal const&) {
            throw;
        } catch (...) {
            cause = ": an exception that is not a std::exception";
        }
        throw wrong_answer{
            (asked.checks.size() == 1 ? "the check" : "check " + std::to_string(i + 1)) +
            (phase == event_phase::first_call
                 ? " failed after the first call"
                 : " passed after the first call, and failed after a later one") +
            cause};
    }
}

} // namespace runsheet::detail
