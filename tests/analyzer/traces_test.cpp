// Made-up traces in the form of torch.profiler's. Real ones are in real_files_test and test_traces.
#include "analyst.hpp"

using namespace test;

namespace {

/// Times are in microseconds.
struct trace {
    std::string about =
        R"("deviceProperties": [{"id": 0, "name": "Idle"}, {"id": 1, "name": "Model A"}],
  "distributedInfo": {"rank": 3},)";
    std::string events{};
    int correlation = 100;

    trace& add(std::string const& category, std::string const& name, long start, long length,
               std::string const& details = "", int thread = 1) {
        events += (events.empty() ? "" : ",\n") + (R"({"ph": "X", "cat": ")" + category) +
                  R"(", "name": ")" + name + R"(", "pid": 1, "tid": )" + std::to_string(thread) +
                  ",\n" + R"( "ts": )" + std::to_string(1'700'000'000'000'000 + start) +
                  R"(, "dur": )" + std::to_string(length) + R"(, "args": {)" + details + "}}";
        return *this;
    }
    trace& call(std::string const& name, long at) {
        return add("cuda_runtime", name, at, 5,
                   R"("correlation": )" + std::to_string(++correlation));
    }
    /// Of the latest call.
    trace& work(std::string const& name, long start, long length,
                std::string const& category = "kernel", std::string const& details = "") {
        return add(category, name, start, length,
                   R"("device": 1, "correlation": )" + std::to_string(correlation) + details, 7);
    }
    /// A step of 1 ms, whose one operator launches `gemm`. That runs during the next step.
    trace& step(long number, long gemm = 400) {
        long const at = number * 1000;
        return add("user_annotation", "ProfilerStep#" + std::to_string(number), at, 990)
            .add("cpu_op", "aten::mm", at + 10, 100)
            .call("cudaLaunchKernel", at + 20)
            .work(
                "void gemm<float>(float*)", at + 1100, gemm, "kernel",
                R"(, "grid": [8, 2, 1], "block": [64, 1, 1], "registers per thread": 40, "shared memory": 512, "blocks per SM": inf)");
    }

    operator std::string() const {
        return "\n{\n  \"schemaVersion\": 1,\n  " + about + "\n  \"traceEvents\": [\n" + events +
               "\n],\n\"traceName\": \"t\"}\n";
    }
};

trace three_steps(long gemm = 400) { return trace{}.step(1, gemm).step(2, gemm).step(3, gemm); }

struct reader : gate {
    [[nodiscard]] json sheet(std::string const& text) const {
        auto const said = ask({"sheet", save("t.json", {text})});
        REQUIRE_MESSAGE(said.rows.size() == 1, said.err);
        return said.rows[0];
    }
    [[nodiscard]] strings samples(std::string const& text, std::string const& key) const {
        return ask({"sql", "select " + key + " k from samples", save("t.json", {text})})
            .column("k");
    }
};

} // namespace

TEST_CASE_FIXTURE(reader, "a step has the work that it launched, whenever that ran") {
    trace made;
    made.correlation = 50;
    made.work("of the warm-up", 1001, 50);
    made.step(1).step(2).call("cudaLaunchKernel", 2500).work("relu", 3400, 300);
    made.call("cudaMemcpyAsync", 2600)
        .work("Memcpy HtoD (Pinned -> Device)", 3800, 20, "gpu_memcpy", R"(, "bytes": 64)");
    made.work("not work", 3000, 900, "gpu_user_annotation")
        .work("nor this", 3000, 900, "cuda_sync");
    CHECK(samples(made, "cuda_kernels") == strings{"1", "2"});
    auto const row = sheet(made);
    CHECK(row["id"].text == "torch.profiler/step/rank=3");
    CHECK(row["rank"].number() == 3);
    CHECK(row["gpu"].text == "Model A");
    CHECK(row["median_per_iter_time_s"].number() == near(990e-6));
    CHECK(row["min_total_op_cpu_time_s"].number() == near(100e-6));
    CHECK(row["max_total_cuda_time_s"].number() == near(720e-6));
    CHECK(row["max_cuda_busy_time_s"].number() == near(620e-6));
    CHECK(row["max_cuda_copy_h2d_bytes"].number() == 64);
    CHECK(row["max_cuda_incomplete"].number() == 0);

    auto const kernels = ask({"sql", "select * from kernels where sample = 1", "t.json"});
    CHECK(kernels.rows.at(0)["grid_x"].number() == 8);
    CHECK(kernels.rows.at(0)["shared_bytes"].number() == 512);
    CHECK(kernels.rows.at(0)["static_shared_bytes"].is_null());
    CHECK(kernels.with("name", "relu")["grid_x"].is_null());
}

