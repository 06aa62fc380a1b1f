// The least program that uses CLI11, as the harness does. Only the time to build it counts.
#include <CLI/CLI.hpp>

int main(int argc, char** argv) try {
    CLI::App app;
    int count = 0;
    app.add_option("--count", count);
    app.parse(argc, argv);
    return count;
} catch (std::exception const&) {
    return 2;
}
