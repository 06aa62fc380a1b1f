// The laws of the judge, on seeded runs and through every command.
#include "analyst.hpp"

#include <cmath>
#include <map>
#include <random>
#include <set>

using namespace test;

namespace {

using verdicts = std::map<std::string, std::string>;

/// What a run measured in each of its rounds. A value of NaN is null.
struct measured {
    numbers times, counts, peaks;
    std::string status = "ok";
};

std::string listed(numbers const& values) {
    std::ostringstream out;
    out.precision(17);
    for (auto const& value : values) {
        out << (&value == values.data() ? "" : ",");
        std::isnan(value) ? out << "null" : out << value;
    }
    return out.str();
}

struct laws : gate {
    std::mt19937 random{20270101};

    double one_of(numbers const& choices) { return choices[random() % choices.size()]; }

    /// Its figures are clearly the same as with a `factor` of 1, or clearly not, or hardly differ.
    measured draw_run(double factor, std::size_t rounds, double noise) {
        measured run;
        double const count = one_of({100, 100, 101}), peak = one_of({4096, 4096, 8192});
        for (std::size_t round = 0; round < rounds; ++round) {
            run.times.push_back(1e-3 * factor * std::lognormal_distribution<>{0, noise}(random));
            run.counts.push_back(count * 1000);
            run.peaks.push_back(peak);
        }
        return run;
    }

    /// Old and new runs for each of many experiments.
    std::vector<std::pair<measured, measured>> draw_pairs(int count) {
        std::vector<std::pair<measured, measured>> pairs;
        for (int i = 0; i < count; ++i) {
            auto const rounds = static_cast<std::size_t>(one_of({1, 2, 3, 5, 10}));
            double const noise = one_of({0.001, 0.03, 0.2});
            measured const before = draw_run(1, rounds, noise);
            pairs.emplace_back(
                before, draw_run(one_of({0.3, 0.8, 1, 1, 1.02, 1.1, 1.5, 3}), rounds, noise));
        }
        return pairs;
    }

    static line line_of(std::string const& name, measured const& run, int night, double unit = 1) {
        auto const in_unit = [&](numbers values) {
            for (double& value : values) value *= unit;
            return values;
        };
        line made{.name = name,
                  .times = in_unit(run.times),
                  .run = 'r' + std::to_string(night),
                  .began = 1000 + night,
                  .status = run.status,
                  .context =
                      R"("host":"box","labels":{"commit":"c)" + std::to_string(night) + "\"}",
                  .iterations = 1000};
        made.with("nodes", listed(run.counts)).declaring();
        return made.with("held", listed(in_unit(run.peaks)), "null", "real", "peak").declaring();
    }

    static std::pair<strings, strings>
    files_of(std::vector<std::pair<measured, measured>> const& pairs, double unit = 1) {
        std::pair<strings, strings> files;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            files.first.push_back(line_of(std::to_string(i), pairs[i].first, 0, unit));
            files.second.push_back(line_of(std::to_string(i), pairs[i].second, 1, unit));
        }
        return files;
    }

    /// By id and key.
    static verdicts verdicts_in(answer const& said) {
        verdicts all;
        for (auto const& row : said.rows) {
            if (row["id"].text != "GEOMEAN")
                all[row["id"].text + ' ' + row["key"].text] = row["verdict"].text;
        }
        return all;
    }

    static verdicts moves_in(answer const& said) {
        verdicts all = verdicts_in(said);
        std::erase_if(all, [](auto const& row) {
            return row.second == "unchanged" || row.second == "unsure";
        });
        return all;
    }

    /// A program that gives these lines, one in each of its runs.
    [[nodiscard]] std::string program_of(std::string const& name, strings const& lines) const {
        save(name + ".lines", lines);
        save(name + ".runs", {});
        return script(
            name, R"(for out; do :; done; [ $out = --help ] && exit; mkdir -p "$out"; echo >>$0.runs
sed -n "$(wc -l <$0.runs)p" $0.lines >"$out/results.jsonl")");
    }
};

} // namespace

TEST_CASE_FIXTURE(laws, "swapping old and new mirrors every verdict") {
    auto pairs = draw_pairs(150);
    for (std::size_t i = 0; i < pairs.size(); i += 10) pairs[i].second.status = "crashed";
    auto const [before, after] = files_of(pairs);
    verdicts const mirror{{"regression", "improvement"},
                          {"improvement", "regression"},
                          {"newly_failing", "fixed"},
                          {"unsure", "unsure"},
                          {"unchanged", "unchanged"}};
    verdicts expected = verdicts_in(compare(before, after));
    std::set<std::string> seen;
    for (auto& [row, verdict] : expected) {
        seen.insert(verdict);
        verdict = mirror.at(verdict);
    }
    CHECK(seen.size() == mirror.size());
    CHECK(verdicts_in(compare(after, before)) == expected);
}

