// The analyzer's parts, called directly.
#include "input/json_parser.hpp"
#include "judge/pairing.hpp"
#include "loading/load_results.hpp"
#include "model/grouped.hpp"

#include "model/statistics.hpp"
#include "output/aligned_columns.hpp"
#include "support/support.hpp"

#include <runsheet/results/scan.hpp>

#include <cmath>
#include <random>

using runsheet::direction;
using runsheet::kind;
using runsheet::trait;
using namespace runsheet::detail;
using namespace runsheet::detail::analyzer;

TEST_CASE("a summary has the figures of NumPy") {
    auto const found = summarise({7, 1, 3, 10, 4});
    CHECK(found.count == 5);
    CHECK(found.min == 1);
    CHECK(found.median == 4);
    CHECK(found.mean == 5);
    CHECK(found.deviation.value() == doctest::Approx(std::sqrt(12.5)));
    CHECK(found.p95.value() == doctest::Approx(9.4));
    CHECK(found.max == 10);
    CHECK_FALSE(summarise({}).median);
    CHECK_FALSE(summarise({1}).deviation);
}

TEST_CASE("a repair touches nothing inside a string") {
    CHECK(repair_json(R"({"NaN, \" inf,]":[NaN,-Infinity,1,],})") ==
          R"({"NaN, \" inf,]":[null,null,1]})");
}

TEST_CASE("an integer past 64 bits is read as a real, and one within them stays exact") {
    CHECK(repair_json("[33204139332677192905200,18446744073709551615,-9223372036854775809]") ==
          "[33204139332677192905200.0,18446744073709551615,-9223372036854775809.0]");
}

TEST_CASE("a group keeps the order of its items") {
    auto const groups = grouped(std::vector{4, 1, 2, 3}, [](int item) { return item % 2; });
    CHECK(groups == std::map<int, std::vector<int>>{{0, {4, 2}}, {1, {1, 3}}});
}

TEST_CASE("results pair by id, and one with no partner stands alone") {
    result const kept{.id = "kept"}, gone{.id = "gone"}, added{.id = "added"};
    std::map<std::string, std::pair<bool, bool>> sides;
    for (auto const& pair : pair_up({&gone, &kept}, {&kept, &added}))
        sides[pair.id()] = {pair.before != nullptr, pair.after != nullptr};
    CHECK(sides == decltype(sides){
                       {"added", {false, true}}, {"gone", {true, false}}, {"kept", {true, true}}});
}

TEST_CASE("the reader and resume get back what the writer was given") {
    result written{.run = "r",
                   .id = "s/\"quoted\"\x01",
                   .suite = "s",
                   .axes = {{"n", std::int64_t{3}}, {"by", "a,b:{"}},
                   .attempt = std::int64_t{7},
                   .fingerprint = "f"};
    result round{.passes = {{"untraced", {2, 2, false}}}};
    round.metrics = {{.key = "size_bytes",
                      .unit = "bytes",
                      .type = value_class::integer,
                      .combines_as = kind::counter,
                      .higher_is_better = true,
                      .traits = trait::repeats_exactly | trait::changes_conditions},
                     {.key = "large", .type = value_class::integer},
                     {.key = "moment", .type = value_class::time},
                     {.key = "ops", .type = value_class::tally, .combines_as = kind::tally}};
    for (cell const& value : {cell{std::int64_t{4}}, cell{}}) {
        round.at("size_bytes").add(value);
        round.at("large").add(~std::uint64_t{});
        round.at("moment").add(parse_cell("1798750000.123456789"));
        round.at("ops").add(label_amounts{{{"a\"", 0x1p63L + 1}, {"b", std::nullopt}}});
    }
    round.warn("noisy", warning_kind::noise);
    merge(written, round);
    std::string const text = to_line(written);
    test::scratch const folder;
    test::write(folder / "in", text);

    std::vector<result> found;
    load_results({.paths = {folder / "in"}},
                 {.keep = [&](result one) { found.push_back(std::move(one)); }, .withdraw = {}});
    REQUIRE(found.size() == 1);
    CHECK(found[0].id == written.id);
    metric const* const size = found[0].find("size_bytes");
    REQUIRE(size != nullptr);
    CHECK(size->unit == "bytes");
    CHECK(size->better() == direction::higher);
    CHECK(size->iterations == 2);
    CHECK(size->known() == std::vector<double>{4});

    std::string const line = text.substr(0, text.size() - 1);
    REQUIRE(identify(line).value().is_intact());
    CHECK(identify(line)->id == written.id);
    result again = identify(line)->read();
    again.fingerprint = identify(line)->fingerprint;
    CHECK(to_line(again) == text);
    for (char const* const digits :
         {"18446744073709551615", "1798750000.123456789", "9223372036854775809"})
        CHECK(text.find(digits) != std::string::npos);
    for (std::size_t at = 0; at < line.rfind(checksum_start); ++at) {
        std::string const damaged = line.substr(0, at) + line.substr(at + 1);
        auto const identity = identify(damaged);
        CHECK_FALSE((identity && identity->is_intact()));
    }
}

TEST_CASE("a table aligns by characters and wraps at its width") {
    CHECK(render_table({{"id", "a"}, {"t", "1 µs"}, {"n", "2"}}, 80) ==
          "id     t  n\na   1 µs  2\n\n");
    CHECK(render_table({{"id", "a"}, {"t", "1 µs"}, {"n", "2"}}, 9) ==
          "id     t\na   1 µs\n\nid  n\na   2\n\n");
    CHECK(render_table({{"id", "longer"}, {"t", "1"}, {"m", "2"}, {"n", "3"}}, 11) ==
          "# id      t\n1 longer  1\n\n#  m  n\n1  2  3\n\n");
}
