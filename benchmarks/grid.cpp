// A suite of any size: grid EXPERIMENTS [FLAGS]. Its results are also the analyzer's input.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <numeric>

struct Decode {
    std::uint64_t tokens;
    runsheet::bytes input;
    std::chrono::nanoseconds parse_time;
};
BOOST_DESCRIBE_STRUCT(Decode, (), (tokens, input, parse_time))

int main(int argc, char** argv) {
    std::vector<int> sizes(argc > 1 ? std::strtoul(argv[1], nullptr, 10) / 2 : 0);
    std::iota(sizes.begin(), sizes.end(), 1);
    runsheet::suite suite{"grid"};
    suite
        .add("decode",
             [](runsheet::state& state) {
                 std::string const text(state.axis<std::size_t>("size"), ' ');
                 state.measure([&](Decode& m) {
                     runsheet::scoped_timer const timer{m.parse_time};
                     m.input += runsheet::bytes{text.size()};
                     for (char const c : text) m.tokens += c == ' ' ? 1 : 0;
                 });
             })
        .axis("size", sizes)
        .axis("by", {"table", "branch"});
    return runsheet::main(suite, argc - 1, argv + 1);
}
