#include <runsheet/format/csv.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/scaled.hpp>

#include "support/everything.hpp"
#include "support/support.hpp"

#include <runsheet/format/json.hpp>

#include <cinttypes>
#include <limits>
#include <random>

using namespace test;
using namespace std::chrono_literals;
using std::chrono::duration;

template <class T>
std::string json_text(T const& value) {
    auto const text = runsheet::to_json(One<T>{value});
    return text.substr(text.find(':') + 1, text.size() - text.find(':') - 2);
}

static std::string csv_text(std::string const& text) {
    return runsheet::to_csv(One<std::string>{text});
}

TEST_CASE("non-finite values are null, not 0") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (double const value : {std::numeric_limits<double>::quiet_NaN(), infinity, -infinity}) {
        CHECK(json_text(value) == "null");
        CHECK(json_text(duration<double, std::milli>{value}) == "null");
    }
}

TEST_CASE("large integers are exact") {
    CHECK(json_text(9007199254740993) == "9007199254740993");
    CHECK(json_text(std::numeric_limits<std::int64_t>::min()) == "-9223372036854775808");
    CHECK(json_text(std::numeric_limits<std::uint64_t>::max()) == "18446744073709551615");
    CHECK(json_text(std::int8_t{-5}) == "-5");
}

TEST_CASE("integers of every length agree with to_string") {
    std::mt19937_64 random{1};
    for (std::int64_t power = 1;; power *= 10) {
        for (auto const value : {power - 1, power, power + 1, -power,
                                 static_cast<std::int64_t>(random() >> 1U) % power})
            CHECK(json_text(value) == std::to_string(value));
        if (power > INT64_MAX / 10) break;
    }
    for (int i = 0; i < 20000; ++i) {
        std::uint64_t const value = random() >> random() % 64;
        REQUIRE(json_text(value) == std::to_string(value));
    }
    CHECK(json_text(std::uint8_t{255}) == "255");
    CHECK(json_text(10s) == "10");
    CHECK(json_text(9900ms) == "9.9");
}

TEST_CASE("a real past 63 bits is not written as an integer") {
    CHECK(json_text(0x1p64) == "1.8446744073709552e+19");
    CHECK(json_text(-0x1p63) == "-9.223372036854776e+18");
}

TEST_CASE("durations are exact seconds") {
    CHECK(json_text(0ns) == "0");
    CHECK(json_text(1ns) == "0.000000001");
    CHECK(json_text(-1500ms) == "-1.5");
    CHECK(json_text(2min) == "120");
    CHECK(json_text(std::chrono::nanoseconds::max()) == "9223372036.854775807");
    CHECK(json_text(std::chrono::nanoseconds::min()) == "-9223372036.854775808");
    CHECK(json_text(std::chrono::hours::max()) == "33204139332677192905200");
    CHECK(json_text(duration<int, std::atto>{12}) == "0.000000000000000012");
    CHECK(json_text(duration<int, std::ratio<1, 1024>>{1}) == "0.0009765625");
    CHECK(json_text(duration<int, std::ratio<1, 3>>{4}).starts_with("1.33333333333333333333"));
    CHECK(json_text(duration<double, std::milli>{0.1}) == "1e-4");
    CHECK(json_text(duration<double>{0.25}) == "0.25");
    CHECK(json_text(std::chrono::sys_time<std::chrono::nanoseconds>{1798174791495441739ns}) ==
          "1798174791.495441739");
}

TEST_CASE("nanoseconds agree with printf") {
    std::mt19937_64 random{1};
    for (int i = 0; i < 20000; ++i) {
        std::uint64_t const ticks = random() >> (1 + random() % 63);
        std::array<char, 40> text{};
        std::snprintf(text.data(), text.size(), "%" PRIu64 ".%09" PRIu64, ticks / 1000000000,
                      ticks % 1000000000);
        std::string expected = text.data();
        expected.erase(expected.find_last_not_of('0') + 1);
        if (expected.ends_with('.')) expected.pop_back();
        REQUIRE(json_text(std::chrono::nanoseconds{static_cast<std::int64_t>(ticks)}) == expected);
    }
}

TEST_CASE("an enum is written by name, or by number if it has none") {
    CHECK(json_text(Backend::inductor) == R"("inductor")");
    CHECK(json_text(static_cast<Backend>(7)) == "7"); // NOLINT: out of range on purpose
}

TEST_CASE("escapes and control characters keep a record on one line") {
    CHECK(json_text(std::string{R"(cannot open "d:\new\table")"}) ==
          R"("cannot open \"d:\\new\\table\"")");
    CHECK(json_text(std::string{"\x01\x1b\n\0", 4}) == R"("\u0001\u001b\n\u0000")");
}