TEST_CASE_FIXTURE(laws, "units and the order of lines and rounds change nothing") {
    auto pairs = draw_pairs(100);
    auto const [before, after] = files_of(pairs);
    verdicts const expected = verdicts_in(compare(before, after));
    for (auto& [older, newer] : pairs) {
        std::ranges::shuffle(older.times, random);
        std::ranges::shuffle(newer.times, random);
    }
    for (double const unit : {0x1p-20, 0x1p20}) {
        auto [one, other] = files_of(pairs, unit);
        std::ranges::shuffle(one, random);
        std::ranges::shuffle(other, random);
        CHECK(verdicts_in(compare(one, other)) == expected);
    }
}

TEST_CASE_FIXTURE(laws,
                  "another tool's file gives the verdict of ours, for a time and for a rate") {
    auto const google = [](std::string const& name, double time, int night) {
        return R"({"context":{"date":"2026-01-)" + std::to_string(10 + night) +
               R"(T00:00:00+00:00"},"benchmarks":[{"name":"s/)" + name +
               R"(","iterations":1000,"time_unit":"ms","real_time":)" + listed({time * 1e3}) +
               R"(,"cpu_time":)" + listed({time * 1e3}) + R"(,"rows_per_second":)" +
               listed({1 / time}) + "}]}\n";
    };
    strings ours[2], theirs[2];
    for (int id = 0; auto const& [older, newer] : draw_pairs(60)) {
        for (int const side : {0, 1}) {
            for (int night = 0; double const time : (side == 0 ? older : newer).times) {
                ours[side].push_back(
                    line{std::to_string(id), {time}, 'r' + std::to_string(night), night});
                theirs[side].push_back(google(std::to_string(id), time, night++));
            }
        }
        ++id;
    }
    auto const expected = compare(ours[0], ours[1]);
    auto const by_id = [](answer const& said) {
        verdicts all;
        for (auto const& row : said.rows) all[row["id"].text] = row["verdict"].text;
        return all;
    };
    CHECK(verdicts_in(compare(theirs[0], theirs[1])) == verdicts_in(expected));
    CHECK(by_id(compare(theirs[0], theirs[1], {"--key", "rows_per_second"})) == by_id(expected));
}

TEST_CASE_FIXTURE(laws, "compare, history, speedup and the report agree on the same draws") {
    auto pairs = draw_pairs(40);
    pairs[0].second.status = "crashed";
    pairs[1].second.counts.assign(pairs[1].second.counts.size(), NAN);
    auto const [before, after] = files_of(pairs);
    strings both = before, variants;
    both.insert(both.end(), after.begin(), after.end());
    for (std::size_t i = 2; i < pairs.size(); ++i) {
        for (auto const& [side, run] :
             {std::pair{"old", pairs[i].first}, {"new", pairs[i].second}}) {
            line made = line_of(std::to_string(i) + "/side=" + side, run, 0);
            made.axes = R"("side":")" + std::string{side} + '"';
            variants.push_back(made);
        }
    }
    // A comparison shares its risk among its rows, so each gets one of its own.
    verdicts moves;
    auto const speedups =
        ask({"speedup", save("variants", variants), "--axis", "side", "--baseline", "old"});
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        std::string const id = "s/" + std::to_string(i);
        bool const is_steady = pairs[i].first.times.size() > 1;
        strings const flags{"--confidence", "99", "--key",
                            is_steady ? "per_iter_time_s,nodes,held" : "per_iter_time_s"};
        auto const said = compare({before[i]}, {after[i]}, flags);
        if (is_steady || i < 2) moves.merge(moves_in(said));
        if (i < 2) continue;
        auto const& row = said.with("key", "per_iter_time_s");
        auto const& gain = speedups.with("benchmark", id);
        CHECK(gain["verdict"].text == row["verdict"].text);
        CHECK(gain["speedup"].number() * row["ratio"].number() == near(1));
        CHECK(gain["speedup_low"].number() * row["ratio_high"].number() == near(1));
        if (!is_steady) both[i] = both[i + pairs.size()] = "";
    }
    CHECK(moves.size() > 30);
    CHECK(moves_in(ask({"history", save("both", both), "--confidence", "99"})) == moves);

    auto const page = runsheet({"html", "both", "-o", "-"});
    if (page.err == containing("Chart.js")) return;
    auto const start = page.out.find(R"(id="data">)") + 10;
    json const data =
        json::parse(page.out.substr(start, page.out.find("</script>", start) - start));
    verdicts shown;
    for (auto const& row : data["comparison"]["rows"].items) {
        if (row[0].text != "GEOMEAN") shown[row[0].text + ' ' + row[1].text] = row[7].text;
    }
    CHECK(shown == verdicts_in(ask({"compare", "both"})));
}

TEST_CASE_FIXTURE(laws, "ab says what compare says of the runs that it kept") {
    for (double const factor : {0.5, 1.0, 2.0}) {
        strings sides[2];
        measured const usual[2]{draw_run(1, 2, 0), draw_run(factor, 2, 0)};
        for (int process = 0; process < 8; ++process) {
            for (int const side : {0, 1}) {
                measured run = usual[side];
                run.times = draw_run(side == 0 ? 1 : factor, 2, 0.001).times;
                sides[side].push_back(line_of("a", run, process));
            }
        }
        auto const said = ask({"ab", program_of("older", sides[0]), program_of("newer", sides[1])});
        auto const stored = compare(sides[0], sides[1], {"--all-runs"});
        CHECK(verdicts_in(said) == verdicts_in(stored));
        CHECK(said.status == stored.status);
    }
}

