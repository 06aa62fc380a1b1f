#include "subject.hpp"

using namespace test;

namespace {

struct listing : workplace {
    [[nodiscard]] strings listed(std::string const& suite, strings flags) const {
        flags.emplace_back("--list");
        auto const done = quick(suite, flags);
        CHECK_MESSAGE(done.status == 0, done.err);
        return lines_of(done.out);
    }

    [[nodiscard]] std::string refusal(std::string const& suite, strings const& flags) const {
        auto const done = quick(suite, flags);
        CHECK(done.status == 2);
        CHECK(read(results) == "");
        return done.err;
    }
};

} // namespace

TEST_CASE_FIXTURE(listing, "a filter is an unanchored regular expression") {
    CHECK(listed("basics", {"--filter", "count/n=8"}) ==
          strings{"basics/count/n=8", "basics/count/n=80"});
    CHECK(listed("basics", {"--filter", "count/n=8$"}) == strings{"basics/count/n=8"});
    CHECK(listed("basics", {"-k", "count", "-k", "talk", "-x", "80", "--exclude", "absent"}) ==
          strings{"basics/count/n=8", "basics/talk"});
    CHECK(listed("basics", {"-k", "n=[0-9]{2,}"}) == strings{"basics/count/n=80"});
    CHECK(listed("steps", {"-k", "[a,e]$"}) == strings{"steps/step/n=a", "steps/step/n=e"});
    CHECK(listed("basics", {"-k", "[8k]"}).size() == 4);
    auto const help = quick("basics", {"--help"});
    CHECK(help.status == 0);
    CHECK(help.out == containing("--filter"));
    CHECK(help.out == containing("Attach a probe"));
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(listing, "partitions share out every experiment once") {
    auto const share = [&](char const* id, char const* of) {
        return listed("steps", {"--total-partitions", of, "--partition-id", id});
    };
    CHECK(share("0", "2") == strings{"steps/step/n=a", "steps/step/n=c", "steps/step/n=e"});
    CHECK(share("1", "2") == strings{"steps/step/n=b", "steps/step/n=d"});
    CHECK(quick("steps", {"--total-partitions", "9", "--partition-id", "8"}).status == 0);
}

TEST_CASE_FIXTURE(listing, "axes of floats, strings, enums, bools and types reach the benchmark") {
    auto const done = quick("axes", {"--print-subprocess", "--iterations-per-run", "1"});
    CHECK(done.out == containing("got 0.1 a \"b\"\x1b 1 1 1\n"));
    CHECK(done.out == containing("\ngot 2 a"));
    CHECK(done.out == containing("axes/grid/p=0.1/name=a \"b\"?/layout=columns/on=true/n=1"));
    CHECK(rows().at(0)["axes"].text ==
          R"({"p":0.1,"name":"a \"b\"\u001b","layout":"columns","on":true,"n":1})");
    CHECK(row("type=char")["first_call"]["number"].text == "1");
    CHECK(row("type=std::pair<int, double>")["first_call"]["number"].text == "16");
}

TEST_CASE_FIXTURE(listing, "--axis replaces an axis's values") {
    CHECK(listed("basics", {"-k", "count", "--axis", "n=1,2", "--axis=n=1e3"}) ==
          strings{"basics/count/n=1", "basics/count/n=2", "basics/count/n=1000"});
    CHECK(listed("axes", {"-k", "typed", "--axis", "type=std::pair<int, double>"}).size() == 1);
    auto const done =
        quick("axes", {"-k", "grid", "--print-subprocess", "--axis", "p=0.5", "--axis",
                       R"(name=x\,y)", "--axis", "layout=rows", "--axis", "n=5000000000"});
    CHECK(done.out == containing("got 0.5 x,y 0 1 5000000000\n"));
    quick("basics", {"-k", "count", "--axis", "n=5000000000"});
    CHECK(row("n=5000000000")["error"].text == "cannot read axis n=5000000000 as int");
}

TEST_CASE_FIXTURE(listing, "a large float stands in an id as a filter can match it") {
    CHECK(listed("axes", {"--axis", "p=1e6", "-k", "p=1000000/"}).size() == 1);
}

