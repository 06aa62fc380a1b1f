#pragma once
// What a key means to a comparison, beyond its unit, kind and direction. Results carry it.
#include <runsheet/schema/walk/path.hpp>

#include <boost/describe/enum.hpp>
#include <boost/mp11/list.hpp>
#include <cstdint>

namespace runsheet {

/// Join several with `|`.
enum class trait : std::uint16_t {
    none = 0,
    /// The system decides this count, and not the code, so it is not compared exactly.
    depends_on_machine = 1,
    /// The same code always gives the same count, so one sample or a first call is evidence enough.
    repeats_exactly = 2,
    /// Its first call follows what a cache held beforehand, and is not compared.
    first_call_varies = 4,
    /// Where this is true or above 0, the other figures of its pass are lower bounds.
    marks_incomplete = 8,
    /// A change is neither a regression nor an improvement.
    no_better_direction = 16,
    /// Zero means that the work was not done, so a fall to it is a regression, whichever way is
    /// better otherwise. A rise from it is an improvement, except in a count for each iteration.
    zero_is_worst = 32,
    /// The same code gives nearly the same count, so a small threshold of its own decides.
    repeats_closely = 64,
    /// It is compared without being asked for, as wall time is. It is the time of some device, so a
    /// fall to zero means that the work no longer runs there.
    device_time = 128,
    /// The table `kernels` divides it up, and so can say which kernels moved it.
    sums_kernels = 256,
    /// Where this is true or above 0, something disturbed the sample. It stays in the file, and is
    /// left out of figures and verdicts.
    marks_disturbed = 512,
    /// It says what state the machine was in. A comparison warns where its sides differ in it.
    describes_conditions = 1024,
    /// Its probe acts on the machine, as by flushing a cache. A comparison warns where only one
    /// side has a value for it.
    changes_conditions = 2048,
    /// It is compared without being asked for, even if it is a gauge.
    always_compared = 4096,
    /// It is a text that says what state a cache was in. Times of first calls, and the counts whose
    /// first call varies, are compared only among those that found the same state.
    describes_cache = 8192
};
BOOST_DESCRIBE_ENUM(trait, depends_on_machine, repeats_exactly, first_call_varies, marks_incomplete,
                    no_better_direction, zero_is_worst, repeats_closely, device_time, sums_kernels,
                    marks_disturbed, describes_conditions, changes_conditions, always_compared,
                    describes_cache)

constexpr trait operator|(trait one, trait other) {
    return static_cast<trait>(static_cast<unsigned>(one) | static_cast<unsigned>(other));
}

/// Specialise this for `&Schema::member`, before the schema is first used, to give its keys traits.
template <auto Member>
inline constexpr trait member_traits{};

/// The same for each member that `Schema` itself declares.
template <class Schema>
inline constexpr trait schema_traits{};

namespace detail {

constexpr bool has(trait all, trait wanted) { return (all | wanted) == all; }

constexpr trait without(trait all, trait unwanted) {
    return static_cast<trait>(static_cast<unsigned>(all) & ~static_cast<unsigned>(unwanted));
}

/// A key with these traits says how a sample was taken, which holds for a disturbed one too.
constexpr bool tells_conditions(trait all) {
    return has(all, trait::marks_disturbed) || has(all, trait::describes_conditions) ||
           has(all, trait::changes_conditions);
}

template <class Struct, class Value>
Struct struct_with(Value Struct::* member);

/// The struct that declares a member.
template <auto Member>
using owner_of = decltype(detail::struct_with(Member));

/// A key has the traits of every member on the way to it.
template <class... Members>
constexpr trait traits_along(boost::mp11::mp_list<Members...> /*members*/) {
    return (trait{} | ... |
            (member_traits<Members::pointer> | schema_traits<owner_of<Members::pointer>>));
}

} // namespace detail
} // namespace runsheet
