#pragma once
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/utf8.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet {
namespace detail {

/// What is summed under this may belong to any label that is absent.
inline constexpr std::string_view other_label = "(other)";

/// For code that makes one set of labelled values from another, whose labels are bounded already.
struct labelled_access {
    static auto& entries(auto& of) { return of.entries_; }

    /// False, with nothing added, if the label would not be kept or its sum would not fit.
    static bool add_exactly(auto& to, std::string_view label, auto const& amount) {
        auto* const sum = to.sum_of(label);
        return sum != nullptr && to.add_to(*sum, amount);
    }
};

} // namespace detail

/// A sum for each label, written as one JSON object in byte order. Once there are `MostLabels`,
/// what comes under a further label is summed under `(other)`. A label is kept as it is written,
/// with U+FFFD for each byte that is not UTF-8, so that no two are written alike.
template <class T, std::size_t MostLabels = 1000>
class labelled {
public:
    using content_type = T;
    using labelled_type = labelled;

    /// Adds the label if it is new. The reference lasts as long as this does.
    T& operator[](std::string_view label) {
        T* const sum = sum_of(label);
        return sum != nullptr ? *sum : *sum_of(detail::other_label);
    }

    /// Zero for a label that was never added.
    [[nodiscard]] T operator[](std::string_view label) const {
        auto found = entries_.find(label);
        if (found == entries_.end() && !detail::is_utf8(label))
            found = entries_.find(detail::as_utf8(label));
        return found == entries_.end() ? T{} : found->second;
    }

    /// Throws `std::range_error` where an integer would overflow.
    void add(std::string_view label, T const& amount) {
        if (!add_to((*this)[label], amount))
            throw std::range_error{"the sum of " + std::string{label} + " does not fit its type"};
    }

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] auto begin() const { return entries_.begin(); }
    [[nodiscard]] auto end() const { return entries_.end(); }

    labelled& operator+=(labelled const& other) {
        for (auto const& [label, amount] : other) add(label, amount);
        return *this;
    }
    friend bool operator==(labelled const&, labelled const&) = default;

private:
    friend detail::labelled_access;

    /// Null for a new label that there is no room for. `(other)` takes none.
    T* sum_of(std::string_view label) { // NOLINT(misc-no-recursion)
        if (auto const found = entries_.find(label); found != entries_.end()) return &found->second;
        if (!detail::is_utf8(label)) return sum_of(detail::as_utf8(label));
        bool const is_full = entries_.size() >= MostLabels && label != detail::other_label &&
                             entries_.size() - entries_.count(detail::other_label) >= MostLabels;
        return is_full ? nullptr : &entries_.emplace(label, T{}).first->second;
    }

    static bool add_to(T& sum, T const& amount) {
        detail::number_t<T> total{};
        if constexpr (std::is_integral_v<detail::number_t<T>>) {
            if (__builtin_add_overflow(detail::to_number(sum), detail::to_number(amount), &total))
                return false;
        } else {
            total = detail::to_number(sum) + detail::to_number(amount);
        }
        sum = detail::from_number<T>(total);
        return true;
    }

    std::map<std::string, T, std::less<>> entries_;
};

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): hiding them keeps out zeros
/// A count for each label. It holds no zero counts.
class tally : public labelled<std::uint64_t> {
public:
    using labelled_type = tally;

    template <class = detail::if_used>
    void add(std::string_view label, std::uint64_t count = 1) {
        if (count != 0) labelled::add(label, count);
    }

    template <class = detail::if_used>
    [[nodiscard]] std::uint64_t operator[](std::string_view label) const {
        return labelled::operator[](label);
    }

    template <class = detail::if_used>
    tally& operator+=(tally const& other) {
        labelled::operator+=(other);
        return *this;
    }
    friend bool operator==(tally const&, tally const&) = default;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

namespace detail {

/// A `labelled` or a `tally` itself, and not a wrapper around one.
template <class T>
concept labelled_values = std::same_as<T, typename T::labelled_type>;

} // namespace detail
} // namespace runsheet
