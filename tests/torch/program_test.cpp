#include "environment.hpp"

#include <csignal>

using namespace test;

namespace {

constexpr char const* example_models = EXAMPLES "/models.py";

struct grid : torch_user {
    grid() { std::filesystem::copy_file(TORCH_TESTS "/models.py", folder / "models.py"); }

    [[nodiscard]] finished quick(strings flags, strings const& environment = {}) const {
        flags.insert(flags.begin(), {"models.py", "--repeat", "3", "--iterations-per-run", "1"});
        return runsheet_torch(flags, environment);
    }
};

} // namespace

TEST_CASE_FIXTURE(grid, "the grid runs and verifies, with compiles in the first call") {
    auto const done =
        quick({"-k", "norm", "-x", "eager.*cuda", "--dynamo=None", "--dynamo=aot_eager",
               "--test=train", "--accelerator=cpu", "--accelerator=cuda", "--verify"},
              {"CUDA_VISIBLE_DEVICES="});
    REQUIRE_MESSAGE(done.status == 0, (done.out + done.err));
    auto const rows = table("results");
    REQUIRE(rows.size() == 3);
    CHECK(rows[0]["id"].text == "models/norm/dynamo=None/test=train/accelerator=cpu");
    CHECK(rows[0]["first_call"]["dynamo_unique_graphs"].text == "0");
    CHECK(rows[1]["status"].text == "skipped");
    CHECK(rows[2]["first_call"]["dynamo_unique_graphs"].text == "1");
    CHECK(rows[2]["metrics"]["dynamo_unique_graphs"].text == "[0,0,0]");
    CHECK(rows[2]["first_call"]["torch_compile_time_s"].number() > 0);
    CHECK(rows[2]["metrics"]["torch_compile_time_s"].text == "[0,0,0]");
    CHECK(rows[2]["warnings"].text != containing("not verified"));
    CHECK(rows[2]["context"]["labels"].has("torch"));
    CHECK(done.out == containing("first_dynamo_unique_graphs"));
    CHECK(table("compiles").at(0)["attempt"].text == rows[2]["attempt"].text);
    CHECK(table("compiles").at(0)["phase"].text == "first_call");
}

TEST_CASE_FIXTURE(
    grid, "--verify fails a wrong backend, also under dropout, and says when it cannot tell") {
    CHECK(quick({"-k", "norm|dropout|masked", "--dynamo=wrong", "--dynamo=wrong_gradient",
                 "--test=train", "--verify", "--in-process"},
                {"WRONG_BACKEND=1"})
              .status == 1);
    CHECK(table("results").at(0)["error"].text == containing("output 0"));
    CHECK(table("results").at(1)["error"].text == containing("failed: gradient"));
    CHECK(table("results").at(2)["warnings"].text == containing("verified only roughly"));
    CHECK(table("results").at(3)["error"].text == containing("failed: gradient"));
    CHECK(table("results").at(4)["error"].text == containing("failed: output 0"));
}

TEST_CASE_FIXTURE(grid, "--verify fails a backend that keeps a random result's size") {
    CHECK(quick({"-k", "dropout", "--dynamo=negated", "--test=train", "--verify", "--in-process"},
                {"WRONG_BACKEND=1"})
              .status == 1);
    CHECK(table("results").at(0)["error"].text == containing("failed: output 0"));
}

TEST_CASE_FIXTURE(grid, "--verify passes dropout under Inductor, which draws its own numbers") {
    CHECK(quick({"-k", "dropout", "--dynamo=inductor", "--verify", "--test=train"}).status == 0);
    CHECK(table("results").at(0)["warnings"].text != containing("verified"));
}

