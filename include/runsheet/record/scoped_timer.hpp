#pragma once
#include <runsheet/record/stopwatch.hpp>
#include <runsheet/schema/members/distribution.hpp>
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/members/wrappers.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace runsheet {
namespace detail {

/// The quantity inside a member, under any optional, peak, distribution or wrapper.
template <class Member>
struct quantity_in : std::type_identity<Member> {};
template <class T>
struct quantity_in<std::optional<T>> : quantity_in<T> {};
template <class T>
struct quantity_in<peak<T>> : quantity_in<T> {};
template <distributed_values Spread>
struct quantity_in<Spread> : quantity_in<typename Spread::content_type> {};
template <class T, class Tag>
struct quantity_in<tagged<T, Tag>> : quantity_in<T> {};

template <class Member>
using quantity_in_t = typename quantity_in<Member>::type;

/// Adds to a counter, replaces a declared gauge, or is observed by a peak or distribution.
template <class Member>
constexpr void feed(Member& member, quantity_in_t<Member> const& value) {
    if constexpr (requires { member.observe(value); }) {
        member.observe(value);
    } else {
        member += value;
    }
}

template <class T, class Tag>
constexpr void feed(tagged<T, Tag>& member, quantity_in_t<T> const& value);

template <class T>
constexpr void feed(std::optional<T>& member, quantity_in_t<T> const& value) {
    detail::feed(member ? *member : member.emplace(), value);
}

template <class T, class Tag>
constexpr void feed(tagged<T, Tag>& member, quantity_in_t<T> const& value) {
    if constexpr (std::is_same_v<Tag, kind_tag<kind::gauge>>) member = {};
    detail::feed(static_cast<T&>(member), value);
}

/// Whether `feed` adds to the member.
template <class Member>
inline constexpr bool adds_up = quantity<Member>;
template <class T>
inline constexpr bool adds_up<std::optional<T>> = adds_up<T>;
template <class T, class Tag>
inline constexpr bool adds_up<tagged<T, Tag>> =
    adds_up<T> && !std::is_same_v<Tag, kind_tag<kind::gauge>>;

/// A duration member, alone or in an optional, wrapper, peak or distribution.
template <class Member>
concept holds_duration = duration<quantity_in_t<Member>>;

} // namespace detail

/// Adds the wall time of its own lifetime to a member, also when the scope ends by an exception.
/// Timers inside one another add that time to one sum once. It does not wait for a GPU.
template <detail::holds_duration Member>
class [[nodiscard]] scoped_timer {
public:
    explicit scoped_timer(Member& member)
        : member_{&member},
          watch_{detail::adds_up<Member> ? reinterpret_cast<std::uintptr_t>(&member) : 0} {}
    scoped_timer(scoped_timer const&) = delete;
    scoped_timer& operator=(scoped_timer const&) = delete;
    ~scoped_timer() { detail::feed(*member_, watch_.stop<detail::quantity_in_t<Member>>()); }

private:
    Member* member_;
    detail::nesting_stopwatch watch_;
};

} // namespace runsheet
