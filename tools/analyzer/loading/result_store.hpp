#pragma once
#include "loading/load_results.hpp"
#include "storage/spool.hpp"
#include "storage/wire.hpp"

#include <cstddef>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// All the chosen results, for a command that must see them all to know which it needs. Metrics are
/// most of a result, so they wait in a spool until they are asked for.
class result_store {
public:
    explicit result_store(input const& from,
                          std::function<void(event, source const&)> on_event = {}) {
        std::map<std::size_t, std::pair<result, spool::place>> standing;
        std::size_t count = 0;
        auto const keep = [&](result measured) {
            std::string bytes;
            encode(bytes, std::exchange(measured.metrics, {}));
            standing.emplace(count++, std::pair{std::move(measured), metrics_.add_record(bytes)});
        };
        auto const withdraw = [&](std::size_t place) {
            result& earlier = standing.at(place).first;
            if (is_failure(earlier.how)) retried_.push_back(std::move(earlier));
            standing.erase(place);
        };
        warnings_ = load_results(from, {keep, withdraw, std::move(on_event), &costs_});
        outlines_.reserve(standing.size());
        for (; !standing.empty(); standing.erase(standing.begin())) {
            outlines_.push_back(std::move(standing.begin()->second.first));
            places_.push_back(standing.begin()->second.second);
        }
    }

    /// In the order read. They have no metrics until they are restored.
    [[nodiscard]] result_list outlines(selection const& chosen = {}) const {
        return list_of(outlines_, chosen);
    }

    /// The outlines of failures that their run tried again.
    [[nodiscard]] std::vector<result> const& retried() const { return retried_; }

    /// What reading had to skip or could not use, as it was said then.
    [[nodiscard]] std::vector<std::string> const& warnings() const { return warnings_; }

    /// A copy of one of the outlines, with its metrics.
    [[nodiscard]] result whole(result const* outline) const {
        result copy = *outline;
        std::string const bytes = metrics_.read(places_.at(index_of(outline)));
        if (std::string_view rest = bytes; !decode(rest, copy.metrics))
            throw std::runtime_error{"a temporary file was damaged"};
        costs_.attach(copy);
        return copy;
    }

    /// Gives an outline its metrics, for good.
    result& restore(result const* outline) {
        result& own = outlines_.at(index_of(outline));
        if (own.metrics.empty()) own = whole(outline);
        return own;
    }

    /// For `name_machines`.
    void add_outlines(std::vector<result*>& to) {
        for (auto& outline : outlines_) to.push_back(&outline);
    }

private:
    [[nodiscard]] std::size_t index_of(result const* outline) const {
        return static_cast<std::size_t>(outline - outlines_.data());
    }

    std::vector<result> outlines_;
    std::vector<result> retried_;
    std::vector<spool::place> places_;
    std::vector<std::string> warnings_;
    spool metrics_;
    cost_rows costs_;
};

} // namespace runsheet::detail::analyzer
