#pragma once
// Each result's cost by kernel, by operator and by chain of calls, from the tables of those.
#include "model/result.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Gathers the rows of those tables, to give each result its own.
class cost_rows {
public:
    /// A row that comes twice changes nothing.
    void add(event const& row);

    /// A time is taken over all samples, in some of which its part may not have run.
    void attach(result& to) const;

private:
    void attach_kernels(result& to) const;

    /// One part's time for an iteration of one sample.
    struct reading {
        double sample;
        double time;
    };
    /// By attempt and name.
    using times = std::map<std::string, std::map<std::string, std::vector<reading>>>;
    static std::vector<cost_part> timed_parts(times const& all, result const& of,
                                              char const* total_key);

    times kernels_;
    times operators_;
    /// The samples of each attempt in which a kernel that was lost would seem to be gone.
    std::map<std::string, std::set<double>> incomplete_;

    /// One attempt's stacks, by path.
    struct profile {
        std::map<std::string, cost_part> iteration, first_call;
        std::map<std::string, caller_part> callers, first_call_callers; ///< By name.
        bool counts_calls = false;
    };
    std::map<std::string, profile> profiles_;
};

/// Without its return type and parameters, and at most about 70 bytes.
std::string short_name(std::string name);

} // namespace runsheet::detail::analyzer
