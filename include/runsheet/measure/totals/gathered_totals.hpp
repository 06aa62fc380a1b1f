#pragma once
// What the calls of one sample left in a member that holds many values.
#include <runsheet/measure/totals/any_total.hpp>
#include <runsheet/schema/arithmetic.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace runsheet::detail {

template <distributed_values Spread>
class spread_of_calls : public any_total {
public:
    [[gnu::noinline]] void add(Spread const& more) {
        (row_.all ? *row_.all : row_.all.emplace()) += more;
    }

    [[nodiscard]] std::optional<Spread> const& value() const { return row_.all; }

    void absorb(any_total const& other) override {
        if (auto const& more = static_cast<spread_of_calls const&>(other).value()) add(*more);
    }

    void read(std::uint64_t /*calls*/, reading_sink& out) const override { put_row(out, row_); }

    static constexpr std::size_t key_count() { return keys<Figures>.size(); }

private:
    /// Has the same figures as the member, in the same order.
    struct Figures {
        std::optional<Spread> all;
        BOOST_DESCRIBE_CLASS(Figures, (), (all), (), ())
    };

    Figures row_;
};

/// `Sums` is the labelled values that the member is, or that a map stands for.
template <labelled_values Sums>
class labels_of_calls : public any_total {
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
        for (auto const& slot : labelled_access::slots_of(more))
            into[slot.entry.first] += slot.rest + detail::to_number(slot.entry.second);
        if (&into == &apart) add_labelled(*all_, apart, {});
    }

    void absorb(any_total const& other) override {
        if (auto const& more = static_cast<labels_of_calls const&>(other).all_)
            add_labelled(all_ ? *all_ : all_.emplace(), *more, {});
    }

    void read(std::uint64_t /*calls*/, reading_sink& out) const override {
        out.put({all_ ? value_form::labelled : value_form::null});
        if (!all_) return;
        for (auto const& [label, total] : *all_) out.put_label(label, plain_like<amount>(total));
    }

    static constexpr std::size_t key_count() { return 1; }

private:
    std::optional<wide_sums> all_;
};

/// Lets a distribution or labelled values gather in the row, at no cost for each call. Only if a
/// call has put another in its place, as by assigning the whole row, is that moved to the `Total`.
template <class Stored, class Total>
class gathered_in_row final : public Total {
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
            holds_some_ = !labelled_access::slots_of(*member).empty();
        }
    }

    void absorb(any_total const& other) override {
        Total::absorb(other);
        has_lost_some_ =
            has_lost_some_ || static_cast<gathered_in_row const&>(other).has_lost_some_;
    }

    void read(std::uint64_t calls, reading_sink& out) const override {
        if (!has_lost_some_) return Total::read(calls, out);
        for (std::size_t i = 0; i != Total::key_count(); ++i)
            out.put({.text = overwritten_by_body});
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
