#pragma once
#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/list.hpp>
#include <cstddef>
#include <utility>

namespace runsheet::detail {

// Numbered, so that one schema given twice is a duplicate key and not a duplicate base.
template <std::size_t Index, class Schema>
struct part : Schema {
    using schema_type = Schema;
};

template <class Indices, class... Schemas>
struct combined_at;

template <std::size_t... Index, class... Schemas>
struct combined_at<std::index_sequence<Index...>, Schemas...> : part<Index, Schemas>... {
    using combined_parts = boost::mp11::mp_list<part<Index, Schemas>...>;

    /// One of the schemas, for members whose name alone is ambiguous.
    template <class Schema>
    [[nodiscard]] constexpr Schema const& as() const {
        constexpr auto index =
            boost::mp11::mp_find<boost::mp11::mp_list<Schemas...>, Schema>::value;
        return static_cast<part<index, Schema> const&>(*this);
    }
};

/// A schema with the members and keys of all of `Schemas`.
template <class... Schemas>
using combined = combined_at<std::index_sequence_for<Schemas...>, Schemas...>;

template <class T>
concept combination = requires { typename T::combined_parts; };

} // namespace runsheet::detail