TEST_CASE_FIXTURE(grid,
                  "an exception is that experiment's error, and a steady recompile is reported") {
    CHECK(quick({"-k", "raises/dynamo=None|recompiles/dynamo=eager|no_tuple/dynamo=None",
                 "--dynamo=None", "--dynamo=eager"})
              .status == 1);
    auto const rows = table("results");
    REQUIRE(rows.size() == 3);
    CHECK(rows[0]["error"].text.starts_with("ValueError: bad shape\nTraceback"));
    CHECK(rows[0]["error"].text == containing(", in forward\n    raise ValueError"));
    CHECK(rows[1]["metrics"]["dynamo_unique_graphs"].text == "[0,1,0]");
    CHECK(rows[1]["warnings"].text == containing("compiled again"));
    CHECK(table("compiles").back()["recompile_reason"].text == containing("dtype"));
    CHECK(rows[2]["error"].text == containing("tuple of inputs"));
}

TEST_CASE_FIXTURE(grid, "--verify passes a softmax, whose sum has no gradient") {
    auto const done = quick({"-k", "softmax", "--dynamo=aot_eager_decomp_partition", "--test=train",
                             "--verify", "--in-process"});
    CHECK_MESSAGE(done.status == 0, done.out);
}

TEST_CASE_FIXTURE(grid, "a recompile during warm-up is warned of") {
    CHECK(runsheet_torch({"models.py", "-k", "recompiles", "--dynamo=eager", "--repeat", "2"})
              .status == 0);
    CHECK(table("results").at(0)["metrics"]["dynamo_unique_graphs"].text == "[0,0]");
    CHECK(table("results").at(0)["warnings"].text == containing("compiled again"));
}

TEST_CASE_FIXTURE(grid, "a model keeps its mode and its inputs' identity, whatever wraps it") {
    auto const done = quick({"-k", "wrapped", "--dynamo=eager", "--test=eval", "--test=train",
                             "--verify", "--in-process"});
    CHECK_MESSAGE(done.status == 0, done.out);
    CHECK(done.out != containing("not verified"));
}

TEST_CASE_FIXTURE(grid, "a run resumes, unless the file or PyTorch's settings changed") {
    strings flags{"-k", "dropout|interrupted", "--dynamo=None"};
    write(folder / "near.py", "");
    write(folder / "models.py", read(folder / "models.py") + "import near\n");
    write(folder / "interrupt", "");
    REQUIRE(quick(flags).status == 128 + SIGKILL);
    flags.emplace_back("--dry-run");
    CHECK(lines_of(quick(flags).out).size() == 1);
    CHECK(lines_of(quick(flags, {"TORCHINDUCTOR_MAX_AUTOTUNE=1"}).out).size() == 2);
    write(folder / "near.py", "# edited\n");
    CHECK(lines_of(quick(flags).out).size() == 2);
    write(folder / "near.py", "");
    write(folder / "models.py", read(folder / "models.py") + "# edited\n");
    CHECK(lines_of(quick(flags).out).size() == 2);
}

TEST_CASE_FIXTURE(torch_user, "the example's fusing model prints a line for each fusion") {
    auto const done = runsheet_torch({example_models, "-k", "towers", "--dynamo=inductor",
                                      "--log-fusions", "--verify", "--repeat", "2"});
    REQUIRE_MESSAGE(done.status == 0, (done.out + done.err));
    auto const row = table("fusions").at(1);
    CHECK(done.out == containing("[0/0] batch_layernorm: key = " + row["key"].text +
                                 "; subset size = 6; graph: output/" + row["graph"].text + '\n'));
    CHECK(table("results").at(0)["first_call"]["fused_subsets"].text == "3");

#ifdef RUNSHEET
    auto const report = run({RUNSHEET, "html", "output"}, folder.path());
    if (report.err == containing("Chart.js")) {
        MESSAGE("skipped: the page of fusions, for lack of Chart.js");
        return;
    }
    std::string const page = read(folder / "report.html");
    CHECK(page == containing(row["graph"].text));
    CHECK(page == containing("def forward(self, ")); // From the graph, which the page holds.
    CHECK(page != containing("nothing was recorded"));
#endif
}

TEST_CASE_FIXTURE(torch_user, "every example model trains") {
    CHECK(runsheet_torch(
              {example_models, "--dynamo=None", "--test=train", "--in-process", "--repeat", "1"})
              .status == 0);
    CHECK(table("results").size() == 4);
}

