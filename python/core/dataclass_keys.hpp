#pragma once
// The keys and values of a dataclass, in the form that a struct's have. `_schema.py` finds them.
#include <runsheet/schema/reading_sink.hpp>
#include <runsheet/torch/python.hpp>

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// A view of `text` that lasts as long as the process. The GIL guards it.
inline std::string_view kept_text(std::string text) {
    static std::set<std::string> kept;
    return *kept.insert(std::move(text)).first;
}

/// Lends its keys to each distribution of a dataclass.
struct Spread {
    distribution<double> x{};
};
BOOST_DESCRIBE_STRUCT(Spread, (), (x))

class dataclass_keys {
public:
    /// `members` are `Member`s. Throws for a name that a struct could not have either.
    explicit dataclass_keys(py::iterable const& members) {
        for (auto const member : members) {
            is_spread_.push_back(member.attr("is_distribution").cast<bool>());
            is_spread_.back() ? add_spread(member) : columns_.push_back(column_for(member));
            members_.resize(columns_.size(), is_spread_.size() - 1);
        }
    }

    [[nodiscard]] std::span<column const> keys() const { return columns_; }
    [[nodiscard]] std::size_t member_of(std::size_t key) const { return members_.at(key); }

    /// There is a `Figure` for each member, whose value is None or a plain one of the member's
    /// type. The harness works out a body's derived keys itself.
    void put(py::list const& figures, reading_sink& out, bool leaves_derived) const {
        for (std::size_t i = 0; i < is_spread_.size(); ++i) {
            py::object const value = figures[i].attr("value"), span = figures[i].attr("span");
            if (is_spread_[i]) {
                put_spread(value, out);
                continue;
            }
            if (out.next_key()->is_derived && leaves_derived) {
                out.pass_over();
                continue;
            }
            call_facts& facts = put_value(value, out);
            if (!span.is_none()) {
                auto const [least, most] = span.cast<std::pair<double, double>>();
                facts.span = {least, most};
            }
            facts.share_of_calls = figures[i].attr("share_of_calls").cast<double>();
            facts.is_untouched = figures[i].attr("is_untouched").cast<bool>();
            if (py::object const held = figures[i].attr("held_at_first"); !held.is_none())
                facts.held_at_first = held.cast<double>();
        }
    }

    static call_facts& put_value(py::handle value, reading_sink& out) {
        if (value.is_none()) return out.put({});
        if (py::isinstance<py::float_>(value)) return put_reading(out, value.cast<double>());
        if (py::isinstance<py::bool_>(value)) return put_reading(out, value.cast<bool>());
        if (py::isinstance<py::int_>(value))
            return out.put({value_form::whole, std::stold(text_of(value))});
        if (!py::isinstance<py::dict>(value)) return put_reading(out, text_of(value));
        labelled<double> sums;
        for (auto const& [label, amount] : value.cast<py::dict>())
            sums.add(text_of(label), amount.cast<double>());
        return put_reading(out, sums);
    }

private:
    template <described_enum Enum>
    static Enum named(py::handle name) {
        if (auto const found = enumerator_named<Enum>(text_of(name))) return *found;
        throw std::invalid_argument{"there is no trait, type or kind named " + text_of(name)};
    }

    static std::string key_with_unit(std::string const& name, std::string const& unit) {
        if (!is_plain_name(name))
            throw std::invalid_argument{"a key takes letters, digits, '_', '.' and '-'; not " +
                                        name};
        return unit.empty() ? name : name + '_' + unit;
    }

    static column column_for(py::handle member) {
        auto const bound = [&](char const* name) {
            return member.attr(name).is_none() ? std::nullopt
                                               : std::optional{member.attr(name).cast<double>()};
        };
        std::string const unit = text_of(member.attr("unit"));
        std::string const key = key_with_unit(text_of(member.attr("name")), unit);
        column described{.key = kept_text(key),

                         .unit = kept_text(unit),
                         .type = named<value_class>(member.attr("type")),
                         .combines_as = named<kind>(member.attr("kind")),
                         .higher_is_better = member.attr("higher_is_better").cast<bool>(),
                         .limits = {bound("least"), bound("most")},
                         .is_derived = member.attr("is_derived").cast<bool>(),
                         .is_plain_float = member.attr("is_plain_float").cast<bool>()};
        described.tick = member.attr("tick").cast<double>();
        if (described.type == value_class::real)
            described.limits.rounding = std::numeric_limits<double>::epsilon();
        for (auto const name : member.attr("traits"))
            described.traits = described.traits | named<trait>(name);
        if (!traits_suit(described.traits, described.type, described.combines_as))
            throw py::value_error{"a trait of " + key +
                                  " does not suit its type; a device's time or a mark is one "
                                  "number or bool, and a condition is a Gauge"};

        if (member.attr("is_rate").cast<bool>()) {
            described.per_second_key = kept_text(key + "_per_s");
            described.per_second_unit = kept_text(unit + "/s");
        }
        return described;
    }

    void add_spread(py::handle member) {
        column const whole = column_for(member);
        for (column figure : columns<Spread>) {
            std::string const name = text_of(member.attr("name")).append(figure.key.substr(1));
            bool const is_count = figure.type == value_class::integer;
            figure.key = kept_text(is_count ? name : key_with_unit(name, std::string{whole.unit}));
            figure.traits = whole.traits;
            if (!is_count) {
                figure.unit = whole.unit;
                figure.type = whole.type;
                figure.higher_is_better = whole.higher_is_better;
            }
            columns_.push_back(figure);
        }
    }

    static void put_spread(py::object const& values, reading_sink& out) {
        auto const row = std::make_unique<Spread>();
        for (auto const value : values.is_none() ? py::list{} : py::list{values})
            row->x.observe(value.cast<double>());
        put_row(out, *row);
    }

    std::vector<column> columns_;
    std::vector<bool> is_spread_;      ///< Of each member.
    std::vector<std::size_t> members_; ///< Of each key.
};

} // namespace runsheet::detail
#pragma GCC visibility pop
