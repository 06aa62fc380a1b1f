#pragma once
// Decides whether to go on with an earlier run or to start a new one.
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/gathered_rounds.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/saved_records.hpp>
#include <runsheet/metrics/cut_off.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/results/scan.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <fcntl.h>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

/// A round that went well, and was not its experiment's last.
struct saved_round {
    std::string id{};
    attempt_id attempt{};
    std::uint64_t index = 0;
    round_result result{};
    std::int64_t ended = microseconds_now();
};
BOOST_DESCRIBE_STRUCT(saved_round, (), (id, attempt, index, result, ended))

/// Says which runs are alive: each holds one byte of a hidden, empty file. The kernel lets go of a
/// POSIX record lock when its process dies, and no child inherits it.
class run_locks {
public:
    /// A dry run only looks, and creates nothing.
    run_locks(options const& flags, std::vector<experiment> const& chosen)
        : only_look_{flags.dry_run} {
        // Partitions of one run go side by side; two builds doing the same experiments do not.
        for (auto const& planned : chosen) experiments_.add(json_of(planned.id));
        std::string const path = flags.lock_path();
        file_ = only_look_ ? unique_fd{open(path.c_str(), O_RDONLY | O_CLOEXEC)}
                           : create_file(path, O_RDWR);
    }

    /// False if another process is running `run`. Empty on a file system that has no locks.
    [[nodiscard]] std::optional<bool> claim(std::string const& run) const {
        if (!file_) return true;
        struct flock byte{};
        byte.l_type = F_WRLCK;
        byte.l_start = std::stoll(sha256{experiments_}.add(run).hex().substr(0, 15), nullptr, 16);
        byte.l_len = 1;
        if (fcntl(file_.get(), only_look_ ? F_GETLK : F_SETLK, &byte) == 0) {
            return !only_look_ || byte.l_type == F_UNLCK;
        }
        return errno == EAGAIN || errno == EACCES ? std::optional{false} : std::nullopt;
    }

private:
    sha256 experiments_;
    bool only_look_;
    unique_fd file_;
};

/// Which run this invocation belongs to, and what that has done already.
class run_plan {
public:
    /// Claims its run until destroyed. Throws if `--run-id` names one that cannot be joined.
    run_plan(options const& flags, fingerprint const& of, std::vector<experiment> const& chosen)
        : flags_{&flags}, fingerprint_{of.text()}, locks_{flags, chosen},
          saved_{"rounds", flags, of} {
        if (flags.run_id) {
            join(*flags.run_id, chosen);
        } else if (!resume_latest(chosen)) {
            if (flags.retry_failed) {
                remarks_.emplace_back(
                    run_.empty() ? "no earlier run has this build, these inputs and these options, "
                                   "so this is a new run"
                                 : "the last run has nothing to retry, so this is a new run");
            }
            done_.clear();
            begun_.clear();
            run_ = new_run_id();
            static_cast<void>(locks_.claim(run_));
        }
        if (broken_.ends_the_file || (broken_.count != 0 && resumed())) {
            remarks_.push_back("warning: ignoring " + std::to_string(broken_.count) +
                               " damaged or foreign " + (broken_.count == 1 ? "line" : "lines") +
                               " in " + flags.results_path() + ", the last at line " +
                               std::to_string(broken_.last));
        }
    }

    [[nodiscard]] std::string const& run() const { return run_; }
    [[nodiscard]] bool resumed() const { return !done_.empty() || !begun_.empty(); }
    [[nodiscard]] std::vector<std::string> const& remarks() const { return remarks_; }

    /// The file may then hold a damaged line for an experiment that runs now.
    [[nodiscard]] bool follows_damage() const { return broken_.count != 0; }

    /// The status of an experiment that need not run again.
    [[nodiscard]] std::optional<status> done(experiment const& which) const {
        auto const found = done_.find(spelt_id::of(which.id));
        if (found == done_.end() || begun_.contains(which.id) ||
            (flags_->retry_failed && is_failure(found->second)))
            return std::nullopt;
        return found->second;
    }

    /// How many experiments have some of their rounds, and no result.
    [[nodiscard]] std::size_t begun() const { return begun_.size(); }

    /// The shares of those that are done, summed.
    [[nodiscard]] double work_begun() const {
        double sum = 0;
        for (auto const& [id, rounds] : begun_) sum += rounds.share_done();
        return sum;
    }

    /// The rounds that `which` has had, or else a new attempt at it. It lasts until `forget`.
    gathered_rounds& rounds_of(experiment const& which) {
        auto found = begun_.find(which.id);
        if (found == begun_.end()) {
            auto attempt = attempt_id::after(latest_attempt_, run_);
            latest_attempt_ = attempt.number;
            found = begun_.try_emplace(which.id, std::move(attempt), flags_->processes).first;
        }
        return found->second;
    }

