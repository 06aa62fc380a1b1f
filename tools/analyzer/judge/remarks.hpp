#pragma once
// What a comparison says under its table.
#include <map>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

struct remarks {
    std::vector<std::string> notes{};
    std::map<std::string, std::string> warnings{}; ///< By what each is about.

    /// Only the first warning about one `subject` is kept. That is its text, unless it is given.
    void warn(std::string const& text, std::string const& subject = {}) {
        warnings.try_emplace(subject.empty() ? text : subject, text);
    }

    [[nodiscard]] std::vector<std::string> lines() const {
        std::vector<std::string> all = notes;
        for (auto const& [subject, text] : warnings) all.push_back("warning: " + text);
        return all;
    }
};

} // namespace runsheet::detail::analyzer
