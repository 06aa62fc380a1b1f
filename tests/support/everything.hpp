#pragma once
// A schema with one of each kind of member.
#include <runsheet/schema/fields.hpp>

#include <boost/describe/enum.hpp>

namespace test {

struct Joules {
    double value;
    friend bool operator==(Joules, Joules) = default;
};

BOOST_DEFINE_ENUM_CLASS(Backend, eager, inductor)

struct Inner {
    std::optional<int> level = 5;
    std::uint64_t calls = 0;
    friend bool operator==(Inner const&, Inner const&) = default;
};
BOOST_DESCRIBE_STRUCT(Inner, (), (level, calls))

struct Base {
    std::chrono::nanoseconds wall_time{};
    friend bool operator==(Base const&, Base const&) = default;
};
BOOST_DESCRIBE_STRUCT(Base, (), (wall_time))

} // namespace test

template <>
struct runsheet::unit<test::Joules> {
    static constexpr std::string_view suffix = "_joules";
    static constexpr double to_number(test::Joules energy) { return energy.value; }
    static constexpr test::Joules from_number(double value) { return {value}; }
};

namespace test {

struct Everything : Base {
    std::int64_t count{};
    std::uint8_t small{};
    double ratio{};
    float single{};
    bool ok{};
    Backend backend{};
    std::string label{};
    std::chrono::hours long_time{};
    std::chrono::duration<std::int64_t, std::pico> short_time{};
    std::chrono::duration<double, std::milli> float_time{};
    std::chrono::system_clock::time_point at{};
    runsheet::bytes input{};
    Joules energy{};
    std::optional<std::chrono::microseconds> maybe{};
    Inner inner{};
    std::optional<Inner> extra{};
    runsheet::prefixed<"dynamo", Inner> dropped{};
    runsheet::named<"class", runsheet::bytes> renamed{};
    runsheet::gauge<int> threads{};
    runsheet::counter<double> work{};
    runsheet::higher_is_better<runsheet::peak<int>> best{};
    runsheet::tally reasons{};
    friend bool operator==(Everything const&, Everything const&) = default;
};
BOOST_DESCRIBE_STRUCT(Everything, (Base),
                      (count, small, ratio, single, ok, backend, label, long_time, short_time,
                       float_time, at, input, energy, maybe, inner, extra, dropped, renamed,
                       threads, work, best, reasons))

template <class T>
struct One {
    T x;
    BOOST_DESCRIBE_CLASS(One, (), (x), (), ())
};

} // namespace test