    /// Adds a round, and keeps it on disk unless it ends the experiment.
    void add_round(experiment const& which, round_result const& round) {
        gathered_rounds& all = rounds_of(which);
        all.add(round);
        if (!all.has_ended())
            saved_.add(run_, {which.id, all.attempt(), all.taken() - 1, round},
                       durability::on_disk);
    }

    /// Call before the first round. A round that was cut off is taken again, so the events that it
    /// logged must not count.
    void clear_up() const {
        saved_.remove_outdated();
        auto const has_events = [&](std::string const& name) {
            return name.ends_with(".jsonl") && name != flags_->output_basename;
        };
        if (std::ranges::none_of(names_in(flags_->output_dirname), has_events)) return;
        for (auto const& [id, rounds] : begun_) {
            event_redirection const logging{{.directory = flags_->output_dirname,
                                             .run = run_,
                                             .experiment = id,
                                             .attempt = rounds.attempt().number,
                                             .results_name = flags_->output_basename}};
            write_event<cut_off_table>(
                CutOff{CutOff::moment{std::chrono::microseconds{last_saved_.at(id)}}});
        }
    }

    /// Call once its result is in the file.
    void forget(experiment const& which) {
        begun_.erase(which.id);
        if (begun_.empty()) saved_.remove(run_);
    }

private:
    template <std::predicate<line_identity const&> Visitor>
    void scan(Visitor visit) {
        broken_ = scan_results(flags_->results_path(), [&](line_identity const& line) {
            latest_attempt_ = std::max(latest_attempt_, line.attempt);
            return visit(line);
        });
    }

    /// Rounds count only in an unbroken row, and only while their attempt has no result.
    void restore_rounds(std::set<std::int64_t> const& ended) {
        for (auto& [id, attempt, index, result, when] : saved_.read_all()) {
            latest_attempt_ = std::max(latest_attempt_, attempt.number);
            if (attempt.run != run_ || ended.contains(attempt.number)) continue;
            if (index == 0) begun_.insert_or_assign(id, gathered_rounds{attempt, {}});
            auto const found = begun_.find(id);
            if (found != begun_.end() && found->second.attempt().number == attempt.number &&
                found->second.taken() == index) {
                found->second.add(std::move(result));
                last_saved_[id] = when;
            }
        }
    }

    /// Call with the run claimed, so that nobody adds to it meanwhile. Returns the ids that it has
    /// under another fingerprint.
    std::set<spelt_id> load(std::string const& run) {
        run_ = run;
        std::set<spelt_id> under_other_fingerprints;
        std::set<std::int64_t> ended;
        scan([&](line_identity const& line) {
            if (line.run != run) return true;
            if (line.fingerprint != fingerprint_)
                return under_other_fingerprints.insert(line.id), true;
            ended.insert(line.attempt); // What replaces a damaged line is an attempt of its own.
            if (!line.is_intact()) return false;
            done_[line.id] = line.status;
            return true;
        });
        restore_rounds(ended);
        return under_other_fingerprints;
    }

    bool resume_latest(std::vector<experiment> const& chosen) {
        std::string latest;
        std::int64_t began = 0;
        scan([&](line_identity const& line) {
            if (line.fingerprint == fingerprint_) latest = line.run, began = line.attempt;
            return true;
        });
        for (auto const& round : saved_.read_all()) {
            latest_attempt_ = std::max(latest_attempt_, round.attempt.number);
            if (round.attempt.number > began)
                latest = round.attempt.run, began = round.attempt.number;
        }
        if (latest.empty() || flags_->no_resume) return false;
        if (auto const claimed = locks_.claim(latest); !claimed.value_or(false)) {
            remarks_.push_back(
                "run " + latest +
                (claimed ? " is still running"
                         : " may still be running, for all that this file system can tell") +
                ", so this is a new run");
            return false;
        }
        load(latest);
        return resumed() && !std::ranges::all_of(chosen, [&](experiment const& planned) {
                   return done(planned).has_value();
               });
    }

    void join(std::string const& run, std::vector<experiment> const& chosen) {
        if (!locks_.claim(run).value_or(true)) {
            throw std::invalid_argument{
                "another process is running these experiments of run " + run +
                "; wait for it, or choose another --run-id or --partition-id"};
        }
        auto const under_other_fingerprints = load(run);
        for (auto const& planned : chosen) {
            bool const stale = under_other_fingerprints.contains(spelt_id::of(planned.id));
            if (!stale && !(flags_->no_resume && resumed())) continue;
            throw std::invalid_argument{
                "run " + run + " already has results" +
                (stale ? " for " + planned.id + " from another build, input or set of options"
                       : "") +
                "; choose another --run-id"};
        }
    }

    options const* flags_;
    std::string fingerprint_;
    run_locks locks_;
    saved_records<saved_round> saved_;
    std::string run_;
    std::map<spelt_id, status> done_;
    std::map<std::string, gathered_rounds> begun_; ///< By id.
    std::map<std::string, std::int64_t> last_saved_;
    std::int64_t latest_attempt_ = 0;
    broken_lines broken_;
    std::vector<std::string> remarks_;
};

} // namespace runsheet::detail
