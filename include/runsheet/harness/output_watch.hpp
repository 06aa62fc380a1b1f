#pragma once
// Notices when a run's files are taken from under it.
#include <runsheet/harness/options.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/console.hpp>

#include <optional>
#include <stdexcept>
#include <string>

#include <sys/stat.h>

namespace runsheet::detail {

/// Make it once the run holds its lock. The lock's file then stands for the folder.
class output_watch {
public:
    explicit output_watch(options const& flags)
        : flags_{&flags}, lock_{identity_of(flags.lock_path())} {}

    /// Throws if the folder has gone, since a new one would not say that this run is alive.
    void check() {
        if (identity_of(flags_->lock_path()) != lock_) {
            fail<std::runtime_error>(
                {"the folder ", flags_->output_dirname,
                 " was moved or deleted during the run, and the results so far with it; to resume, "
                 "move it back, or give --output-dirname where it is now"});
        }
        if (size_of_results() < size_) {
            remark(concat(
                {"warning: ", flags_->results_path(),
                 " was moved, deleted or cut during the run, so it may lack the rows printed so "
                 "far"}));
        }
        note_size();
    }

    /// Call after each result.
    void note_size() { size_ = size_of_results(); }

private:
    [[nodiscard]] off_t size_of_results() const {
        struct stat file{};
        return stat(flags_->results_path().c_str(), &file) == 0 ? file.st_size : 0;
    }

    options const* flags_;
    std::optional<file_identity> lock_;
    off_t size_ = 0;
};

} // namespace runsheet::detail
