#pragma once
// A git repository in a scratch folder, whose benchmark reports the time that its files give.
#include "analyst.hpp"

namespace test {

struct repository : analyst {
    scratch cache;

    repository() {
        sh("git init -q -b main . && git config user.name t && git config user.email t@example.com "
           "&&"
           "git config commit.gpgsign false");
        save("line", {line{"a", {7, 7}}});
        script("bench", R"sh(for out; do :; done; [ "$out" = --help ] && exit
time=$(cat "${TIME_FILE:-build/time}"); [ "$time" = crash ] && status=crashed time=1
mkdir -p "$out"; sed "s/\[7,7\]/[$time,$time]/; s/\"ok\"/\"${status:-ok}\"/" line >"$out/results.jsonl")sh");
        save(".gitignore", {"/build\n"});
        commit("1", "first");
    }

    std::string sh(std::string const& text) const {
        auto const done = shell(text);
        REQUIRE_MESSAGE(done.status == 0, done.out, done.err);
        return done.out;
    }

    /// Returns how the commands name it.
    std::string commit(std::string const& time, std::string const& subject) const {
        save("time", {time, "\n"});
        return sh("git add -A && git commit -q --allow-empty -m '" + subject +
                  "' && git rev-parse HEAD")
            .substr(0, 10);
    }

    /// Unless `words` say otherwise, a build copies the file `time`, and fails if that is empty.
    [[nodiscard]] answer command(strings words, strings environment = {}) const {
        words.insert(words.begin() + 1,
                     {"--format", "jsonl", "--run", "./bench", "--build",
                      "echo checking; grep . time && mkdir -p build && cp time build && pwd >>" +
                          cache / "built"});
        words.insert(words.begin(), RUNSHEET);
        environment.push_back("XDG_CACHE_HOME=" + cache.path());
        answer said{run(words, folder.path(), environment), {}};
        for (auto const& each : lines_of(said.out)) said.rows.push_back(json::parse(each));
        return said;
    }

    [[nodiscard]] double ratio(strings const& words, strings const& environment = {}) const {
        auto const said = command(words, environment);
        return said["s/a"]["ratio"].number();
    }
};

} // namespace test
