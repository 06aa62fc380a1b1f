// A library's own statistics struct, measured as it is.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <map>

namespace compiler {

struct Stats {
    int max_depth = 0;
    std::size_t queue_len = 0;
    std::uint64_t cache_hits = 0;
    std::uint64_t fallbacks = 0;
    std::map<std::string, int> ops;
};

Stats compile(std::string_view source) {
    Stats stats;
    int depth = 0;
    for (char const c : source) {
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        stats.max_depth = std::max(stats.max_depth, depth);
        if (c == '+' || c == '*') ++stats.ops[c == '+' ? "add" : "multiply"];
        if (c == 'x') ++stats.cache_hits;
    }
    return stats;
}

} // namespace compiler

namespace compiler {
BOOST_DESCRIBE_STRUCT(Stats, (), (max_depth, queue_len, cache_hits, fallbacks, ops))
}

template <>
struct runsheet::declarations<compiler::Stats> {
    using members = declare<higher_is_better<member<&compiler::Stats::cache_hits>>,
                            named<"waiting", gauge<member<&compiler::Stats::queue_len>>>,
                            at_most<0, member<&compiler::Stats::fallbacks>>>;
};

int main(int argc, char** argv) {
    runsheet::suite suite{"compiler"};
    suite.add("compile", [](runsheet::state& state) {
        state.measure([] { return compiler::compile("(x + (x * (y + 1)))"); });
    });
    return runsheet::main(suite, argc, argv);
}