TEST_CASE_FIXTURE(reader, "what a trace does not have is null, and not 0") {
    trace on_cpu;
    on_cpu.add("cpu_op", "aten::mm", 0, 100);
    CHECK(sheet(on_cpu)["median_cuda_busy_time_s"].is_null());
    CHECK(sheet(on_cpu)["missing"].has("cuda_busy_time_s"));
    on_cpu.about = R"("deviceProperties": [],)";
    CHECK(sheet(on_cpu)["median_cuda_busy_time_s"].number() == 0);

    auto const on_gpu = sheet(
        trace{}.call("hipMemcpy", 0).work("Memcpy DtoH (Device -> Host)", 10, 20, "gpu_memcpy"));
    CHECK(on_gpu["id"].text == "torch.profiler/whole/rank=3");
    CHECK(on_gpu["median_per_iter_time_s"].number() == near(30e-6));
    CHECK(on_gpu["median_cuda_copy_d2h_time_s"].number() == near(20e-6));
    CHECK(on_gpu["median_cuda_copy_d2h_bytes"].is_null());
    CHECK(on_gpu["median_total_op_cpu_time_s"].is_null());
}

TEST_CASE_FIXTURE(reader,
                  "a step of which the trace has only a part is kept, and is in no figure") {
    auto const fourth = [](long length, std::string const& details = "") {
        return three_steps().add("user_annotation", "ProfilerStep#4", 4000, length, details);
    };
    std::map<std::string, trace> const cases{
        {"empty", fourth(20).call("cudaDeviceSynchronize", 4100)},
        {"other work", fourth(200).add("cpu_op", "aten::item", 4010, 50).call("cudaMemcpy", 4020)},
        {"still open", fourth(200, R"("finished": false)")
                           .add("cpu_op", "aten::mm", 4010, 100)
                           .call("cudaFree", 4020)}};
    for (auto const& entry : cases) {
        CAPTURE(entry.first);
        trace const& made = entry.second;
        CHECK(samples(made, "step_is_partial") == strings{"0", "0", "0", "1"});
        CHECK(std::stod(samples(made, "per_iter_time_s").at(3)) < 600e-6);
        CHECK(sheet(made)["samples"].number() == 3);
        CHECK(sheet(made)["min_per_iter_time_s"].number() == near(990e-6));
        auto const said = compare({three_steps()}, {made}, {"--strict", "--assume-noise", "1"});
        CHECK_MESSAGE(said.status == 0, said.out);
    }
}

TEST_CASE_FIXTURE(reader,
                  "steps after the profiler has stopped tracing the GPU are not idle ones") {
    trace made = three_steps();
    for (long const number : {4, 5})
        made.add("user_annotation", "ProfilerStep#" + std::to_string(number), number * 1000, 990)
            .add("cpu_op", "aten::mm", number * 1000 + 10, 100);
    CHECK(samples(made, "coalesce(cuda_kernels, 'null')") ==
          strings{"1", "1", "null", "null", "null"});
    CHECK(sheet(made)["max_cuda_incomplete"].number() == 0);
}

