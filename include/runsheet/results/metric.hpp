#pragma once

// One key of one result.

#include <runsheet/results/cell.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/results/pass.hpp>
#include <runsheet/schema/reading_sink.hpp>

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

template <described_enum Enum>
std::string name_of(Enum value) {
    return enumerator_name(value);
}

/// Where a key comes from. A table leaves out a probe's keys after its first while they are 0.
BOOST_DEFINE_ENUM_CLASS(origin, harness, body, probe, probe_detail)

/// A summary of some samples. Each figure is empty where it is not known.
struct figures {
    std::optional<double> count{};
    std::optional<double> min{};
    std::optional<double> median{};
    std::optional<double> mean{};
    std::optional<double> deviation{}; ///< The sample's, over n - 1.
    std::optional<double> p95{};
    std::optional<double> max{};
};

BOOST_DESCRIBE_STRUCT(bucket, (), (index, value, count, middle))

/// The values behind a percentile, from all the samples so far.
struct bucket_pool {
    std::uint32_t millionths = 0;
    std::vector<bucket> buckets{}; ///< From the lowest.

    void add(bucket const& more) {
        auto const held = std::ranges::lower_bound(buckets, more.index, {}, &bucket::index);
        if (held == buckets.end() || held->index != more.index)
            return void(buckets.insert(held, more));
        held->count += more.count;
        if (held->value && more.value) {
            auto const [low, high] = std::minmax(*held->value, *more.value);
            held->value = double{std::clamp(held->middle, low, high)};
        }
    }

    [[nodiscard]] std::optional<double> percentile() const {
        std::uint64_t count = 0;
        for (auto const& part : buckets) count += part.count;
        std::uint64_t seen = 0;
        for (auto const& part : buckets) {
            seen += part.count;
            if (seen >= nearest_rank(count, millionths)) return part.value;
        }
        return std::nullopt;
    }
};
BOOST_DESCRIBE_STRUCT(bucket_pool, (), (millionths, buckets))

struct metric {
    std::string key;
    std::string unit{};
    value_class type = value_class::real;
    kind combines_as = kind::gauge;
    bool higher_is_better = false;
    /// It is another tool's key, of which nothing says which way is better.
    bool direction_is_guessed = false;
    trait traits{};
    std::string pass = name_of(runsheet::pass::untraced);
    std::optional<double> iterations{}; ///< In each sample of its pass.

    std::vector<double> numbers{}; ///< One for each sample; NaN where that is no number.
    std::vector<cell> cells{};     ///< The samples, only if `numbers` cannot hold them all.
    cell first{};
    std::vector<cell> later_first_calls{}; ///< Those of the rounds after the first.
    /// A percentile of all samples' values together. The median of each sample's would lose the
    /// tail whenever samples are short.
    std::optional<double> pooled{};
    /// Samples in each round; empty where the file does not say.
    std::vector<std::size_t> round_sizes{};
    std::vector<double> round_pooled{};
    std::optional<figures> reported{}; ///< From a tool that kept no samples.
    std::string why_missing{};
    std::string imported_as{}; ///< The other tool's name for it.
    std::string convention{};  ///< How that tool worked it out, where it has several ways.
    /// What disturbed samples held, by their position. They are null above, and so in no figure.
    std::map<std::size_t, cell> left_out{};

    origin from = origin::probe_detail;
    bool has_first_call = false; ///< Even if `first` is null.
    bool is_percentile = false;
    bucket_pool pool{}; ///< Only until its last round.

    // The analyzer finds these, and they are not stored.

    std::string total{};    ///< The counter of which this is the value for one iteration.
    std::string labelled{}; ///< The labelled values of which this is one label.

    [[nodiscard]] bool is_number() const {
        return type == value_class::integer || type == value_class::real;
    }

    /// A flag or a point in time is too.
    [[nodiscard]] bool is_numeric() const {
        return type != value_class::text && type != value_class::tally;
    }

    [[nodiscard]] bool is_in(runsheet::pass which) const { return pass == enumerator_name(which); }
    [[nodiscard]] bool is_untraced() const { return is_in(runsheet::pass::untraced); }

