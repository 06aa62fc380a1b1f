#pragma once
// Files that we can tell by a line of theirs, and do not read.
#include <array>
#include <string_view>

namespace runsheet::detail::analyzer {

/// What to say of a file that has this line and nothing that we read. Empty for most lines.
inline std::string_view unread_format_of(std::string_view line) {
    constexpr std::string_view google =
        "is a table of Google Benchmark's, which lacks what a comparison needs; run it again with "
        "--benchmark_out=FILE --benchmark_out_format=json";
    constexpr std::string_view catch2 = "is a report of Catch2's, which runsheet does not read";
    constexpr std::string_view nanobench = "is nanobench's output, which runsheet does not read";
    constexpr std::string_view hyperfine =
        "is a table of hyperfine's, which lacks the runs and their exit codes; run it again with "
        "--export-json FILE";
    constexpr std::string_view dynamo =
        "is a CSV of PyTorch's with no speedup, abs_latency or accuracy";
    struct sign {
        std::string_view start, within, what;
    };
    constexpr std::array signs{sign{"name,iterations,real_time", "", google},
                               sign{"Benchmark ", " Iterations", google},
                               sign{"", "catch2-version", catch2},
                               sign{"<Catch ", "", catch2},
                               sign{"benchmark name ", " samples ", catch2},
                               sign{"", "\"median(elapsed)\"", nanobench},
                               sign{R"("title";"name";"unit";"batch")", "", nanobench},
                               sign{"|", " err% |", nanobench},
                               sign{"command,mean,stddev,", "", hyperfine},
                               sign{"dev,name,batch_size", "", dynamo}};
    for (auto const& [start, within, what] : signs) {
        if (line.starts_with(start) && line.find(within) != std::string_view::npos) return what;
    }
    return {};
}

} // namespace runsheet::detail::analyzer
