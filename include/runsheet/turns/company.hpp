#pragma once
// Tells processes that cannot run together, as for a port or for memory, from those that just fail.
#include <runsheet/results/result.hpp>
#include <runsheet/schema/callback.hpp>

#include <cstddef>
#include <optional>

namespace runsheet::detail {

/// One try at running some processes. What a trial measures is thrown away.
struct company_try {
    bool together = true;
    bool is_trial = false;
};

/// Whether another process may be why it ended so. A wait for one is ended before any timeout.
constexpr bool may_be_clash(status how) { return how != status::ok && how != status::timeout; }

/// Remembers whether some processes must run one after the other.
struct company {
    bool is_apart = false;

    /// `attempt` returns how many `may_be_clash`, or nothing if the umpire broke it off. The last
    /// one that is no trial counts. A failure is put down to the company only if it is gone without
    /// that and back with it, since a crash that comes by chance must still be reported.
    void run(callback<std::optional<std::size_t>(company_try)> const& attempt) {
        if (!is_apart) {
            auto const failed = attempt({});
            if (failed == 0U) return;
            if (failed) {
                auto const alone = attempt({.together = false, .is_trial = true});
                if (alone >= failed || attempt({.is_trial = true}).value_or(*failed) <= alone)
                    return;
            }
            is_apart = true;
        }
        attempt({.together = false});
    }
};

} // namespace runsheet::detail
