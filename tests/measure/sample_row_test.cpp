#include <runsheet/measure/totals/sample_row.hpp>

#include "support/support.hpp"

#include <runsheet/format/json_value.hpp>
#include <runsheet/harness/sampling/derived.hpp>

#include <atomic>
#include <climits>
#include <cmath>
#include <map>
#include <random>
#include <unordered_map>

using namespace test;
using namespace std::chrono_literals;
using runsheet::detail::sample_row;

namespace {

/// One sample as a JSON object, and the reasons for its nulls under `why`.
template <class Schema>
json collected(sample_row<Schema>& row, std::uint64_t calls) {
    runsheet::detail::readings taken;
    taken.expect(runsheet::detail::columns<Schema>, runsheet::detail::unset_by_body);
    row.collect(taken);
    runsheet::detail::trial_row_of<Schema> trials;
    runsheet::detail::derived_keys{*trials.take(row.row_for_trials()),
                                   runsheet::detail::columns<Schema>, taken.all,
                                   static_cast<double>(calls), true}
        .fill(taken);
    std::string text = R"({"why":)" + runsheet::detail::json_of(taken.about.missing);
    for (std::size_t i = 0; i < taken.all.size(); ++i)
        text += ",\"" + std::string{runsheet::keys<Schema>[i]} +
                "\":" + runsheet::detail::json_of(taken.all[i].value);
    return json::parse(text + '}');
}

template <class Body>
json sample_of(std::uint64_t calls, Body body) {
    auto const row = std::make_unique<sample_row<runsheet::detail::metrics_of<Body>>>();
    row->begin();
    row->repeat(body, calls);
    return collected(*row, calls);
}

struct Inner {
    int count;
    double share;
    std::string name;
    std::optional<bool> ok{};
    runsheet::tally ops{};
};
BOOST_DESCRIBE_STRUCT(Inner, (), (count, share, name, ok, ops))

struct Plain {
    std::uint8_t narrow;
    std::int64_t wide;
    int least = INT_MAX;
    double real;
    runsheet::counter<float> work;
    std::optional<int> seldom;
    std::optional<Inner> inner;
    std::atomic<int> shared;
    short bins[2];
    runsheet::peak<int> top;
};
BOOST_DESCRIBE_STRUCT(Plain, (),
                      (narrow, wide, least, real, work, seldom, inner, shared, bins, top))

struct Many {
    runsheet::labelled<std::uint8_t> small;
    runsheet::labelled<float> single;
    std::unordered_map<std::string, std::chrono::microseconds> by_pass;
    runsheet::distribution<int> size;
    std::optional<runsheet::tally> ops;
};
BOOST_DESCRIBE_STRUCT(Many, (), (small, single, by_pass, size, ops))

struct Derived {
    int depth;
    std::uint64_t hits;
    std::uint64_t misses;
    double error;
    double spent;
    runsheet::distribution<int> size;

    [[nodiscard]] bool is_deep() const { return depth > 10; }
    [[nodiscard]] int area() const { return depth * depth; }
    [[nodiscard]] bool converged() const { return error < 1e-3; }
    [[nodiscard]] std::uint64_t hit_percent() const { return 100 * hits / (hits + misses); }
    [[nodiscard]] double spent_each() const { return spent / static_cast<double>(hits + misses); }
    [[nodiscard]] std::uint64_t lookups() const { return hits + misses; }
    [[nodiscard]] runsheet::counter<std::uint64_t> both() const { return hits + misses; }
    [[nodiscard]] runsheet::counter<int> levels() const { return depth; }
    [[nodiscard]] double sizes_each() const {
        return static_cast<double>(size.count()) / static_cast<double>(misses);
    }
    [[nodiscard]] double room() const { return 100 - static_cast<double>(hits); }
    [[nodiscard]] std::uint64_t squared() const { return hits * hits; }
};
BOOST_DESCRIBE_STRUCT(Derived, (),
                      (depth, hits, misses, error, spent, size, is_deep, area, converged,
                       hit_percent, spent_each, lookups, both, levels, sizes_each, room, squared))

template <class T>
struct Pair {
    T a;
    T b;