TEST_CASE_FIXTURE(torch_user, "a script keeps its arguments, output, exit status and traceback") {
    write(folder / "near.py", "VALUE = 7\n");
    write(folder / "a b.py",
          "import sys, near\nprint(__name__, sys.argv, near.VALUE, 'torch' in sys.modules)\n"
          "if sys.argv[1] == 'raise': raise KeyError('k')\nsys.exit(int(sys.argv[1]))\n");
    auto const exits =
        runsheet_torch({"--label", "commit=abc", "--script", "a b.py", "3", "--log-fusions"});
    CHECK(exits.status == 3);
    CHECK(exits.out == "__main__ ['a b.py', '3', '--log-fusions'] 7 False\n");
    CHECK(runsheet_torch({"--script=a b.py", "0"}).status == 0);
    auto const raises = runsheet_torch({"--script", "a b.py", "raise"});
    CHECK(raises.status == 1);
    CHECK(raises.err.ends_with("KeyError: 'k'\n"));

    auto const rows = table("results");
    REQUIRE(rows.size() == 3);
    CHECK(rows[0]["context"]["labels"]["commit"].text == "abc");
    CHECK(rows[0]["status"].text == "error");
    CHECK(rows[1]["status"].text == "ok");
    CHECK(rows[1]["metrics"]["dynamo_graph_breaks"].text == "[0]");
}

TEST_CASE_FIXTURE(torch_user, "a script is still __main__ in its exit handlers") {
    write(folder / "save.py",
          "import atexit, os, pickle\nclass A: pass\n"
          "atexit.register(lambda: print(bool(pickle.dumps(A())), os.path.isabs(__file__)))\n");
    CHECK(runsheet_torch({"--script", "save.py"}).out == "True True\n");
}

TEST_CASE_FIXTURE(torch_user, "a bad command or file says what would be right") {
    write(folder / "empty.py", "");
    write(folder / "broken.py", "def f(:\n");
    write(folder / "made.py", "import torch\nMODELS = {'m': torch.nn.ReLU()}\n");
    std::vector<std::pair<strings, std::string>> const refusals{
        {{}, "Usage: runsheet-torch MODELS.py"},
        {{"--dynamo=None", "empty.py"}, "the models file comes first"},
        {{"absent.py"}, "cannot read absent.py: No such file"},
        {{"empty.py"}, "must define MODELS"},
        {{"made.py"}, "must define MODELS"},
        {{"broken.py"}, "SyntaxError"},
        {{"empty.py", "--test=both"}, "--test takes eval or train"},
        {{"--repeat", "2", "--script", "empty.py"}, "--repeat cannot come before --script"},
        {{"--script"}, "--script needs a value"},
        {{"--script", "absent.py"}, "cannot read absent.py"}};
    for (auto const& [arguments, message] : refusals) {
        auto const done = runsheet_torch(arguments);
        CHECK(done.status == 2);
        CHECK(done.err == containing(message));
    }
    CHECK(runsheet_torch({"--help"}).out == containing("--log-fusions"));
}

TEST_CASE_FIXTURE(torch_user, "an environment that does not match is named") {
    REQUIRE(run({PYTHON, "-m", "venv", "--without-pip", folder / "bare"}).status == 0);
    auto const bare = runsheet_torch({"models.py"}, {"PATH=" + folder / "bare/bin"});
    CHECK(bare.status == 2);
    CHECK(bare.err == containing("bare/bin/python3 (Python 3."));
    CHECK(bare.err == containing("has no PyTorch"));

    std::filesystem::copy_file(RUNSHEET_TORCH, folder / "moved");
    CHECK(run({PYTHON, folder / "moved", "models.py"}).err ==
          containing("its package runsheet is not in"));
    std::filesystem::create_directories(folder / "python/runsheet");
    write(folder / "python/runsheet/__init__.py", "");
    std::filesystem::copy_file(RUNSHEET_TORCH, folder / "bare/other");
    CHECK(run({PYTHON, folder / "bare/other", "models.py"}).err ==
          containing("it was built for Python 3."));
}
