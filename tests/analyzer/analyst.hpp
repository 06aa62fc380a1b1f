#pragma once
// Runs the `runsheet` program in a scratch folder, on results with chosen numbers.
#include "support/support.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace test {

using numbers = std::vector<double>;

/// `count` values around `centre`, each within `spread` of it.
inline numbers around(double centre, double spread = 0.001, int count = 11) {
    numbers values;
    for (int i = 0; i < count; ++i)
        values.push_back(centre * (1 + spread * (2.0 * i / (count - 1) - 1)));
    return values;
}

inline std::string replaced(std::string text, std::string const& part, std::string const& by) {
    REQUIRE(text == containing(part));
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size()))
        text.replace(at, part.size(), by);
    return text;
}

/// One line of results.jsonl. Texts are put in as they are, so they must be escaped for JSON.
struct line {
    std::string name;
    numbers times{}; ///< Per iteration.
    std::string run = "r";
    int began = 1000;
    std::string status = "ok";
    std::string axes{};
    std::string context = R"("host":"box","build_type":"optimized")";
    int iterations = 1;
    std::string metrics{}; ///< This and the next two start with a comma.
    std::string keys{};
    std::string first{};
    /// How many of the times each round took. With 0 the line has no rounds, as in 0.1.0.
    std::size_t per_round = 1;
    double reference = 1e-4; ///< What the reference workload took in each round.
    double handoff = 0;      ///< With 0, the body used one thread.

    [[nodiscard]] std::string rounds() const {
        if (per_round == 0) return "";
        std::ostringstream out;
        for (std::size_t taken = 0; taken < times.size(); taken += per_round) {
            out << (taken == 0 ? "" : ",") << R"({"samples":{"untraced":)" << per_round
                << R"(},"reference_time_s":)" << reference;
            if (handoff != 0) out << R"(,"handoff_time_s":)" << handoff;
            out << '}';
        }
        return R"("rounds":[)" + out.str() + "],";
    }

    /// `pass` is untraced, or traced with five iterations.
    line& with(std::string const& key, std::string const& samples,
               std::string const& first_call = "null", std::string const& type = "integer",
               std::string const& kind = "counter", std::string const& better = "lower",
               std::string const& pass = "untraced") {
        metrics += ",\"" + key + "\":[" + samples + ']';
        first += ",\"" + key + "\":" + first_call;
        keys += ",\"" + key + R"(":{"type":")" + type + R"(","unit":null,"kind":")" + kind +
                R"(","better":")" + better + R"(","pass":")" + pass + "\"}";
        return *this;
    }

    /// Gives the last key a trait, or with none the empty list that 0.1.0's files lack.
    line& declaring(std::string const& trait = {}) {
        keys.insert(keys.size() - 1,
                    R"(,"traits":[)" + (trait.empty() ? "" : '"' + trait + '"') + ']');
        return *this;
    }

    operator std::string() const {
        std::ostringstream out;
        out.precision(17);
        out << R"({"runsheet":1,"run":")" << run << R"(","id":"s/)" << name << R"(","status":")"
            << status << R"(","suite":"s","benchmark":")" << name.substr(0, name.find('/'))
            << R"(","axes":{)" << axes << R"(},"timestamp":)" << began << R"(,"iterations":)"
            << iterations << R"(,"metrics":{"total_time_s":[)";
        for (auto const& each : times)
            out << (&each == times.data() ? "" : ",") << each * iterations;
        out << ']' << metrics << R"(},"first_call":{"total_time_s":100)" << first
            << R"(},"missing":{},"error":)" << (status == "ok" ? "null" : R"("it broke")")
            << R"(,"context":{)" << context
            << R"(},"keys":{"total_time_s":{"type":"real","unit":"s","kind":"counter","better":"lower","pass":"untraced"})"
            << keys << R"(},"passes":{"untraced":{"iterations":)" << iterations
            << R"(,"after_cupti":false},"traced":{"iterations":5}},)" << rounds() << R"("attempt":)"
            << began << R"(,"runsheet_end":true})" << '\n';
        return out.str();
    }
};

struct answer : finished {
    std::vector<json> rows;

    /// The first row that has `value` for `key`.
    [[nodiscard]] json const& with(std::string const& key, std::string const& value) const {
        auto const found =
            std::ranges::find_if(rows, [&](json const& each) { return each[key].text == value; });
        REQUIRE_MESSAGE(found != rows.end(), "no row has ", key, " ", value, " in ", out, err);
        return *found;
    }
    [[nodiscard]] json const& operator[](std::string const& id) const { return with("id", id); }

    [[nodiscard]] strings column(std::string const& key) const {
        strings values;
        for (auto const& each : rows) values.push_back(each[key].text);
        return values;
    }
};

inline doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-9).scale(0); }

struct analyst {
    scratch folder;

    /// Returns `name`.
    std::string save(std::string const& name, strings const& parts) const {
        std::string text;
        for (auto const& each : parts) text += each;
        std::filesystem::create_directories(std::filesystem::path{folder / name}.parent_path());
        write(folder / name, text);
        return name;
    }

    /// Returns how to run it.
    std::string script(std::string const& name, std::string const& text) const {
        save(name, {"#!/bin/sh\n", text, "\n"});
        std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
        return "./" + name;
    }

    /// Its progress is left out, since only the machine's speed decides whether there is any.
    [[nodiscard]] finished runsheet(strings arguments) const {
        arguments.insert(arguments.begin(), RUNSHEET);
        finished done = run(arguments, folder.path());
        for (auto const& each : lines_of(std::exchange(done.err, {}))) {
            if (!each.starts_with("runsheet: read ") && !each.starts_with("runsheet: stored "))
                done.err += each + '\n';
        }
        return done;
    }

    /// `$0` in `script` is the program.
    [[nodiscard]] finished shell(std::string const& script) const {
        return run({"sh", "-c", script, RUNSHEET}, folder.path());
    }

    [[nodiscard]] answer ask(strings arguments) const {
        arguments.insert(arguments.begin() + 1, {"--format", "jsonl"});
        answer said{runsheet(arguments), {}};
        for (auto const& each : lines_of(said.out)) said.rows.push_back(json::parse(each));
        return said;
    }

    /// What it says as it exits with 2 and prints no result.
    [[nodiscard]] std::string refusal(strings const& arguments) const {
        auto const done = runsheet(arguments);
        CHECK_MESSAGE(done.status == 2, done.err);
        CHECK(done.out.empty());
        return done.err;
    }
};

struct gate : analyst {
    [[nodiscard]] answer compare(strings const& before, strings const& after,
                                 strings flags = {}) const {
        flags.insert(flags.begin(), {"compare", save("old", before), save("new", after)});
        return ask(flags);
    }
};

} // namespace test