    [[nodiscard]] double sum() const { return static_cast<double>(a) + static_cast<double>(b); }
    [[nodiscard]] double share() const { return static_cast<double>(a) / sum(); }
    [[nodiscard]] double larger() const { return static_cast<double>(std::max(a, b)); }
    [[nodiscard]] double guarded() const {
        return static_cast<double>(a) / (static_cast<double>(b) + 1);
    }
    [[nodiscard]] double capped() const { return std::min(static_cast<double>(a), 50.0); }
    [[nodiscard]] double room() const { return 1e8 - 3 * static_cast<double>(b); }
    [[nodiscard]] double product() const { return static_cast<double>(a) * static_cast<double>(b); }
    [[nodiscard]] double smaller() const { return static_cast<double>(std::min(a, b)); }
    [[nodiscard]] double missed() const {
        return b > a ? static_cast<double>(b - a) / static_cast<double>(b) : 0;
    }
    [[nodiscard]] double one_more() const { return 1 + static_cast<double>(a); }
    [[nodiscard]] double root() const { return std::sqrt(static_cast<double>(b)); }
    BOOST_DESCRIBE_CLASS(Pair, (),
                         (a, b, sum, share, larger, guarded, capped, room, product, smaller, missed,
                          one_more, root),
                         (), ())
};

} // namespace

TEST_CASE("however a call writes a plain member, the sample has the sum of what the calls left") {
    std::mt19937 random{1};
    for (int trial = 0; trial < 50; ++trial) {
        std::uint64_t const calls = 1 + random() % 300;
        std::int64_t narrow = 0, top = INT_MIN;
        auto const sample = sample_of(calls, [&](Plain& m) {
            auto const value = static_cast<std::uint8_t>(random());
            switch (random() % 3) {
            case 0: m.narrow = value; break;
            case 1: m.narrow += value; break;
            default: m.narrow = std::max(m.narrow, value);
            }
            m.least = std::min<int>(m.least, value);
            m.shared += value;
            m.bins[1] = value;
            m.top.observe(-value);
            narrow += value, top = std::max<std::int64_t>(top, -value);
        });
        for (char const* const key : {"narrow", "least", "shared", "bins_1"})
            CHECK(sample[key].text == std::to_string(narrow));
        CHECK(sample["top"].text == std::to_string(top));
    }
}

TEST_CASE("a total neither overflows nor stalls, and equal floats have that as their mean") {
    auto const sample =
        sample_of(1 << 20, [](Plain& m) { m.wide = INT64_MAX, m.real += 0.1, m.work += 33.0F; });
    CHECK(sample["wide"].number() == 0x1p83);
    CHECK(sample["real"].text == "0.1");
    CHECK(sample["work"].number() == 33 << 20);
    CHECK(sample_of(2, [](Plain& m) { m.wide = INT64_MAX; })["wide"].text ==
          "18446744073709551614");
    CHECK(sample_of(3, [](Plain& m) { m.real = 1e308; })["real"].number() == 1e308);
}

TEST_CASE("a call that leaves an optional empty adds nothing, and is in no mean") {
    int call = 0;
    auto const sample = sample_of(8, [&](Plain& m) {
        REQUIRE((!m.seldom && !m.inner));
        if (call++ % 4 == 0)
            m.seldom = 5, m.inner = Inner{2, 0.5, "a", true}, m.inner->ops.add("x");
    });
    CHECK(sample["seldom"].text == "10");
    CHECK(sample["inner_count"].text == "4");
    CHECK(sample["inner_share"].text == "0.5");
    CHECK(sample["inner_name"].text == "a");
    CHECK(sample["inner_ok"].text == "true");
    CHECK(sample["inner_ops"].text == R"({"x":2})");
    auto const never = sample_of(8, [](Plain&) {});
    for (char const* const key : {"seldom", "inner_count", "inner_name", "top"})
        CHECK((never[key].is_null() && never["why"].has(key)));
}

TEST_CASE("labels and distributions come to the same, whether added to, assigned or returned") {
    auto const fill = [](Many& m) {
        m.small["a"] += 200, m.single["a"] += 1e6F, m.by_pass["fold"] += 2us;
        m.size.observe(5);
        (m.ops ? *m.ops : m.ops.emplace()).add("add");
    };
    auto const made = [&] {
        Many m{};
        fill(m);
        return m;
    };
    auto const assign_each = [](Many& m) {
        m.small["a"] = 200, m.single["a"] = 1e6F, m.by_pass["fold"] = 2us;
        m.size = {}, m.size.observe(5);
        m.ops.emplace().add("add");
    };
    auto const copy_back = [&](Many& m) {
        Many copy = m;
        fill(copy);
        m = copy;
    };
    for (auto const& sample :
         {sample_of(1001, fill), sample_of(1001, made), sample_of(1001, assign_each),
          sample_of(1001, [&](Many& m) { m = made(); }), sample_of(1001, copy_back)}) {
        CHECK(sample["small"].text == R"({"a":200200})");
        CHECK(sample["single"]["a"].number() == 1001e6);
        CHECK(sample["by_pass_s"].text == R"({"fold":0.002002})");
        CHECK(sample["size_count"].text == "1001");
        CHECK(sample["ops"].text == R"({"add":1001})");
    }
}