TEST_CASE_FIXTURE(laws, "a result has one time, with its stalls, in every command") {
    line stalling{.name = "a", .per_round = 20};
    for (int sample = 0; sample < 200; ++sample)
        stalling.times.push_back((sample % 10 == 0 ? 21e-3 : 1e-3) * one_of({1, 1.01, 1.02}));
    double const time = ask({"sheet", save("in", {stalling})})["s/a"]["time_s"].number();
    CHECK(time == doctest::Approx(3.03e-3).epsilon(0.01).scale(0));
    CHECK(compare({stalling}, {stalling})["s/a"]["old"].number() == near(time));
    CHECK(runsheet({"sheet", "in"}).out == containing(" 3.0"));
    CHECK(json::parse(runsheet({"export", "--to", "google-benchmark", "in"})
                          .out)["benchmarks"][0]["real_time"]
              .number() == near(time * 1e9));
}

TEST_CASE_FIXTURE(laws, "no run that failed, was skipped or is null vanishes") {
    strings sides[2];
    std::map<std::string, std::pair<int, int>> lost;
    for (int id = 0; id < 90; ++id) {
        auto& [older, newer] = lost["s/" + std::to_string(id)];
        older = static_cast<int>(random() % 5);
        newer = static_cast<int>(random() % 4) + (older == 0 ? 1 : 0);
        measured const usual = draw_run(1, 3, 0.01);
        for (int const side : {0, 1}) {
            for (int night = 0; night < 5; ++night) {
                measured run = usual;
                if ((night + id) % 5 < (side == 0 ? older : newer)) {
                    run.status = id % 3 == 0 ? "crashed" : id % 3 == 1 ? "skipped" : "ok";
                    run.counts.assign(3, NAN);
                }
                sides[side].push_back(line_of(std::to_string(id), run, night));
            }
        }
    }
    auto const said = compare(sides[0], sides[1], {"--all-runs"});
    for (auto const& [id, counts] : lost) {
        std::string const shares = std::to_string(counts.first) + " of 5 old runs and " +
                                   std::to_string(counts.second) + " of 5";
        std::string verdict;
        for (auto const& row : said.rows) {
            if (row["id"].text == id && row["note"].text == containing(shares))
                verdict = row["verdict"].text;
        }
        CHECK_MESSAGE(!verdict.empty(), id);
        if (counts.second >= counts.first + 3)
            CHECK((verdict == "newly_failing" || verdict == "missing"));
    }
}

TEST_CASE_FIXTURE(laws, "a count that repeats exactly shows every step, at its own commit") {
    strings nights;
    std::set<std::string> steps, found;
    for (int id = 0; id < 30; ++id) {
        measured run = draw_run(1, 2, 0);
        for (int night = 0, last = id + 1; night <= last; ++night) {
            if (night != 0 && random() % 3 == 0) {
                run.counts.assign(2, run.counts[0] + one_of({-1000, 1000, 50'000}));
                steps.insert("s/" + std::to_string(id) + " c" + std::to_string(night));
            }
            nights.push_back(line_of(std::to_string(id), run, night));
        }
    }
    std::ranges::shuffle(nights, random);
    for (auto const& row : ask({"history", save("nights", nights)}).rows)
        CHECK(found.insert(row["id"].text + ' ' + row["commit"].text).second);
    CHECK(found == steps);
}

TEST_CASE_FIXTURE(laws,
                  "unlike work in an iteration, or another machine, is no change in the code") {
    strings sides[2], nights;
    for (int id = 0; id < 40; ++id) {
        double const factor = one_of({0.3, 0.75, 1.5, 4});
        for (int night = 0; night < 12; ++night) {
            bool const is_new = night >= 6;
            line made{std::to_string(id), draw_run(is_new ? factor : 1, 5, 0.01).times,
                      'r' + std::to_string(night), night};
            numbers rates = made.times;
            for (double& rate : rates) rate = (is_new && id % 2 == 0 ? 50 : 100) / rate;
            made.with("items_per_s", listed(rates), "null", "real", "gauge", "higher");
            made.context = is_new && id % 2 == 1 ? R"("cpu":"other")" : R"("cpu":"one")";
            nights.push_back(replaced(made, R"("unit":null)", R"("unit":"items/s")"));
            sides[is_new ? 1 : 0].push_back(nights.back());
        }
    }
    auto const said = compare(sides[0], sides[1]);
    CHECK(said.column("verdict") == strings(40, "not_comparable"));
    CHECK(said.status == 3);
    auto const changes = ask({"history", save("nights", nights)}).column("verdict");
    CHECK(changes == strings(20, "not_comparable"));
}
