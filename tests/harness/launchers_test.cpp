// A benchmark program that another program starts.
#include "subject.hpp"

using namespace test;

TEST_CASE_FIXTURE(workplace, "it runs under Valgrind, which may follow its children") {
    for (std::string const follows : {"no", "yes"}) {
        strings words = quick_command("steps", {"-k", "n=a"});
        words.insert(words.begin(), {"valgrind", "--tool=none", "--trace-children=" + follows});
        auto const done = run(words, folder.path());
        CHECK_MESSAGE(done.status == 0, done.out);
        CHECK((row("n=a")["warnings"].text == containing("Valgrind")) == (follows == "yes"));
    }
}

TEST_CASE_FIXTURE(workplace, "under MPI it stops at once with the flags that work, and they do") {
    auto const on_two_ranks = [&](strings const& flags) {
        strings words = quick_command("mpi", flags);
        words.insert(words.begin(),
                     {"mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", "2"});
        return run(words, folder.path(), {"UCX_TLS=sm,self"});
    };
    auto const refused = on_two_ranks({});
    CHECK(refused.status == 2);
    CHECK(refused.err == containing("--in-process --no-resume"));
    auto const done = on_two_ranks({"--in-process", "--no-resume"});
    CHECK_MESSAGE(done.status == 0, done.out, done.err);
    CHECK(column("status") == strings{"ok", "ok"});
}
