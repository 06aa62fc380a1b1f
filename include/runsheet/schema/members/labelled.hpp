#pragma once
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/utf8.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace runsheet {
namespace detail {

/// What is summed under this may belong to any label that is absent.
inline constexpr std::string_view other_label = "(other)";

/// One label and its sum. It is ordered by the label alone, so the rest may change in a set.
template <class T>
struct label_slot {
    mutable std::pair<std::string, T> entry;
    /// The part of the sum that `entry` lacks: digits that a float has no room for, or what the
    /// earlier calls of a body left.
    mutable long double rest = 0;
    mutable std::uint64_t call = 0; ///< Of the body, that `entry` is from.

    operator std::string_view() const { return entry.first; }
};

struct by_label_text {
    using is_transparent = void;
    bool operator()(std::string_view left, std::string_view right) const { return left < right; }
};

template <class T>
using label_slots = std::set<label_slot<T>, by_label_text>;

/// Gives each label of one `call`, and its sum, as a pair.
template <class T>
class label_iterator {
    using position = typename label_slots<T>::const_iterator;

public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::pair<std::string, T>;
    using difference_type = std::ptrdiff_t;
    using pointer = value_type const*;
    using reference = value_type const&;

    label_iterator() = default;
    label_iterator(position at, position end, std::uint64_t call)
        : at_{at}, end_{end}, call_{call} {
        while (at_ != end_ && at_->call != call_) ++at_;
    }

    reference operator*() const { return at_->entry; }
    pointer operator->() const { return &at_->entry; }
    label_iterator& operator++() { return *this = {std::next(at_), end_, call_}; }
    label_iterator operator++(int) { return std::exchange(*this, {std::next(at_), end_, call_}); }
    friend bool operator==(label_iterator const&, label_iterator const&) = default;

private:
    position at_{};
    position end_{};
    std::uint64_t call_ = 0;
};

/// For the harness, and for code that makes one set of labelled values from another.
struct labelled_access {
    static bool has(auto const& of, std::string_view label) { return of.slots_.contains(label); }

    /// As `of[label]`, even past the bound on labels.
    static auto& unbounded(auto& of, std::string_view label) {
        return of.afresh(&*of.slots_.insert({{std::string{label}, {}}}).first)->entry.second;
    }

    /// False, with nothing added, if the label would not be kept or its sum would not fit.
    static bool add_exactly(auto& to, std::string_view label, auto const& amount) {
        auto const* const slot = to.slot_of(label);
        return slot != nullptr && to.add_to(*slot, amount);
    }

    static auto const& slots_of(auto const& of) { return of.slots_; }
    static std::uint64_t& call(auto& of) { return of.call_; }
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
    static constexpr std::size_t most_labels = MostLabels;

    /// Adds the label if it is new. The reference lasts as long as this does.
    T& operator[](std::string_view label) { return slot_or_other(label).entry.second; }

    /// Zero for a label that was never added.
    [[nodiscard]] T operator[](std::string_view label) const {
        auto found = slots_.find(label);
        if (found == slots_.end() && !detail::is_utf8(label))
            found = slots_.find(detail::as_utf8(label));
        return found == slots_.end() || found->call != call_ ? T{} : found->entry.second;
    }

    /// Throws `std::range_error` where an integer would overflow.
    void add(std::string_view label, T const& amount) {
        if (!add_to(slot_or_other(label), amount))
            detail::fail<std::range_error>({"the sum of ", label, " does not fit its type"});
    }

    [[nodiscard]] std::size_t size() const {
        return call_ == 0 ? slots_.size() : static_cast<std::size_t>(std::distance(begin(), end()));
    }
    [[nodiscard]] detail::label_iterator<T> begin() const {
        return {slots_.begin(), slots_.end(), call_};
    }
    [[nodiscard]] detail::label_iterator<T> end() const {
        return {slots_.end(), slots_.end(), call_};
    }

    labelled& operator+=(labelled const& other) {
        for (auto const& [label, amount] : other) add(label, amount);
        return *this;
    }
    friend bool operator==(labelled const& left, labelled const& right) {
        auto one = left.begin(), other = right.begin();
        while (one != left.end() && other != right.end() && *one == *other) ++one, ++other;
        return one == left.end() && other == right.end();
    }

private:
    friend detail::labelled_access;
    using slot = detail::label_slot<T>;

    /// Null for a new label that there is no room for. `(other)` takes none.
    slot const* slot_of(std::string_view label) { // NOLINT(misc-no-recursion)
        if (auto const found = slots_.find(label); found != slots_.end()) return afresh(&*found);
        if (!detail::is_utf8(label)) return slot_of(detail::as_utf8(label));
        bool const is_full = slots_.size() >= MostLabels && label != detail::other_label &&
                             slots_.size() - slots_.count(detail::other_label) >= MostLabels;
        return is_full ? nullptr : &*slots_.insert({{std::string{label}, T{}}, 0, call_}).first;
    }

    slot const& slot_or_other(std::string_view label) {
        slot const* const found = slot_of(label);
        return found != nullptr ? *found : *slot_of(detail::other_label);
    }

    /// A label begins at zero when a call first uses it, so a call pays only for those it uses.
    slot const* afresh(slot const* used) const {
        if (std::exchange(used->call, call_) != call_)
            used->rest += detail::to_number(std::exchange(used->entry.second, T{}));
        return used;
    }

    bool add_to(slot const& sum, T const& amount) const {
        using number = detail::number_t<T>;
        number total = detail::to_number(sum.entry.second);
        if constexpr (std::is_integral_v<number>) {
            if (__builtin_add_overflow(total, detail::to_number(amount), &total)) return false;
        } else if (call_ != 0) {
            total += detail::to_number(amount);
        } else {
            long double const exact = sum.rest + total + detail::to_number(amount);
            total = static_cast<number>(exact);
            sum.rest = detail::is_finite(total) ? exact - total : 0;
        }
        sum.entry.second = detail::from_number<T>(total);
        return true;
    }

    detail::label_slots<T> slots_;
    std::uint64_t call_ = 0; ///< The harness counts a body's calls here, from 1.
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

/// A map from strings to quantities, which stands for labelled values.
template <class T>
concept label_map = std::same_as<typename T::key_type, std::string> &&
                    quantity<typename T::mapped_type> && requires(T& map, std::string label) {
                        map[label];
                        map.clear();
                    };

} // namespace detail
} // namespace runsheet