TEST_CASE_FIXTURE(listing, "a bad command line says what would be right") {
    CHECK(refusal("basics", {"--filter", "gemm"}) == containing("basics/count/n=8"));
    CHECK(refusal("basics", {"-k", "count", "-k", "gemm"}) == containing("--filter gemm"));
    CHECK(refusal("basics", {"--filter", "("}) == containing("--filter ("));
    CHECK(refusal("basics", {"--exclude", "basics"}) == containing("nothing"));
    CHECK(refusal("basics", {"--repeats", "3"}) == containing("--repeat?"));
    CHECK(refusal("basics", {"--iterations=3"}) == containing("--iterations-per-run"));
    CHECK(refusal("basics", {"count"}) == containing("use --filter"));
    CHECK(refusal("basics", {"--lis"}) == containing("--list"));
    CHECK(refusal("basics", {"--list=no"}) == containing("--list"));
    CHECK(refusal("basics", {"-z"}) == containing("-z"));
    CHECK(refusal("basics", {"--", "--list"}) == containing("--list"));
    CHECK(refusal("own_processes", {}) == containing("--processes"));
    CHECK(refusal("basics", {"--repeat"}) == containing("--repeat"));
    for (std::string const count : {"0", "-1", "1.5", "many", "99999999999999999999"}) {
        CHECK(refusal("basics", {"--repeat=" + count}) == containing("--repeat"));
    }
    CHECK(refusal("basics", {"--subprocess-timeout", "nan"}) == containing("takes seconds"));
    CHECK(refusal("basics", {"--partition-id", "1"}) == containing("--total-partitions"));
    CHECK(refusal("basics", {"--label", "commit"}) == containing("NAME=VALUE"));
    CHECK(refusal("basics", {"--output-basename", "a/b"}) == containing("takes letters, digits"));
    CHECK(refusal("basics", {"--no-resume", "--retry-failed"}) == containing("excludes"));
    CHECK(refusal("basics", {"--axis", "size=1"}) == containing("has n"));
    CHECK(refusal("basics", {"--axis", "n=1.5"}) == containing(R"("1.5" is not an integer)"));
    CHECK(refusal("axes", {"--axis", "layout=diagonal"}) == containing("rows, columns"));
    CHECK(refusal("axes", {"--axis", "type=float"}) == containing("char, std::pair<int, double>"));
    CHECK(refusal("nothing", {}) == containing("has no benchmarks"));
}

TEST_CASE_FIXTURE(listing, "two benchmarks or experiments with one name are an error") {
    CHECK(refusal("basics", {"--extra", "fill", "--extra", "fill"}) == containing("fill"));
    CHECK(refusal("basics", {"--axis", "n=1,1.0"}) == containing("basics/count/n=1"));
}

TEST_CASE_FIXTURE(listing, "a suite past the limit is refused before it is listed") {
    std::string values = "0";
    for (int i = 1; i <= 1000; ++i) values += ',' + std::to_string(i);
    CHECK(refusal("axes", {"--axis", "p=" + values, "--axis", "n=" + values}) ==
          containing("over 1,000,000 experiments"));
}

TEST_CASE_FIXTURE(listing, "output goes where it is sent, or nothing runs") {
    CHECK(
        quick("basics", {"--output-dirname", "a/b c", "--output-basename", "mine.jsonl"}).status ==
        0);
    CHECK(read_rows(folder / "a/b c/mine.jsonl").size() == 4);
    CHECK_FALSE(read_rows(folder / "a/b c/calls.jsonl").empty());
    write(folder / "file", "");
    CHECK(refusal("steps", {"--output-dirname", "file/out"}) == containing("Not a directory"));
    CHECK(read(folder / "started") == "");
}

TEST_CASE_FIXTURE(listing, "a benchmark's output is shown only when asked for") {
    CHECK(quick("basics").out != containing("said by the benchmark"));
    CHECK(quick("basics", {"--print-subprocess"}).out == containing("said by the benchmark"));
}
