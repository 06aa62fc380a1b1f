// A user's program, built outside the checkout by consumers.sh.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

struct Mine {
    runsheet::bytes read;
};
BOOST_DESCRIBE_STRUCT(Mine, (), (read))

int main(int argc, char** argv) {
    runsheet::suite suite{"consumer"};
    suite.add("read", [](runsheet::state& state) {
        state.measure([](Mine& m) { m.read += runsheet::bytes{7}; });
    });
    return runsheet::main(suite, argc, argv);
}
