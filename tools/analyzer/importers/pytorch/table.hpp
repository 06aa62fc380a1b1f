#pragma once
// The CSV that `benchmarks/dynamo` writes for `--performance` and `--accuracy`.
#include "importers/pytorch/model_run.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer::pytorch {

/// Takes a file line by line.
class table_importer {
public:
    explicit table_importer(std::string const& path) : settings_{settings_in(path)} {}

    /// Whether this is a header, which may come any number of times. The rows after it go by it.
    bool read_header(std::string_view line);

    [[nodiscard]] bool has_header() const { return !columns_.empty(); }

    /// Empty for a row with nothing in it. Throws `bad_record`, and `refused_input` if the file's
    /// numbers can be read in two ways.
    std::optional<model_run> read_row(std::string_view line);

private:
    std::optional<double> number_in(std::string text, std::string const& column);

    settings settings_;
    std::vector<std::string> columns_;
    char separator_ = ',';
    char decimal_mark_ = 0; ///< 0 until a number has had one.
};

} // namespace runsheet::detail::analyzer::pytorch
