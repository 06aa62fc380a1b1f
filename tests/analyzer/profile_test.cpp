#include "analyst.hpp"

#include <csignal>

using namespace test;

namespace {

struct profiler : analyst {
    /// `$0` in `script` is a CUDA program.
    [[nodiscard]] finished profile(std::string const& script) const {
        return runsheet({"profile", "--name", "job", "--", "sh", "-c", script, PLAIN_PROGRAM});
    }
    [[nodiscard]] json result() const { return read_rows(folder / "output/results.jsonl").back(); }
    [[nodiscard]] std::string metric(char const* key) const {
        return result()["metrics"][key][0].text;
    }
};

} // namespace

TEST_CASE_FIXTURE(
    profiler,
    "an unmodified program gives its totals and kernels, and a fork counts nothing twice") {
    auto const done = runsheet(
        {"profile", "--label", "commit=abc", "--", PLAIN_PROGRAM, "serial", "fork", "names"});
    CHECK(done.status == 0);
    CHECK(done.out.empty());
    CHECK(done.err == containing("scale<float, 2> "));
    CHECK(result()["id"].text == "profile/plain_program");
    CHECK(result()["context"]["gpu"].text == "Stand-in 0");
    CHECK(result()["context"]["compiler"].is_null());
    CHECK(metric("cuda_kernels") == "15");
    CHECK(metric("cuda_incomplete") == "false");
    CHECK(metric("cuda_memset_bytes") == "0");
    CHECK(metric("cuda_busy_time_s") == metric("total_cuda_time_s"));
    CHECK(ask({"sql",
               "select k.total_time_s t from kernels k join results r using (attempt) where name "
               "like 'spin%' and label_commit = 'abc'",
               "output"})
              .rows.at(0)["t"]
              .number() == 0.001005298);
}

TEST_CASE_FIXTURE(profiler, "child processes count, and their span is not guessed") {
    CHECK(profile(R"("$0" serial & "$0" serial names; wait)").status == 0);
    CHECK(metric("cuda_kernels") == "25");
    CHECK(metric("cuda_busy_time_s") == metric("total_cuda_time_s"));
    CHECK(result()["missing"]["cuda_span_time_s"].text == containing("several processes"));
    CHECK(read_rows(folder / "output/kernels.jsonl").at(0)["calls"].text == "20");
}

TEST_CASE_FIXTURE(profiler, "a process that runs no exit handler leaves lower bounds, or nulls") {
    CHECK(profile(R"("$0" serial pause names _exit)").status == 0);
    CHECK(metric("cuda_kernels") == "10");
    CHECK(metric("cuda_incomplete") == "true");
    CHECK(metric("cuda_memset_bytes") == "null");

    auto const aborted = profile(R"(ulimit -c 0; exec "$0" serial abort)");
    CHECK(aborted.status == 128 + SIGABRT);
    CHECK(aborted.err == containing("incomplete"));
    CHECK(aborted.err == containing("signal 6 (SIGABRT"));
    CHECK(result()["status"].text == "crashed");
    CHECK(metric("cuda_incomplete") == "true");
    CHECK(result()["missing"]["cuda_kernels"].text == containing("was killed"));
}

TEST_CASE_FIXTURE(profiler, "torch.profiler may take CUPTI over, which leaves times null") {
    auto const done = profile(R"("$0" serial pause torch.profiler serial)");
    CHECK_MESSAGE(done.status == 0, done.err);
    CHECK(metric("cuda_kernels") == "10");
    CHECK(metric("cuda_incomplete") == "true");
    CHECK(result()["missing"]["total_cuda_time_s"].text == containing("another profiler"));
}

TEST_CASE_FIXTURE(profiler, "an older torch.profiler that is refused has still changed the clock") {
    CHECK(profile(R"("$0" serial older.profiler serial)").status == 0);
    CHECK(metric("cuda_incomplete") == "true");
    CHECK(metric("cuda_busy_time_s") == "null");
}