TEST_CASE("JSON is valid UTF-8 whatever bytes a string holds") {
    CHECK(json_text(std::string{"µ€😀"}) == "\"µ€😀\"");
    CHECK(json_text(std::string{"a\xC0\x80z"}) == "\"a��z\"");
    CHECK(json_text(std::string{"\xED\xA0\x80"}) == "\"���\"");
    CHECK(json_text(std::string{"\xF4\x90\x80\x80"}) == "\"����\"");
    CHECK(json_text(std::string{"\xE2\x82"}) == "\"��\"");
    std::mt19937 random{2};
    for (int i = 0; i < 3000; ++i) {
        Everything row;
        row.label.resize(i % 500 == 0 ? 9000 : random() % 12);
        for (auto& c : row.label)
            c = static_cast<char>(random() % 2 == 0 ? random() : 0x80 + random() % 64);
        row.reasons.add(row.label);
        REQUIRE(json::parse(runsheet::to_json(row))["reasons"].keys.size() == 1);
    }
}

TEST_CASE("a CSV cell stays one cell") {
    CHECK(csv_text("plain") == "plain");
    CHECK(csv_text("scan<int, 4>") == R"("scan<int, 4>")");
    CHECK(csv_text(R"(the "fast" path)") == R"("the ""fast"" path")");
    CHECK(csv_text("two\r\nlines") == "\"two\r\nlines\"");
    One<runsheet::tally> counts{};
    counts.x.add("a\"b", 2);
    CHECK(runsheet::to_csv(counts) == R"("{""a\""b"":2}")");
}

TEST_CASE("CSV text that looks like a formula stays text, and a negative number a number") {
    for (std::string const text : {"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"}) {
        CHECK(csv_text(text) == "\"'" + text + '"');
    }
    CHECK(csv_text("a-b") == "a-b");
    CHECK(runsheet::to_csv(One<int>{-1}) == "-1");
}

struct Traffic {
    std::optional<int> bytes_in;
    std::optional<int> bytes_out;
    std::optional<std::string> note;
};
BOOST_DESCRIBE_STRUCT(Traffic, (), (bytes_in, bytes_out, note))

TEST_CASE("a CSV header has every column, and an absent cell is empty") {
    CHECK(runsheet::csv_header<Traffic>() == "bytes_in,bytes_out,note");
    CHECK(runsheet::to_csv(Traffic{1, {}, {}}) == "1,,");
    CHECK(runsheet::to_csv(Traffic{{}, 2, ""}) == ",2,\"\"");
    CHECK(runsheet::to_csv(One<std::optional<int>>{}) == "\"\"");
}

TEST_CASE("values for a terminal are scaled to three digits") {
    using runsheet::detail::scaled;
    CHECK(scaled(0.31e-9, "s") == "0.310 ns");
    CHECK(scaled(24.14e-6, "s") == "24.1 µs");
    CHECK(scaled(999.7e-6, "s") == "1.00 ms");
    CHECK(scaled(-2.5e-3, "s") == "-2.50 ms");
    CHECK(scaled(3600, "s") == "3600 s");
    CHECK(scaled(512, "bytes") == "512 B");
    CHECK(scaled(65536, "bytes") == "64.0 KiB");
    CHECK(scaled(3.5 * (1 << 30), "bytes/s") == "3.50 GiB/s");
    CHECK(scaled(16384, "") == "16384");
    CHECK(scaled(1.2e6, "") == "1.20M");
    CHECK(scaled(0.000012, "joules") == "1.2e-05 joules");
}

TEST_CASE("control characters are not printed") {
    CHECK(runsheet::detail::printable("a\x1b[2J\n\xC2\x9Bµ") == "a?[2J ?µ");
}

TEST_CASE(
    "a double with few decimals is written as to_chars writes it, and so are its neighbours") {
    std::mt19937_64 random{7};
    for (int i = 0; i < 20'000; ++i) {
        double const digits = std::pow(10.0, static_cast<double>(random() % 8));
        double const value = (static_cast<double>(random() % 2'000'001) - 1e6) / digits;
        for (double const number :
             {value, std::round(value / 1000) * 1000, std::nextafter(value, 0.0)}) {
            std::array<char, 32> wanted{};
            std::to_chars(wanted.data(), wanted.data() + wanted.size(), number);
            std::string written;
            runsheet::append_json_value(written, number);
            REQUIRE(written == wanted.data());
        }
    }
}
