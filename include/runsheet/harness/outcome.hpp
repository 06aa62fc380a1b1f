#pragma once
// What came of one experiment, in a form that a child can send to its parent.
#include <runsheet/format/parse_numbers.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace runsheet::detail {

BOOST_DEFINE_ENUM_CLASS(status, ok, skipped, error, crashed, timeout)

constexpr bool is_failure(status of) { return of != status::ok && of != status::skipped; }

inline std::string name_of(status how) { return boost::describe::enum_to_string(how, ""); }

/// One cell of the table that ends a run.
struct shown_value {
    std::string heading;
    std::string text;
    bool worth_a_column = true;
};
BOOST_DESCRIBE_STRUCT(shown_value, (), (heading, text, worth_a_column))

struct outcome {
    status how = status::ok;
    std::string error{};
    bool finished = true;
    std::string numbers = R"("iterations":null,"metrics":{},"first_call":{},"missing":{})";
    std::string description = R"("keys":{},"passes":{},"pooled":{},"noise":null)";
    std::string gpus{}; ///< See `context_json`.
    std::string output{};
    std::string lost_events = "null"; ///< JSON, as are `numbers` and `description`.
    std::vector<std::string> warnings{};
    std::vector<std::string> not_measured{};
    std::vector<shown_value> shown{};
};
BOOST_DESCRIBE_STRUCT(outcome, (),
                      (how, error, finished, numbers, description, gpus, output, lost_events,
                       warnings, not_measured, shown))

template <class T>
using public_members = boost::describe::describe_members<T, boost::describe::mod_public>;

/// A number is its digits and `:`. A string or list is its size, then its contents.
template <class T>
void encode(std::string& out, T const& value) {
    if constexpr (std::is_scalar_v<T>) {
        out += std::to_string(static_cast<std::size_t>(value)) + ':';
    } else if constexpr (std::is_same_v<T, std::string>) {
        encode(out, value.size());
        out += value;
    } else if constexpr (requires { value.size(); }) {
        encode(out, value.size());
        for (auto const& item : value) encode(out, item);
    } else {
        boost::mp11::mp_for_each<public_members<T>>(
            [&](auto member) { encode(out, value.*member.pointer); });
    }
}

/// Takes one value from the front of `in`. False where that is cut short.
template <class T>
bool decode(std::string_view& in, T& value) {
    if constexpr (std::is_scalar_v<T>) {
        auto const end = in.find(':');
        auto const number = parse_plain<std::size_t>(in.substr(0, end));
        if (end == std::string_view::npos || !number) return false;
        in.remove_prefix(end + 1);
        value = static_cast<T>(*number);
        return true;
    } else if constexpr (requires { value.size(); }) {
        std::size_t size = 0;
        if (!decode(in, size) || size > in.size()) return false;
        if constexpr (std::is_same_v<T, std::string>) {
            value = in.substr(0, size);
            in.remove_prefix(size);
        } else {
            value.resize(size);
            for (auto& item : value) {
                if (!decode(in, item)) return false;
            }
        }
        return true;
    } else {
        bool whole = true;
        boost::mp11::mp_for_each<public_members<T>>(
            [&](auto member) { whole = whole && decode(in, value.*member.pointer); });
        return whole;
    }
}

} // namespace runsheet::detail
