#pragma once
// Experiments in the caller's process, with no table and no resume. The Python package is built
// on this. It is part of runsheet-main, so that the harness is compiled once.
#include <runsheet/format/json_value.hpp>
#include <runsheet/results/context.hpp>
#include <runsheet/suite/suite.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

struct round_plan;

/// The first variant's time over another's.
struct speedup_report {
    double value = 1;
    double low = 1;
    double high = 1;
    std::string verdict{};
    std::string text{};
};

/// A result, in the forms that its caller shows.
struct result_report {
    std::string line{};
    std::string folder{}; ///< Absolute; empty if nothing was written.
    std::string summary{};
    by_name<std::string> cells{};
    std::vector<std::string> notes{};
    std::vector<double> times{}; ///< Each sample's, for one iteration.
    std::string figures{};       ///< As JSON, the one figure of each key.
    by_name<std::string> rows{}; ///< Each event's JSON, under its table.
    std::optional<speedup_report> speedup{};
    /// Appends the line to its file, if there is one. With an error, a result that was ok keeps no
    /// time.
    std::function<void(std::optional<std::string> const& error)> write{};
};

/// What is measured from now until `close`, as a single call.
class open_region {
public:
    open_region() = default;
    open_region(open_region const&) = delete;
    open_region& operator=(open_region const&) = delete;
    virtual ~open_region() = default;

    /// Call it once. With an `error`, the result keeps its figures and has that status.
    virtual result_report close(std::optional<std::string> const& error,
                                by_name<std::string> const& labels,
                                result_context const& context) = 0;
};

/// `words` are the harness's flags. With `writes`, events go to files too. The suite must outlive
/// the call or the region, and for a region come to one experiment. Several experiments take turns,
/// and the first is their baseline. Their results are written only when the caller has them
/// written.
std::vector<result_report> measure_here(suite& all, std::vector<std::string> const& words,
                                        bool writes);
std::unique_ptr<open_region> begin_region(suite& one, std::vector<std::string> const& words,
                                          bool writes);

/// Whether the harness started this process, which then needs no inputs declared.
bool is_round();

round_plan const& plan_of(state& current);

} // namespace runsheet::detail
