#pragma once
// Reads back what `to_json` wrote. Link with simdjson.
#include <runsheet/schema/language.hpp>

#include <runsheet/format/encoding.hpp>
#include <runsheet/format/json.hpp>
#include <runsheet/format/json_value.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/type_name.hpp>

#include <limits>
#include <optional>
#include <simdjson.h>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>

namespace runsheet {
namespace detail {

using json_value = simdjson::ondemand::value;

inline std::string_view token_of(json_value& json) {
    std::string_view const token = json.raw_json_token();
    return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
}

/// Empty where `json` is not a `T`.
template <single_value T>
std::optional<T> read_value(json_value& json) {
    std::string_view const token = token_of(json);
    if constexpr (quantity<T>) {
        return parse_number<T>(token);
    } else if constexpr (system_time<T>) {
        auto const since_epoch = parse_number<typename T::duration>(token);
        return since_epoch ? std::optional{T{*since_epoch}} : std::nullopt;
    } else if constexpr (std::same_as<T, bool>) {
        return token == "true" || token == "false" ? std::optional{token == "true"} : std::nullopt;
    } else if constexpr (std::same_as<T, std::string>) {
        if (!token.starts_with('"')) return std::nullopt;
        return std::string{json.get_string().value()};
    } else if constexpr (labelled_values<T>) {
        if (!token.starts_with('{')) return std::nullopt;
        T sums;
        for (simdjson::ondemand::field entry : json.get_object()) {
            std::string_view const label = entry.unescaped_key();
            auto const sum = read_value<content_t<T>>(entry.value());
            if (!sum) return std::nullopt;
            if (std::same_as<T, tally> && to_number(*sum) == 0) continue;
            // Even past the bound, which an older file may not have had.
            labelled_access::unbounded(sums, label);
            sums.add(label, *sum);
        }
        return sums;
    } else if (auto const name = read_value<std::string>(json)) {
        return enumerator_named<T>(*name);
    } else {
        using underlying = std::underlying_type_t<T>;
        auto const number = parse_plain<decltype(+underlying{})>(token);
        if (!number || +static_cast<underlying>(*number) != *number) return std::nullopt;
        return static_cast<T>(*number);
    }
}

/// What the text holds for one field.
template <class Field>
struct found_value {
    std::optional<typename Field::value_type> value;
    bool present = false;
};

/// Fills one schema from one JSON object.
template <detail::meant_as_schema Schema>
class json_reader {
public:
    Schema read(std::string_view text) {
        std::string converted;
        if (char const* const encoding = utf16_in(text))
            text = converted = utf16_converter{encoding}.to_utf8(text);
        text = without_byte_order_marks(text);
        try {
            parse(text);
        } catch (simdjson::simdjson_error const& error) {
            fail(std::string{"the text is not one JSON object: "} + error.what());
        }
        // Default initializers must not pass for values, so optionals are emptied first. Filling
        // an optional schema runs its initializers again, so nulls are settled last.
        Schema row{};
        visit_fields<Schema>([&]<class Field>(Field) {
            if constexpr (Field::owns_storage && Field::path_type::nullable)
                Field::path_type::clear(row);
        });
        visit_fields<Schema>([&]<class Field>(Field) { store<Field>(row); });
        visit_fields<Schema>([&]<class Field>(Field) {
            if constexpr (Field::owns_storage) settle_null<Field>(row);
        });
        return row;
    }

private:
    using listed = field_list<Schema>;

    [[noreturn]] static void fail(std::string const& cause) {
        throw std::invalid_argument{"cannot read " + std::string{type_name<Schema>()} +
                                    " from JSON: " + cause};
    }
    [[noreturn]] static void fail(std::string_view key, std::string const& cause) {
        fail("key " + json_of(key) + " " + cause);
    }

    /// What was found for the field that stands `Offset` places after `Field`.
    template <class Field, std::size_t Offset = 0>
    auto& found() {
        return std::get<mp::mp_find<listed, Field>::value + Offset>(found_);
    }