TEST_CASE_FIXTURE(reader, "a step that lost GPU work keeps its wall time, and is no pass") {
    trace made = trace{}.step(1);
    for (long const at : {2000, 7000, 12'000, 17'000, 22'000})
        made.add("user_annotation", "ProfilerStep#" + std::to_string(at), at, 4990)
            .add("cpu_op", "aten::mm", at + 10, 4000)
            .call("cudaLaunchKernel", at + 20);
    auto const said = compare({three_steps()}, {made});
    CHECK(said.with("key", "per_iter_time_s")["verdict"].text == "regression");
    CHECK(said.with("key", "per_iter_cuda_busy_time_s")["verdict"].text == "newly_failing");
}

TEST_CASE_FIXTURE(reader, "a step that is cut short within an annotation is partial") {
    trace made;
    for (long const at : {1000, 2000, 3000}) {
        made.add("user_annotation", "ProfilerStep#" + std::to_string(at), at,
                 at == 3000 ? 500 : 990)
            .add("user_annotation", "train", at + 5, 400)
            .add("cpu_op", "forward", at + 10, 100);
        if (at != 3000) made.add("cpu_op", "optimizer", at + 200, 100);
    }
    CHECK(samples(made, "step_is_partial") == strings{"0", "0", "1"});
}

TEST_CASE_FIXTURE(reader, "a last step that does other work and no less is whole") {
    trace made = three_steps().add("user_annotation", "ProfilerStep#4", 4000, 9000);
    made.add("cpu_op", "sync", 4010, 50)
        .add("cpu_op", "optimizer", 4100, 8000)
        .call("cudaFree", 4200);
    CHECK(samples(made, "step_is_partial") == strings{"0", "0", "0", "0"});
}

TEST_CASE_FIXTURE(reader, "an empty first step is partial, and an empty trace is no run") {
    trace const empty = trace{}.add("user_annotation", "ProfilerStep#0", 0, 20);
    CHECK(samples(trace{empty}.step(1).step(2), "step_is_partial") == strings{"1", "0", "0"});
    save("a/1.json", {three_steps()});
    save("b/1.json", {three_steps()});
    save("b/2.json", {trace{}
                          .add("user_annotation", "ProfilerStep#9", 9000, 20)
                          .call("cudaDeviceSynchronize", 9030)});
    auto const said = ask({"compare", "a", "b"});
    CHECK(said.status == 0);
    CHECK(said.err == containing("no operators"));
}

TEST_CASE_FIXTURE(reader, "an annotation around step() is counted once") {
    trace made = three_steps();
    for (long const at : {1005, 2005}) made.add("user_annotation", "iteration", at, 998);
    CHECK(ask({"sql", "select round(1e6 * sum(self_time_s)) k from operators group by sample",
               save("t.json", {made})})
              .column("k") == strings{"990", "990", "990"});
}

TEST_CASE_FIXTURE(reader, "work that only every fourth step does is no noise, and is named") {
    auto const accumulating = [](long optimizer, long steps = 12, long phase = 3) {
        trace made;
        for (long number = 0, at = 0; number < steps; ++number) {
            long const rest = number % 4 == phase ? optimizer + number : 0;
            made.add("user_annotation", "ProfilerStep#" + std::to_string(number), at, 1000 + rest)
                .add("cpu_op", "forward", at + 10, 900 + optimizer / 1000);
            if (rest != 0) made.add("cpu_op", "optimizer", at + 1000, rest);
            at += 1000 + rest;
        }
        return made;
    };
    auto const row = compare({accumulating(4000)}, {accumulating(12'000)}).rows.at(0);
    CHECK(row["verdict"].text == "regression");
    CHECK(row["ratio"].number() == near(4001.75 / 2001.75));
    CHECK(row["note"].text == containing("optimizer +2.00 ms"));
    CHECK(compare({accumulating(4000)}, {accumulating(4001)}, {"--assume-noise", "1"})
              .rows.at(0)["verdict"]
              .text == "unchanged");
    // Three of ten steps in place of two.
    CHECK(compare({accumulating(9000, 10, 2)}, {accumulating(9000, 10, 0)}).status == 3);
}

TEST_CASE_FIXTURE(reader, "a step that lost a kernel is left out of both sides' GPU time") {
    auto const losing = [](long lost) {
        trace made;
        for (long number = 1; number <= 12; ++number) {
            made.step(number, 100);
            if (number % 4 != 0) continue;
            made.add("cpu_op", "optimizer", number * 1000 + 200, 50)
                .call("cudaLaunchKernel", number * 1000 + 210);
            if (number != lost) made.work("update", number * 1000 + 1300, 600);
        }
        return made;
    };
    for (long const lost : {8, 12}) {
        auto const said = compare({losing(lost)}, {losing(0)});
        CHECK(said.with("key", "per_iter_cuda_busy_time_s")["ratio"].number() == 1);
        CHECK(said.err == containing("lacks GPU work"));
    }
}

TEST_CASE_FIXTURE(reader, "both ends can be partial, and that is no fault of an untraced GPU") {
    trace made;
    for (long const number : {0, 1, 2, 3}) {
        long const at = number * 1000, length = number == 0 ? 300 : number == 3 ? 600 : 990;
        made.add("user_annotation", "ProfilerStep#" + std::to_string(number), at, length);
        if (number != 0) made.add("cpu_op", "backward", at + 10, 100);
        if (number != 3) made.add("cpu_op", "forward", at + 150, 100);
    }
    CHECK(samples(made, "step_is_partial") == strings{"1", "0", "0", "1"});
    CHECK(compare({made}, {made}).status == 0);
}

TEST_CASE_FIXTURE(reader, "on a slower machine, the operator that moved by itself comes first") {
    auto const taking = [](long usual, long planted) {
        trace made = trace{}.add("user_annotation", "ProfilerStep#1", 0, 60 * usual + planted);
        made.add("cpu_op", "large", 0, 50 * usual).add("cpu_op", "planted", 59 * usual, planted);
        for (long const other : {51, 52, 53, 54, 55})
            made.add("cpu_op", "op" + std::to_string(other), other * usual, usual);
        return made;
    };
    CHECK(compare({taking(100, 100)}, {taking(130, 600)}).rows.at(0)["note"].text ==
          containing("planted +500 µs, large +1.50 ms"));
}

TEST_CASE_FIXTURE(reader, "a trace whose only step is cut short is no improvement") {
    trace made = trace{}.step(1, 100);
    made.events =
        replaced(made.events, R"(990, "args": {})", R"(200, "args": {"finished": false})");
    CHECK(sheet(made)["median_per_iter_time_s"].is_null());
    auto const said = compare({three_steps()}, {made});
    CHECK(said.status != 0);
    CHECK(std::ranges::count(said.column("verdict"), "improvement") == 0);
}

TEST_CASE_FIXTURE(reader,
                  "work with no call of its own goes by its neighbours, and a capture is no loss") {
    trace made = trace{}.step(1);
    ++made.correlation;
    made.work("triton_kernel", 1700, 10);
    made.call("cudaStreamBeginCapture", 1800)
        .call("cudaLaunchKernel", 1810)
        .call("cudaStreamEndCapture", 1820);
    CHECK(samples(made, "cuda_kernels || ' ' || cuda_incomplete") == strings{"2 0"});

    made = trace{}.step(1);
    ++made.correlation;
    made.work("of either step", 2500, 10).step(2).step(3);
    CHECK(samples(made, "cuda_incomplete") == strings{"1", "1", "0"});
}

TEST_CASE_FIXTURE(reader,
                  "two traces pair whatever their names and ranks, and the kernel is named") {
    trace slower = three_steps(800);
    slower.about = replaced(slower.about, R"("rank": 3)", R"("rank": 0)");
    auto const said = compare({three_steps()}, {slower});
    CHECK(said.status == 1);
    CHECK(said.rows.at(0)["key"].text == "per_iter_cuda_busy_time_s");
    CHECK(said.rows.at(0)["note"].text == containing("gemm<float> +400 µs"));
    CHECK(said.with("key", "per_iter_time_s")["ratio"].number() == 1);
    CHECK(compare({three_steps()}, {trace{}.add("cpu_op", "aten::mm", 0, 100)}).status == 2);
}

TEST_CASE_FIXTURE(reader, "a folder's traces pair by rank, and one that is left out is warned of") {
    for (char const* const side : {"a/", "b/"}) {
        for (char const* const rank : {"0", "1"})
            save(side + (rank + std::string{".pt.trace.json"}),
                 {replaced(three_steps(side[0] == 'b' && rank[0] == '1' ? 800 : 400), "\"rank\": 3",
                           "\"rank\": " + std::string{rank})});
    }
    auto const said = ask({"compare", "a", "b", "--key", "cuda_busy_time_s"});
    CHECK(said["torch.profiler/step/rank=0"]["ratio"].number() == 1);
    CHECK(said["torch.profiler/step/rank=1"]["verdict"].text == "regression");
    save("b/more.json", {replaced(three_steps(500), "\"rank\": 3", "\"rank\": 0")});
    CHECK(ask({"compare", "a", "b"}).err == containing("leaves out 1"));
}

TEST_CASE_FIXTURE(reader, "a trace is the same however it is saved") {
    std::string const text = three_steps();
    save("t.json", {text});
    auto const figures = [&](std::string const& script) {
        auto const done = shell(script + R"( | "$0" sheet --format csv --columns 'run,median_*')");
        CHECK(done.err != containing("skipped"));
        return done.out;
    };
    REQUIRE(lines_of(figures("cat t.json")).size() == 2);
    for (
        char const* const way :
        {"gzip <t.json", "tr -d '\\n' <t.json", "sed 's/$/\\r/' t.json", "iconv -t UTF-16 t.json",
         "{ printf '\\357\\273\\277'; cat t.json; }", "cat t.json t.json",
         R"(sed 's/"kernel"/"Kernel"/; s/cuda_runtime/Runtime/; s/cpu_op\|user_annotation/Operator/' t.json)"})
        CHECK_MESSAGE(figures(way) == figures("cat t.json"), way);
    // One line may be longer than any other format's.
    CHECK(
        figures(
            R"({ head -n 6 t.json; seq 4000000 | sed 's/.*/{"ph":"M","n":&},/'; tail -n +7 t.json; } | tr -d '\n')") ==
        figures("cat t.json"));
}

TEST_CASE_FIXTURE(reader, "a damaged trace gives no figure, and says where the damage is") {
    std::string const text = three_steps();
    CHECK(refusal({"sheet", save("t", {text.substr(0, text.size() / 2)})}) ==
          containing("cut short"));
    CHECK(refusal({"sheet", save("t", {replaced(text, "aten::mm", "say \"mm")})}) ==
          containing("t:9: skipped"));
    CHECK(refusal({"sheet", save("t", {replaced(text, "\"dur\": 400, ", "")})}) ==
          containing("dur"));
    CHECK(refusal({"sheet", save("t", {three_steps().step(2)})}) == containing("merged"));
    CHECK(refusal({"sheet", save("t", {replaced(text, "Version\": 1", "Version\": 2")})}) ==
          containing("version 2"));
    save("t", {text});
    CHECK(shell(R"(gzip <t | head -c 200 | "$0" sheet)").status == 2);
    CHECK(sheet(three_steps().add("python_function", "\xFF\x01", 1000, 10))["samples"].number() ==
          3);
}

TEST_CASE_FIXTURE(reader, "timelines, our own or another tool's, are no results") {
    save("out/results.jsonl", {line{"a", {1}}});
    save("out/traces/x.operators.trace.json", {three_steps()});
    save("out/mine.json",
         {R"({"displayTimeUnit":"ns","traceEvents":[)", three_steps().events, "]}"});
    auto const said = ask({"sheet", "out"});
    CHECK(said.column("id") == strings{"s/a"});
    CHECK(said.err.empty());
    CHECK(refusal({"sheet", "out/mine.json"}) == containing("timeline"));
    CHECK(refusal({"sheet", save("t", {R"({"traceEvents":[)", three_steps().events, "]}"})}) ==
          containing("known format"));
}
