#pragma once
// A schema in Prometheus's text format. Serving it is up to the program.
#include <runsheet/schema/language.hpp>

#include <runsheet/format/json.hpp>
#include <runsheet/format/prometheus_names.hpp>
#include <runsheet/format/text_buffer.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/utf8.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet {
namespace detail {

/// What the lines of one field share.
struct series_heading {
    std::string_view name, labels, type, help;
};

/// Appends the lines of one scrape to a text.
class prometheus_writer {
public:
    explicit prometheus_writer(std::string& text) : out_{text} {}

    void finish() { out_.flush(); }

    /// One line, after its family's HELP and TYPE if it is the first. NaN and infinity are null.
    template <quantity T>
    void put_sample(series_heading const& of, T const& value, std::string_view suffix = {},
                    std::string_view label = {}, std::string_view text = {}) {
        if (!is_finite(detail::to_number(value))) return;
        put_series(of, suffix, label, text);
        out_.advance(write_number(out_.room(number_room), value));
        out_.put("\n");
    }

    template <class T>
    void put(series_heading const& of, [[maybe_unused]] T const& value) {
        if constexpr (quantity<T>) {
            put_sample(of, value);
        } else if constexpr (std::same_as<T, bool>) {
            put_sample(of, value ? 1 : 0);
        } else if constexpr (system_time<T>) {
            put_sample(of, value.time_since_epoch());
        } else if constexpr (labelled_values<T>) {
            for (auto const& [label, sum] : value) put_sample(of, sum, "", "label", label);
        } else if constexpr (described_enum<T>) {
            char const* const name = enumerator_name(value);
            put(of, name != nullptr
                        ? name
                        : std::to_string(+static_cast<std::underlying_type_t<T>>(value)));
        } else if constexpr (!std::same_as<T, std::nullopt_t>) {
            put_sample(of, 1, "", "value", value);
        }
    }

    template <distributed_values Spread>
    void put_summary(series_heading const& of, Spread const& values) {
        for (auto const millionths : distribution_access::percentiles<Spread>) {
            std::string quantile;
            append_json_value(quantile, static_cast<double>(millionths) / million);
            if (auto const value = values.percentile(millionths / 10'000.0))
                put_sample(of, *value, "", "quantile", quantile);
        }
        if (auto const sum = values.sum()) put_sample(of, *sum, "_sum");
        put_sample(of, values.count(), "_count");
    }

private:
    void put_series(series_heading const& of, std::string_view suffix, std::string_view label,
                    std::string_view text) {
        if (std::exchange(family_, of.name) != of.name) {
            put_all("# HELP ", of.name, " ");
            put_escaped(of.help, "\\\n");
            put_all("\n# TYPE ", of.name, " ", of.type, "\n");
        }
        put_all(of.name, suffix);
        if (!label.empty()) {
            put_all("{", of.labels, of.labels.empty() ? "" : ",", label, "=\"");
            put_escaped(text, "\\\n\"");
            out_.put("\"}");
        } else if (!of.labels.empty()) {
            put_all("{", of.labels, "}");
        }
        out_.put(" ");
    }

    template <std::convertible_to<std::string_view>... Texts>
    void put_all(Texts const&... parts) {
        (out_.put(parts), ...);
    }

    void put_escaped(std::string_view text, std::string_view special) {
        put_utf8(
            out_, text, [&](char c) { return special.find(c) != std::string_view::npos; },
            [&](char c) {
                out_.put(c == '\n' ? "\\n" : c == '"' ? "\\\"" : "\\\\");
            });
    }

    text_buffer out_;
    std::string_view family_;
};

template <fixed_string Prefix, class Field, class Schema>
void put_prometheus(prometheus_writer& out, Schema const& row) {
    using series = prometheus_series<Prefix, Field>;
    static constexpr series_heading heading{series::name, series::labels, prometheus_type<Field>,
                                            Field::help.empty() ? series::name : Field::help};
    Field::read(row, [&]<class T>([[maybe_unused]] T const& value) {
        if constexpr (Field::shows != figure::count) {
            out.put(heading, value);
        } else if constexpr (!std::same_as<T, std::nullopt_t>) {
            out.put_summary(heading, *Field::path_type::find(row));
        }
    });
}

} // namespace detail

/// The whole answer to a scrape, in version 0.0.4 of the text format. Each name starts with
/// `Prefix` and `_`, if there is one. A null is left out.
template <detail::fixed_string Prefix = "", detail::meant_as_schema Schema>
[[nodiscard]] std::string to_prometheus(Schema const& row) {
    namespace mp = detail::mp;
    using written = mp::mp_copy_if<detail::field_list<Schema>, detail::starts_series>;
    static constexpr auto order = detail::family_order<Prefix>(written{});
    std::string text;
    detail::prometheus_writer out{text};
    mp::mp_for_each<mp::mp_iota_c<order.size()>>([&](auto place) {
        detail::put_prometheus<Prefix, mp::mp_at_c<written, order[place]>>(out, row);
    });
    out.finish();
    return text;
}

} // namespace runsheet
