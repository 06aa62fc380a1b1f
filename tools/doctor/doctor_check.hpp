#pragma once
// What the process that examines the machine sends to `runsheet doctor`, as lines of JSON.
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <optional>
#include <string>

namespace runsheet::detail {

/// Holds the number of the descriptor that those lines go to.
inline constexpr char const* doctor_reply_variable = "RUNSHEET_DOCTOR_REPLY";

/// The first three say what can be measured. The last two judge a number with a known answer.
BOOST_DEFINE_ENUM_CLASS(check_result, ok, warning, unavailable, pass, FAIL)

struct DoctorCheck {
    std::string check;
    check_result result = check_result::ok;
    std::string note{}; ///< What was found; for what is lacking, why, and what to do.
    std::optional<double> expected{};
    std::optional<double> measured{};
    std::string unit{};
};
BOOST_DESCRIBE_STRUCT(DoctorCheck, (), (check, result, note, expected, measured, unit))

} // namespace runsheet::detail