TEST_CASE_FIXTURE(profiler, "input, output, exit status and signals pass through") {
    auto const done =
        shell(R"(printf 'a\0b' | "$0" profile -- sh -c 'cat; echo oops >&2; exit 7' --help)");
    CHECK(done.status == 7);
    CHECK(done.out == std::string{"a\0b", 3});
    CHECK(done.err.starts_with("oops\n"));
    CHECK(result()["missing"]["total_cuda_time_s"].text == containing("started CUDA"));

    program running{{RUNSHEET, "profile", "--", "sh", "-c",
                     "trap 'exit 5' TERM; echo >ready; while :; do sleep 0.05; done"},
                    folder.path()};
    REQUIRE(eventually([&] { return !read(folder / "ready").empty(); }));
    kill(running.pid(), SIGTERM);
    CHECK(running.wait().status == 5);

    CHECK(runsheet({"profile", "--", "./absent"}).status == 127);
    CHECK(runsheet({"profile", "--", "sh", "-e", "ready", "--token=x"}).status == 0);
    CHECK(result()["id"].text == "profile/sh ready");
    CHECK(refusal({"profile", "python"}) == containing("put -- before"));
    CHECK(refusal({"profile", "--output-dirname", "ready/x", "--", "echo", "ran"}) ==
          containing("cannot write"));
    CHECK(shell(R"(CUDA_INJECTION64_PATH=other.so "$0" profile -- true)").err ==
          containing("unset it"));
}

TEST_CASE_FIXTURE(profiler,
                  "a benchmark that starts CUDA to trace it gives way, and does not hang") {
    CHECK(
        shell("WORK=serial \"$0\" profile -- " SUBJECT
              " recordings --profile-ranges --repeat 1 --iterations-per-run 1 --output-dirname own")
            .status == 0);
    CHECK(metric("cuda_kernels") ==
          "40"); // A first call in each of two processes, and two samples.
    CHECK(read_rows(folder / "own/results.jsonl").at(0)["missing"]["cuda_kernels"].text ==
          containing("is tracing"));
}

TEST_CASE_FIXTURE(profiler, "compare names the kernels that moved GPU time") {
    for (auto const& [side, work] :
         {std::pair{"old", "WORK=serial names"}, {"new", "WORK=serial serial"}})
        run({SUBJECT, "recordings", "--profile-kernels", "--repeat", "3", "--output-dirname", side},
            folder.path(), {work});
    auto const note = [&](char const* before, char const* after) {
        return ask({"compare", before, after, "--key", "per_iter_cuda_time_s"})
            .rows.at(0)["note"]
            .text;
    };
    CHECK(note("old", "new") == "spin +1.01 ms");
    CHECK(note("new", "old") == "spin -1.01 ms");

    CHECK(profile(R"("$0" names)").status == 0);
    CHECK(profile(R"("$0" names gaps copies)").err == containing("8 kernel calls"));
    CHECK(ask({"compare", "output"}).with("key", "per_iter_cuda_busy_time_s")["note"].text ==
          containing("copies and memsets +434 µs"));
    CHECK(ask({"compare", "output"}).err == containing("different command lines"));
    CHECK(ask({"compare", "output", "--key", "per_iter_cuda_time_s"}).rows.at(0)["note"].text ==
          containing(" µs (new)"));
}

TEST_CASE_FIXTURE(profiler, "kernels that overlap more, and end sooner, are an improvement") {
    for (auto const& [side, work] :
         {std::pair{"old", "SECOND=1000 1000"}, {"new", "SECOND=100 1300"}})
        run({SUBJECT, "gpu", "--overlap", "-k", "overlap", "--profile-cuda", "--repeat", "3",
             "--iterations-per-run", "1", "--output-dirname", side},
            folder.path(), {work});
    auto const said = ask({"compare", "old", "new", "--ignore-key", "per_iter_time_s"});
    CHECK(said.status == 0);
    for (char const* const id : {"gpu/overlap", "gpu/overlap_by_sum"}) {
        CHECK(said[id]["key"].text == "per_iter_cuda_busy_time_s");
        CHECK(said[id]["new"].number() == near(0.0014));
        CHECK(said[id]["verdict"].text == "improvement");
    }
    CHECK(ask({"sheet", "new"})["gpu/overlap_by_sum"]["median_bytes_of_peak_percent"].number() ==
          near(50));
    CHECK(ask({"sheet", "new"})["gpu/overlap"]["median_total_cuda_time_s"].number() ==
          near(0.0023));
}

TEST_CASE_FIXTURE(profiler, "ab names the kernels that moved GPU time") {
    for (auto const& [side, work] : {std::pair{"old", "serial"}, {"new", "serial serial"}}) {
        save(side, {"#!/bin/sh\nWORK='", work, "' exec " SUBJECT " recordings \"$@\"\n"});
        std::filesystem::permissions(folder / side, std::filesystem::perms::owner_all);
    }
    auto const said = ask({"ab", "old", "new", "--key", "per_iter_cuda_time_s", "--",
                           "--profile-kernels", "--iterations-per-run", "1"});
    CHECK(said.status == 1);
    CHECK(said.rows.at(0)["note"].text == "8 pairs; spin +1.01 ms");
}