TEST_CASE("a call finds none of the labels that earlier calls have added") {
    int call = 0;
    auto const sample = sample_of(4, [&](Many& m) {
        m.small[++call % 2 == 0 ? "even" : "odd"] += 10;
        CHECK(m.small.size() == 1);
        for (auto const& [label, amount] : m.small) m.single["all"] += static_cast<float>(amount);
    });
    CHECK(sample["single"].text == R"({"all":40})");
}

TEST_CASE("what a call has thrown away by assigning is null, and not too small") {
    int call = 0;
    auto const sample = sample_of(10, [&](Many& m) {
        if (++call == 5) m = {};
        m.size.observe(1), m.small["a"] += 1, m.by_pass["a"] += 1s;
    });
    for (char const* const key : {"size_count", "size_p99", "small"})
        CHECK((sample[key].is_null() && sample["why"].has(key)));
    CHECK(sample["by_pass_s"].text == R"({"a":10})");
}

TEST_CASE("a derived metric is that of one call, or of the totals if it is their ratio") {
    for (std::uint64_t const calls : {2U, 10U, 1000U}) {
        CAPTURE(calls);
        std::uint64_t call = 0;
        auto const sample = sample_of(calls, [&](Derived& m) {
            m.depth = 7, m.error = 6e-4, m.spent += 5;
            m.hits += 1 + call++ % 2, m.misses += 1;
            m.size.observe(1), m.size.observe(2);
        });
        CHECK(sample["is_deep"].text == "false");
        CHECK(sample["area"].text == "49");
        CHECK(sample["converged"].text == "true");
        CHECK(sample["hit_percent"].text == "60");
        CHECK(sample["spent_each"].text == "2");
        CHECK(sample["lookups"].text == "2.5");
        CHECK(sample["both"].text == std::to_string(calls * 5 / 2));
        CHECK(sample["levels"].text == std::to_string(calls * 7));
        CHECK(sample["room"].text == "98.5");
        CHECK(sample["sizes_each"].text == "2");
        CHECK((sample["squared"].is_null() && sample["why"].keys == strings{"squared"}));
    }
}

TEST_CASE_TEMPLATE("a derived metric is that of the true mean, or null", T, std::uint8_t,
                   std::uint16_t, int, std::uint64_t) {
    std::mt19937 random{1};
    int given = 0;
    for (int trial = 0; trial < 300; ++trial) {
        auto const size = [&] {
            return std::min<std::uint64_t>(1U << random() % (trial % 3 == 0 ? 2 : 26),
                                           std::numeric_limits<T>::max() / 2);
        };
        std::uint64_t const calls = 1 + random() % 2000, a = size(), b = size();
        Pair<double> mean{};
        auto const sample = sample_of(calls, [&](Pair<T>& m) {
            m.a = static_cast<T>(a - random() % 2),
            m.b = static_cast<T>(b + (trial % 2 == 0 ? 0 : random() % 2));
            mean.a += static_cast<double>(m.a) / static_cast<double>(calls);
            mean.b += static_cast<double>(m.b) / static_cast<double>(calls);
        });
        for (auto const& [key, right] : {std::pair{"sum", mean.sum()},
                                         {"share", mean.share()},
                                         {"larger", mean.larger()},
                                         {"guarded", mean.guarded()},
                                         {"capped", mean.capped()},
                                         {"root", mean.root()},
                                         {"smaller", mean.smaller()},
                                         {"missed", mean.missed()},
                                         {"one_more", mean.one_more()},
                                         {"room", mean.room()},
                                         {"product", mean.product()}}) {
            INFO(std::string{key}, " of ", mean.a, " and ", mean.b, " in ", calls);
            CHECK(sample[key].is_null() == sample["why"].has(key));
            CHECK((!sample[key].is_null() || key != std::string{"one_more"}));
            if (sample[key].is_null()) continue;
            ++given;
            CHECK(std::abs(sample[key].number() - right) <= 3e-4 * std::abs(right) + 1e-9);
        }
    }
    CHECK(given > 300);
}
