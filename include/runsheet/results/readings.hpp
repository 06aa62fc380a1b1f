#pragma once

// From the sources of a sample to the keys of a result.

#include <runsheet/results/rounds.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/reading_sink.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// One key's value in one sample.
struct reading : call_facts {
    cell value{};
    std::vector<bucket> buckets{};
};

/// One sample. A key that is null has its reason in `about`, and a key with a reason there is null.
class readings final : public reading_sink {
public:
    std::vector<reading> all{};
    sample_info about{};

    /// The next values are for these keys. `why_null` is for a null that comes with no reason.
    void expect(std::span<column const> keys, std::string_view why_null) {
        awaited_ = keys;
        why_null_ = why_null;
    }

    void read(metric_source& source, std::string_view why_null) {
        expect(source.keys(), why_null);
        source.collect(*this);
    }

    [[nodiscard]] column const* next_key() const override {
        return awaited_.empty() ? nullptr : awaited_.data();
    }

    call_facts& put(plain_value const& value) override {
        std::string_view const key = awaited_.front().key;
        pass_over();
        reading& added = all.back();
        added.value = cell_of(value);
        if (value.form == value_form::null) {
            explain(key, value.text.empty() ? why_null_ : value.text);
        } else if (is_null(added.value)) {
            explain(key, not_finite);
            added.span = {static_cast<double>(value.number), static_cast<double>(value.number)};
        } else if (about.missing.contains(key)) {
            added.value = {};
        }
        return added;
    }

    void pass_over() override {
        awaited_ = awaited_.subspan(1);
        all.emplace_back();
    }

    void put_label(std::string_view label, plain_value const& sum) override {
        if (auto* const sums = std::get_if<label_amounts>(&all.back().value))
            sums->amounts.emplace_back(label, exact_number_of(cell_of(sum)));
    }

    void put_bucket(std::size_t keys_back, bucket const& part) override {
        all[all.size() - keys_back].buckets.push_back(part);
    }

    sample_info& info() override { return about; }

    /// A key that has a reason already keeps it.
    void explain(std::string_view key, std::string_view why) {
        explain_if_null(about.missing, key, std::nullopt, why);
    }

    /// Gives `key` the reason that this sample has for it, if any.
    void pass_reason_to(metric& key) const {
        auto const reason = about.missing.find(std::string_view{key.key});
        if (reason != about.missing.end()) key.why_missing = reason->second;
    }

private:
    std::span<column const> awaited_;
    std::string_view why_null_;
};

/// Throws if the key, or the per-iteration key that readers derive from it, is taken.
inline void require_new_key(result const& to, std::string_view key, kind combines_as) {
    if (to.find(key) != nullptr) {
        fail<std::invalid_argument>({"two of the body, its probes, the --profile flags and "
                                     "state.report write the key ",
                                     key, "; drop one, or wrap its schema in runsheet::prefixed"});
    }
    std::string_view const thing = counted_thing(key);
    metric const* const twin = thing == key ? to.find(concat({"total_", key})) : to.find(thing);
    if (combines_as == kind::counter && twin != nullptr && twin->combines_as == kind::counter &&
        counted_thing(twin->key) == thing) {
        fail<std::invalid_argument>({twin->key, " and ", key, " would both be read as ",
                                     per_iteration_name(key), "; rename one"});
    }
}

/// Throws as `require_new_key` does.
inline metric& add_key(result& to, column const& described, std::string_view pass_name,
                       origin from) {
    require_new_key(to, described.key, described.combines_as);
    metric& key = to.at(described.key);
    key.unit = described.unit;
    key.type = described.type;
    key.combines_as = described.combines_as;
    key.higher_is_better = described.higher_is_better;
    key.traits = described.traits;
    key.pass = pass_name;
    key.from = from;
    key.is_percentile = described.percentile != 0;
    key.pool.millionths = described.percentile;
    return key;
}

/// Makes `round` that of one call, which is both its first call and its only sample. The first two
/// of the `sources` are the clocks. `known` is what the caller can say of the call.
inline void take_one_call(result& round, std::span<metric_source* const> sources,
                          sample_info known = {}) {
    char const* const untraced = enumerator_name(pass::untraced);
    readings taken;
    taken.about = std::move(known);
    for (auto const& source : sources) {
        taken.read(*source, unset_by_probe);
        auto next = taken.all.end() - std::ssize(source->keys());
        for (auto const& described : source->keys()) {
            metric& key =
                add_key(round, described, untraced,
                        &source - sources.data() < 2 ? origin::harness : origin::probe_detail);
            key.has_first_call = true;
            key.add(key.first = next->value);
            for (auto const& part : (next++)->buckets) key.pool.add(part);
            taken.pass_reason_to(key);
        }
    }
    for (auto const& text : taken.about.warnings) round.warn(text);
    add_samples(round.passes, untraced, {1, 1, taken.about.after_cupti});
}

} // namespace runsheet::detail
