#pragma once
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/if_used.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet {
namespace detail {

/// As `never_recorded`, it only means that something did not happen.
inline constexpr std::string_view unset_by_body = "the body gave it no value";

/// Such a null is no news, so tables for people do not explain it.
constexpr bool did_not_happen(std::string_view reason) {
    return reason == unset_by_body || reason == never_recorded;
}

inline constexpr std::string_view overwritten_by_body =
    "a call replaced what earlier calls had added to a distribution or labelled values; assign "
    "them in every call, or in none";

inline constexpr std::string_view unset_by_probe = "its probe gave no value";
inline constexpr std::string_view not_finite = "the value was NaN or infinite";

/// Why each null key is null.
using null_reasons = std::map<std::string, std::string, std::less<>>;

/// A key that has a reason already keeps it.
template <class T>
[[gnu::noinline]] void
explain_if_null([[maybe_unused]] null_reasons& reasons, [[maybe_unused]] std::string_view key,
                [[maybe_unused]] T const& value, [[maybe_unused]] std::string_view reason) {
    if constexpr (std::same_as<T, std::nullopt_t>) {
        reasons.emplace(key, reason);
    } else if constexpr (quantity<T>) {
        if (!is_finite(detail::to_number(value))) reasons.emplace(key, not_finite);
    }
}

} // namespace detail

/// What is known of a timed run besides its numbers. A probe's `collect` may read and add to it.
struct sample_info {
    std::uint64_t iterations = 1;
    /// False once the harness has called the body before; always true in `timed_run`.
    bool first_call = true;
    /// Why each null key is null. Writers give every key named here as null.
    std::map<std::string, std::string, std::less<>> missing{};
    std::vector<std::string> warnings{};
    /// CUPTI had attached, which slows every launch for as long as the process lives.
    bool after_cupti = false;
    /// Counts the samples of a pass from 0; always 0 in `timed_run`.
    std::uint64_t sample = 0;

    /// Gives `reason` to each null key of `row` that has none yet.
    template <schema Schema>
    void explain_nulls(Schema const& row, std::string_view reason) {
        detail::for_each_key(row, [&](std::string_view key, auto const& value) {
            detail::explain_if_null(missing, key, value, reason);
        });
    }

    /// Adds a warning, unless it is there already.
    template <class = detail::if_used>
    void warn(std::string const& text) {
        for (auto const& given : warnings) {
            if (given == text) return;
        }
        warnings.push_back(text);
    }
};

/// The result of `timed_run`: a schema with the members and keys of all of `Schemas`.
template <schema... Schemas>
struct measurement : detail::combined<Schemas...> {
    sample_info info;
};

} // namespace runsheet
