#include "machine/doctor.hpp"

#include "machine/installed_file.hpp"
#include "output/rows.hpp"

#include "../../doctor/doctor_check.hpp"
#include <runsheet/posix/child.hpp>
#include <runsheet/read.hpp>
#include <runsheet/results/result.hpp>

#include <boost/describe/enum_to_string.hpp>

#include <algorithm>
#include <chrono>
#include <sstream>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// A row of `doctor`.
struct doctor_row {
    std::string check, result;
    amount expected, measured;
    std::string unit;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(doctor_row, (), (check, result, expected, measured, unit, note))

std::vector<DoctorCheck> make_checks(std::string const& library_folder) {
    std::string const helper = installed_file(library_folder, "runsheet-doctor");
    auto const child = child_process{{helper,
                                      {helper},
                                      ".",
                                      std::string{doctor_reply_variable} + '=',
                                      std::chrono::minutes{2}}}
                           .wait();
    std::vector<DoctorCheck> checks;
    std::istringstream lines{child.reply};
    for (std::string line; std::getline(lines, line);)
        checks.push_back(from_json<DoctorCheck>(line));
    if (!child.ended_well()) {
        std::string const how = child.how == ending::timed_out ? "no answer in two minutes"
                                                               : describe_ending(child.status);
        checks.push_back({"the next check", check_result::FAIL,
                          how + (child.output_tail.empty() ? "" : ": " + child.output_tail)});
    }
    return checks;
}

} // namespace

answer run_doctor(std::string const& library_folder, bool for_people) {
    auto const checks = make_checks(library_folder);
    answer said;
    table& rows = said.tables.emplace_back();
    for (auto const& check : checks) {
        rows.add(entries_of(doctor_row{check.check,
                                       name_of(check.result),
                                       {check.expected, check.unit},
                                       {check.measured, check.unit},
                                       check.unit,
                                       {check.note}},
                            {for_people ? "unit" : ""}));
    }
    auto const count = [&](check_result result) {
        return std::ranges::count(checks, result, &DoctorCheck::result);
    };
    said.exit_status = count(check_result::FAIL) != 0 ? 1 : 0;
    said.notes = {said.exit_status != 0 ? "A check failed, so do not trust GPU times from this "
                                          "machine. Please report it, with this output."
                  : count(check_result::pass) != 0
                      ? "GPU time is right in all " + std::to_string(count(check_result::pass)) +
                            " checks."
                      : "GPU time was not checked; the notes say why."};
    return said;
}

} // namespace runsheet::detail::analyzer
