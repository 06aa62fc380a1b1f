#include <runsheet/main.hpp>

struct Decode {
    std::uint64_t tokens;                // tokens
    runsheet::bytes input;               // input_bytes
    std::chrono::nanoseconds parse_time; // parse_time_s
};
BOOST_DESCRIBE_STRUCT(Decode, (), (tokens, input, parse_time))

int main(int argc, char** argv) {
    runsheet::suite suite{"codec"};
    auto decode = suite.add("decode", [](runsheet::state& state) {
        std::string text; // Set-up is not timed.
        while (text.size() < state.axis<std::size_t>("size")) text += "a token ";
        state.measure([&](Decode& m) {
            runsheet::scoped_timer const timer{m.parse_time};
            m.input += runsheet::bytes{text.size()};
            for (char const c : text) m.tokens += c == ' ' ? 1 : 0;
        });
    });
    decode.axis("size", {1024, 65536});
    return runsheet::main(suite, argc, argv);
}