    void parse(std::string_view text) {
        simdjson::ondemand::parser parser;
        simdjson::padded_string const padded{text};
        simdjson::ondemand::document document = parser.iterate(padded);
        for (simdjson::ondemand::field entry : document.get_object()) {
            std::string_view const key = entry.unescaped_key();
            visit_fields<Schema>([&]<class Field>(Field) {
                if (Field::key == key) take<Field>(entry.value());
            });
        }
        if (document.current_location().error() == simdjson::SUCCESS) {
            fail("more text follows the object; read one line at a time");
        }
    }

    template <class Field>
    void take(json_value& json) {
        using value_type = typename Field::value_type;
        if (std::exchange(found<Field>().present, true)) fail(Field::key, "appears twice");
        if constexpr (Field::shows == figure::derived) {
            return; // It is worked out anew.
        } else if constexpr (std::same_as<value_type, std::string_view>) {
            report_if_mistake<cannot_be_read<members_on<typename Field::path_type>>>();
        } else if (std::string_view const token = token_of(json); token != "null") {
            found<Field>().value = read_value<value_type>(json);
            if (found<Field>().value) return;
            fail(Field::key, "holds " + std::string{token.substr(0, 60)} + ", which does not fit " +
                                 std::string{type_name<value_type>()});
        }
    }

    template <class Field>
    void store(Schema& row) {
        auto& value = found<Field>().value;
        if (!value) return;
        if constexpr (Field::shows == figure::whole) {
            assign(Field::path_type::make(row), *value);
        } else if constexpr (Field::shows == figure::count) {
            constexpr auto shown = distribution_access::percentiles<typename Field::stored_type>;
            Field::path_type::make(row) =
                spread<Field>(*value, std::make_index_sequence<shown.size()>{});
        }
    }

    /// From the keys that follow a count: the percentiles, the maximum and perhaps the sum.
    template <class Field, std::size_t... Index>
    auto spread(std::uint64_t count, std::index_sequence<Index...> /*percentiles*/) {
        using stored = typename Field::stored_type;
        auto const& max = found<Field, sizeof...(Index) + 1>().value;
        if ((count != 0) != max.has_value()) fail(Field::key, "disagrees with the maximum");
        if (!max) return stored{};
        std::optional<typename stored::real_type> sum;
        if constexpr (distribution_access::shows_sum<stored>)
            sum = found<Field, sizeof...(Index) + 2>().value;
        return distribution_access::from_summary<stored>(
            count,
            std::array<std::optional<content_t<stored>>, sizeof...(Index)>{
                found<Field, Index + 1>().value...},
            *max, sum);
    }

    template <class Field>
    void settle_null(Schema& row) {
        using path = typename Field::path_type;
        using stored = typename Field::value_type;
        if (found<Field>().value || path::find(row) == nullptr) return;
        if constexpr (optional_itself<path>) {
            return path::clear(row);
        } else if constexpr (Field::shows == figure::whole && quantity<stored>) {
            using limits = std::numeric_limits<number_t<stored>>;
            if (limits::has_quiet_NaN && found<Field>().present) {
                path::make(row) = from_number<stored>(limits::quiet_NaN());
                return;
            }
        }
        fail(Field::key, std::string{found<Field>().present ? "is null" : "is missing"} +
                             ", and its member is not a std::optional");
    }

    mp::mp_rename<mp::mp_transform<found_value, listed>, std::tuple> found_;
};

} // namespace detail

/// Reads one JSON object. Unknown keys are ignored. A null or absent key leaves an optional member
/// empty, and null makes a plain float NaN. Anything else that does not fit its member throws
/// `std::invalid_argument`, naming the key: no member is ever left at a zero that was not read.
template <detail::meant_as_schema Schema>
[[nodiscard]] detail::copyable<Schema> from_json(std::string_view text) {
    return detail::json_reader<detail::copyable<Schema>>{}.read(text);
}

} // namespace runsheet