    /// It is of a pass that counts in a process of its own, because a flag asked for it.
    [[nodiscard]] bool is_counted_apart() const {
        return counts_work() || is_in(runsheet::pass::allocations);
    }

    /// It is of a count that stands for time, and that a table of functions divides up.
    [[nodiscard]] bool counts_work() const {
        return is_in(runsheet::pass::instructions) || is_in(runsheet::pass::calls);
    }

    /// The code decides it, so a comparison takes it unasked.
    [[nodiscard]] bool is_count() const {
        return type == value_class::integer && combines_as == kind::counter &&
               !is_in(runsheet::pass::gpu_counters) && !has(traits, trait::depends_on_machine) &&
               !has(traits, trait::device_time) && !has(traits, trait::marks_disturbed) &&
               !has(traits, trait::changes_conditions);
    }

    /// A comparison takes it unasked. Of a counter, it takes the key for one iteration.
    [[nodiscard]] bool is_device_time() const {
        return has(traits, trait::device_time) && is_numeric() && combines_as != kind::counter;
    }

    [[nodiscard]] std::optional<direction> better() const {
        if (has(traits, trait::no_better_direction)) return std::nullopt;
        return higher_is_better ? direction::higher : direction::lower;
    }

    /// Empty past the last sample. It goes by bits, as a user's -ffast-math assumes no NaN.
    [[nodiscard]] std::optional<double> number(std::size_t index) const {
        std::uint64_t bits = infinity_bits;
        if (index < numbers.size()) std::memcpy(&bits, &numbers[index], sizeof bits);
        return (bits & infinity_bits) != infinity_bits ? std::optional{numbers[index]}
                                                       : std::nullopt;
    }

    /// Null past the last.
    [[nodiscard]] cell sample(std::size_t index) const {
        if (index < cells.size()) return cells[index];
        auto const held = number(index);
        if (type == value_class::boolean && held) return *held != 0;
        return type == value_class::integer ? whole_cell(held) : real_cell(held);
    }

    /// As the file has it, even if it is left out.
    [[nodiscard]] cell stored_sample(std::size_t index) const {
        auto const aside = left_out.find(index);
        return aside != left_out.end() ? aside->second : sample(index);
    }

    void add(cell value) {
        auto const held = number_of(value);
        bool const fits =
            is_null(value) || std::holds_alternative<double>(value) ||
            (held && !std::holds_alternative<json_text>(value) && std::abs(*held) < exact_integers);
        while (!fits && cells.size() < numbers.size()) cells.push_back(sample(cells.size()));
        numbers.push_back(held.value_or(0));
        if (!held) make_null(numbers.size() - 1);
        if (!fits || !cells.empty()) cells.push_back(std::move(value));
    }

    void make_null(std::size_t index) {
        constexpr std::uint64_t not_a_number = infinity_bits | std::uint64_t{1} << 51U;
        std::memcpy(&numbers[index], &not_a_number, sizeof not_a_number);
        if (index < cells.size()) cells[index] = {};
    }

    /// The round of a sample, from 0. Null where the file does not say.
    [[nodiscard]] cell round_of(std::size_t index) const {
        for (std::size_t round = 0; round < round_sizes.size(); index -= round_sizes[round++]) {
            if (index < round_sizes[round]) return count_cell(round);
        }
        return {};
    }

    /// The samples that are numbers.
    [[nodiscard]] std::vector<double> known() const {
        std::vector<double> finite = numbers;
        std::size_t count = 0;
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            if (auto const held = number(i)) finite[count++] = *held;
        }
        finite.resize(count);
        return finite;
    }

    /// In the first call too. Empty if neither that nor any sample is a number.
    [[nodiscard]] std::optional<bool> is_all_zero() const {
        auto values = known();
        if (auto const value = number_of(first)) values.push_back(*value);
        if (values.empty()) return std::nullopt;
        return std::ranges::count(values, 0.0) == std::ssize(values);
    }
};

} // namespace runsheet::detail
