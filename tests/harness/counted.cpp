// Bodies whose counts are known, and ten unlike regressions, which the variable NEW turns on.
#include <runsheet/main.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/runsheet.hpp>

#include <cmath>
#include <numeric>
#include <random>
#include <unordered_map>

using runsheet::do_not_optimize;
using runsheet::state;

namespace {

bool const is_new = !runsheet::detail::environment("NEW").empty();

struct Own {
    std::uint64_t instructions;
};
BOOST_DESCRIBE_STRUCT(Own, (), (instructions))

/// So that no verdict depends on the machine.
struct Pretended {
    std::chrono::nanoseconds pretended_time;
};
BOOST_DESCRIBE_STRUCT(Pretended, (), (pretended_time))

struct Inputs {
    std::vector<unsigned> shuffled = std::vector<unsigned>(2048);
    std::vector<unsigned> sorted;
    std::vector<unsigned> matrix = std::vector<unsigned>(std::size_t{256} * 256, 1);
    std::string text = std::string(100, 'a');

    Inputs() {
        std::ranges::generate(shuffled, [random = std::mt19937{1}]() mutable {
            return static_cast<unsigned>(random());
        });
        sorted = shuffled;
        std::ranges::sort(sorted);
    }
};

[[gnu::noinline]] void steady(Inputs const& in) {
    for (auto const number : in.sorted) do_not_optimize(number * 3);
}

[[gnu::noinline]] void copies(Inputs const& in) {
    for (int i = 0; i < 100; ++i)
        is_new ? do_not_optimize(std::string{in.text}) : do_not_optimize(in.text);
}

[[gnu::noinline]] void searches(Inputs const& in) {
    for (auto const number : std::span{in.shuffled}.first(20))
        do_not_optimize(is_new ? std::ranges::find(in.sorted, number)
                               : std::ranges::lower_bound(in.sorted, number));
}

[[gnu::noinline]] void grows(Inputs const& in) {
    std::vector<std::string> kept;
    if (!is_new) kept.reserve(100);
    for (int i = 0; i < 100; ++i) kept.emplace_back(in.text.data(), 4);
    do_not_optimize(kept);
}

[[gnu::noinline]] void strides(Inputs const& in) {
    std::size_t const across = is_new ? 256 : 1;
    for (std::size_t row = 0; row < 256; ++row) {
        for (std::size_t column = 0; column < 256; ++column)
            do_not_optimize(in.matrix[row * (256 / across) + column * across] + 1);
    }
}

[[gnu::noinline]] void mispredicts(Inputs const& in) {
    for (auto const number : is_new ? in.shuffled : in.sorted) {
        if (number > 1U << 31U) do_not_optimize(number);
    }
}

[[gnu::noinline]] void asks_the_kernel(Inputs const& /*in*/) {
    for (int i = 0; i < 20; ++i) do_not_optimize(is_new ? getppid() : i);
}

[[gnu::noinline]] void locks(Inputs const& /*in*/) {
    static std::mutex mutex;
    for (int i = 0; i < 200; ++i)
        do_not_optimize(is_new ? std::unique_lock{mutex} : std::unique_lock<std::mutex>{});
}

[[gnu::noinline]] void throws(Inputs const& in) try {
    if (is_new) throw std::invalid_argument{in.text};
} catch (std::invalid_argument const& error) {
    do_not_optimize(error);
}

[[gnu::noinline]] void takes_powers(Inputs const& in) {
    double const exponent = in.matrix[0] + 1;
    for (double const number : std::span{in.sorted}.first(200))
        do_not_optimize(is_new ? std::pow(number, exponent) : number * number);
}

[[gnu::noinline]] void divides(Inputs const& in) {
    unsigned const divisor = in.matrix[0] * 8;
    for (auto const number : in.sorted) do_not_optimize(is_new ? number / divisor : number >> 3U);
}

void add_planted(runsheet::suite& all) {
    for (auto const& [name, work] : {std::pair{"copies", &copies},
                                     {"searches", searches},
                                     {"grows", grows},
                                     {"strides", strides},
                                     {"mispredicts", mispredicts},
                                     {"asks_the_kernel", asks_the_kernel},
                                     {"locks", locks},
                                     {"throws", throws},
                                     {"takes_powers", takes_powers},
                                     {"divides", divides}}) {
        auto const benchmark = [planted = work](state& s) {
            Inputs const in;
            s.measure([&](Pretended& m) {
                steady(in);
                planted(in);
                m.pretended_time += std::chrono::microseconds{is_new ? 2 : 1};
            });
        };
        all.add(name, benchmark).timed_by<&Pretended::pretended_time>();
    }
}

/// Five blocks of 1,670 bytes, of which 1,640 are held at once.
void allocate() {
    void* small = std::malloc(30);
    void* const zeroed = std::calloc(4, 25);
    do_not_optimize(small);
    void* const grown = std::realloc(small, 1000);
    void* const aligned = std::aligned_alloc(64, 512);
    auto const array = std::make_unique<char[]>(28);
    for (void* const block : {grown, zeroed, aligned}) do_not_optimize(block), std::free(block);
    do_not_optimize(array);
}

void add_known(runsheet::suite& all) {
    all.add("nothing", [](state& s) { s.measure([] {}); });
    all.add("nops",
            [](state& s) {
                s.before_each_sample([](std::uint64_t) { allocate(); });
                is_new ? s.measure([] { asm volatile(".rept 1005\nnop\n.endr"); })
                       : s.measure([] { asm volatile(".rept 1000\nnop\n.endr"); });
            })
        .threads({1, 2});
    all.add("allocates", [](state& s) { s.measure([] { allocate(); }); }).threads({1, 2});
    all.add("seldom_allocates", [](state& s) {
        s.measure([call = 0]() mutable {
            if (++call % 500 == 0) allocate();
        });
    });
    all.add("hashes", [](state& s) {
        Inputs const in;
        s.measure([&] {
            std::unordered_map<std::string, int> counts;
            for (auto const number : in.shuffled) ++counts[in.text.substr(number % 90)];
            return counts.size();
        });
    });
    all.add("own_key", [](state& s) { s.measure([](Own& m) { m.instructions += 7; }); });
    all.add("beyond_valgrind", [](state& s) {
        bool const is_watched =
            runsheet::detail::environment("LD_PRELOAD").find("vgpreload") != std::string::npos;
        s.measure([&] {
            if (is_watched) asm volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); // vpxord zmm0
        });
    });
}

} // namespace

int main(int argc, char** argv) {
    std::string const name = argv[1];
    if (name == "for_heaptrack") {
        for (int i = std::stoi(argv[2]); i > 0; --i) allocate();
        return 0;
    }
    runsheet::suite all{name};
    name == "planted" ? add_planted(all) : add_known(all);
    return runsheet::main(all, argc - 1, argv + 1);
}
