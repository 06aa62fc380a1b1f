// What the real Valgrind, objdump and addr2line say of code that has moved or changed.
#include "analyst.hpp"
#include "pairs/line_up.hpp"
#include "pairs/same_code.hpp"

using namespace test;
namespace inside = runsheet::detail::analyzer;

namespace {

/// Whether a tenth more time would be put down to the layout.
bool is_excused(std::string const& before, std::string const& after) {
    scratch const folder;
    auto const sides = inside::line_up(
        {inside::entrant{inside::program_line::of_file(before), {}, "old", folder / "old"},
         inside::entrant{inside::program_line::of_file(after), {}, "new", folder / "new"}},
        {}, false);
    runsheet::detail::result measured = sides[0].experiments.at(0);
    measured.context = {{"compiler", std::string{"any"}}};
    measured.iterations = 400;
    auto const traces = inside::trace_code({sides[0].program.get(), sides[1].program.get()},
                                           {&measured, &measured}, true, std::chrono::minutes{2});
    REQUIRE(traces);
    return traces && inside::only_moved((*traces)[0], (*traces)[1], 0.1);
}

} // namespace

TEST_CASE("only code that has moved and not changed is put down to the layout") {
    CHECK(is_excused(PLAIN, PADDED));
    CHECK_FALSE(is_excused(PLAIN, PLAIN));
    CHECK_FALSE(is_excused(PLAIN, DIVIDING));
    CHECK_FALSE(is_excused(PLAIN, LONGER));
}

TEST_CASE_FIXTURE(analyst, "the note names the inlined function, and not who inlined it") {
    auto const said = ask({"ab", PLAIN, LONGER});
    CHECK(said["l/kernel"]["verdict"].text == "regression");
    CHECK(said["l/kernel"]["note"].text == containing("scale +"));
    CHECK(said["l/kernel"]["note"].text != containing("kernel"));

    for (auto const& [program, name] : {std::pair{PLAIN, "old"}, {LONGER, "new"}})
        REQUIRE(run({program, "--profile-functions", "--repeat", "1", "--output-dirname", name},
                    folder.path())
                    .status == 0);
    CHECK(ask({"compare", "old", "new", "--key", "instructions"})["l/kernel"]["note"]
              .text.starts_with("scale +"));
    CHECK(read(folder / "new/stacks.jsonl") == containing(R"("path":"the body;kernel;shift")"));
}
