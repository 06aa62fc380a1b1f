#pragma once
// What the calls of one sample left in a member that holds many values. The classes are used as
// those of number_totals.hpp are.
#include <runsheet/measure/totals/stand_in.hpp>
#include <runsheet/schema/arithmetic.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace runsheet::detail {

template <distributed_values Spread>
class spread_of_calls {
public:
    [[gnu::noinline]] void add(Spread const& more) { (all_ ? *all_ : all_.emplace()) += more; }

    void absorb(spread_of_calls const& other) {
        if (other.all_) add(*other.all_);
    }

    [[nodiscard]] std::optional<Spread> value_in(stand_in which, std::uint64_t /*calls*/) const {
        auto spread = all_;
        if (spread && (which == stand_in::varied || which == stand_in::twice)) *spread += *all_;
        return spread;
    }

    void finish(reading& /*count*/, std::uint64_t /*calls*/) const {}

private:
    std::optional<Spread> all_;
};

/// `Sums` is the labelled values that the member is, or that a map stands for.
template <labelled_values Sums>
class labels_of_calls {
    using amount = content_t<Sums>;
    using wide_sums = labelled<long double, Sums::most_labels>;

public:
    template <label_map Map>
    [[gnu::noinline]] void add(Map const& more) {
        if (!all_) all_.emplace();
        for (auto const& [label, value] : more) (*all_)[label] += detail::to_number(value);
    }

    [[gnu::noinline]] void add(Sums const& more) {
        if (!all_) all_.emplace();
        wide_sums apart;
        wide_sums& into = may_hide_labels(more) ? apart : *all_;
        for (auto const& slot : labelled_access::slots(more))
            into[slot.entry.first] += slot.rest + detail::to_number(slot.entry.second);
        if (&into == &apart) add_labelled(*all_, apart, {});
    }

    void absorb(labels_of_calls const& other) {
        if (other.all_) add_labelled(all_ ? *all_ : all_.emplace(), *other.all_, {});
    }

    [[nodiscard]] std::optional<Sums> value_in(stand_in which, std::uint64_t calls) const {
        if (!all_) return std::nullopt;
        Sums sums;
        for (auto const& [label, total] : *all_)
            labelled_access::unbounded(sums, label) = stand_in_value<amount>(total, calls, which);
        return sums;
    }

    void finish(reading& mean, std::uint64_t /*calls*/) const {
        if (!all_) return;
        mean.value.by_label.clear();
        for (auto const& [label, total] : *all_)
            mean.value.add_label(label, stored_total<amount>(total));
    }

private:
    std::optional<wide_sums> all_;
};

/// Lets a distribution or labelled values gather in the row, at no cost for each call. Only if a
/// call has put another in its place, as by assigning the whole row, is that moved to the `Total`.
template <class Stored, class Total>
class gathered_in_row : public Total {
public:
    void begin(Stored& member) { call_of(member) = call_; }

    /// `member` is null if the call left it so.
    [[gnu::always_inline]] void end_call(Stored* member) {
        if (member == nullptr || call_of(*member) != call_) [[unlikely]]
            take_replacement(member);
        if (member == nullptr) return;
        call_of(*member) = ++call_;
        if constexpr (distributed_values<Stored>) {
            holds_some_ = member->count() != 0;
        } else {
            holds_some_ = member->size() != 0;
        }
    }

    /// A call has replaced what earlier calls had added.
    [[nodiscard]] bool has_lost_some() const { return has_lost_some_; }

    void absorb(gathered_in_row const& other) {
        Total::absorb(other);
        has_lost_some_ = has_lost_some_ || other.has_lost_some_;
    }

private:
    static std::uint64_t& call_of(Stored& member) {
        if constexpr (distributed_values<Stored>) {
            return distribution_access::call(member);
        } else {
            return labelled_access::call(member);
        }
    }

    [[gnu::noinline]] void take_replacement(Stored* member) {
        if (std::exchange(holds_some_, false)) has_lost_some_ = true;
        if (member == nullptr) return;
        this->add(*member);
        *member = Stored{};
    }

    std::uint64_t call_ = 1;
    bool holds_some_ = false;
    bool has_lost_some_ = false;
};

} // namespace runsheet::detail
