#pragma once
#include <runsheet/format/json_value.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <string>

namespace runsheet::detail {

/// What a comparison makes of a warning. `noise` is what taking turns allows for, and with
/// `no_cuda` the result's GPU work may all have failed.
BOOST_DEFINE_ENUM_CLASS(warning_kind, other, noise, no_cuda)

struct warning {
    std::string text{};
    warning_kind kind = warning_kind::other;

    void put_json(text_buffer& out) const { detail::put_json(out, text); }
};
BOOST_DESCRIBE_STRUCT(warning, (), (text, kind))

} // namespace runsheet::detail
