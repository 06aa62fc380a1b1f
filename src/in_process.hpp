#pragma once
// One experiment in the caller's process, with no table and no resume. The Python package is built
// on this. It is part of runsheet-main, so that the harness is compiled once.
#include <runsheet/format/json_value.hpp>
#include <runsheet/suite/suite.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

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
                                by_name<std::string> const& labels) = 0;
};

/// `flags` are the harness's. The suite must come to one experiment, and outlive the call or the
/// region. With `writes`, the result and its events go to files too.
result_report measure_here(suite& one, std::vector<std::string> const& flags, bool writes);
std::unique_ptr<open_region> begin_region(suite& one, std::vector<std::string> const& flags,
                                          bool writes);

/// Whether the harness started this process, which then needs no inputs declared.
bool is_round();

} // namespace runsheet::detail
