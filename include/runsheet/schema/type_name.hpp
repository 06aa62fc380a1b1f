#pragma once
#include <string_view>

namespace runsheet::detail {

template <class T>
constexpr char const* signature_naming() {
    return __PRETTY_FUNCTION__;
}

/// The compiler's spelling of `T`. Needs no RTTI, which compiler code bases often turn off.
template <class T>
constexpr std::string_view type_name() {
    std::string_view name = signature_naming<T>();
    name.remove_prefix(name.find("T = ") + 4);
    name.remove_suffix(1);
    return name;
}

} // namespace runsheet::detail
