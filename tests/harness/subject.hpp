#pragma once
// Runs the subject program in a scratch folder, as a user would from a shell.
#include "support/support.hpp"

#include <algorithm>
#include <set>

namespace test {

struct workplace {
    scratch folder;
    std::string results = folder / "output/results.jsonl";

    static strings command(std::string const& suite, strings const& flags) {
        strings words{SUBJECT, suite};
        words.insert(words.end(), flags.begin(), flags.end());
        return words;
    }

    /// With three samples of two iterations, unless `flags` say otherwise.
    static strings quick_command(std::string const& suite, strings flags = {}) {
        flags.insert(flags.begin(), {"--repeat", "3", "--iterations-per-run", "2"});
        return command(suite, flags);
    }

    finished quick(std::string const& suite, strings const& flags = {},
                   strings const& environment = {}) const {
        return run(quick_command(suite, flags), folder.path(), environment);
    }

    [[nodiscard]] std::vector<json> rows() const { return read_rows(results); }

    /// The last result whose id ends so.
    [[nodiscard]] json row(std::string const& ending) const {
        auto const all = rows();
        auto const found = std::find_if(all.rbegin(), all.rend(), [&](json const& each) {
            return each["id"].text.ends_with(ending);
        });
        REQUIRE_MESSAGE(found != all.rend(), "no result for ", ending);
        return *found;
    }

    [[nodiscard]] strings column(std::string const& key) const {
        strings values;
        for (auto const& each : rows()) values.push_back(each[key].text);
        return values;
    }

    [[nodiscard]] std::size_t runs() const {
        auto const all = column("run");
        return std::set<std::string>(all.begin(), all.end()).size();
    }
};

} // namespace test
