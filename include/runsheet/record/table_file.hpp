#pragma once
// The file of one event table, kept open while this process alone writes it.
#include <runsheet/format/version.hpp>
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fcntl.h>
#include <optional>
#include <string>
#include <string_view>
#include <sys/resource.h>
#include <sys/stat.h>
#include <utility>

namespace runsheet::detail {

/// Appends to one table's file. Not safe from several threads at once.
template <class = if_used>
class basic_table_file {
public:
    /// `stem` is the path without `.jsonl`.
    basic_table_file(std::string stem, std::optional<std::uint64_t> most_bytes)
        : stem_{std::move(stem)}, most_bytes_{most_bytes} {}
    basic_table_file(basic_table_file const&) = delete;
    basic_table_file& operator=(basic_table_file const&) = delete;
    ~basic_table_file() { let_go(); }

    /// As `append_lines`. Where they would take the file past its limit, that first becomes
    /// `<stem>.old.jsonl`, in place of the one before.
    void append(std::string_view lines) {
        if (is_as_left() && kept_.size + lines.size() <= room_ && append_alone(lines)) return;
        let_go();
        auto const size = state_of(AT_FDCWD, path_).value_or(file_state{}).size;
        if (most_bytes_ && size != 0 && size + lines.size() > *most_bytes_)
            set_aside_if_past(*most_bytes_ - std::min<std::uint64_t>(*most_bytes_, lines.size()));
        append_lines(path_, lines, durability::cached);
        // A file that others write too is left to `append_lines`, and its lock.
        if (std::exchange(size_after_last_, size + lines.size()) == size) keep_open();
    }

private:
    using clock = std::chrono::steady_clock;

    struct file_state {
        std::array<std::uint64_t, 3> identity{};
        std::uint64_t size = 0;
        bool has_name = false;

        friend bool operator==(file_state const&, file_state const&) = default;
    };

    /// It asks for no time, which would make the next write keep a finer one.
    static std::optional<file_state> state_of(int fd, std::string const& path = {}) {
        struct statx file{};
        if (statx(fd, path.c_str(), AT_EMPTY_PATH, STATX_INO | STATX_SIZE | STATX_NLINK, &file) !=
            0)
            return std::nullopt;
        return file_state{{file.stx_dev_major, file.stx_dev_minor, file.stx_ino},
                          file.stx_size,
                          file.stx_nlink != 0};
    }

    /// Another process may just have done so, and its fresh file must not replace the full one.
    void set_aside_if_past(std::uint64_t size) const {
        unique_fd const file{open(path_.c_str(), O_RDWR | O_CLOEXEC)};
        if (!file) return;
        file_lock const lock{file.get()};
        auto const locked = state_of(file.get()).value_or(file_state{});
        if (locked.size > size &&
            state_of(AT_FDCWD, path_).value_or(file_state{}).identity == locked.identity)
            static_cast<void>(std::rename(path_.c_str(), (stem_ + older_events_suffix).c_str()));
    }

    /// False once the file is deleted or written by another, or the program has closed our
    /// descriptor. A move, which loses no row, is looked for each millisecond.
    bool is_as_left() {
        if (fd_ < 0) return false;
        auto const began = clock::now();
        bool const is_due = began - checked_ >= std::chrono::milliseconds{1};
        // In a burst, the program has had no time for a call that does any of that.
        if (!is_due && began - written_ < quickest_look_) return true;
        if (state_of(fd_) != kept_) return false;
        quickest_look_ = std::min(quickest_look_, clock::now() - began);
        if (!is_due) return true;
        checked_ = began;
        rlimit limit{};
        room_ = std::min<std::uint64_t>(most_bytes_.value_or(RLIM_INFINITY),
                                        getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0);
        return state_of(AT_FDCWD, path_) == kept_;
    }

    /// False, with nothing left behind, if the lines could not all be written.
    bool append_alone(std::string_view lines) {
        // Between the pages of a write, a signal can end it, and another writer can see half of it.
        constexpr std::uint64_t page = 4096;
        std::optional<file_lock> lock;
        std::optional<signals_blocked> blocked;
        if (kept_.size % page + lines.size() > page) lock.emplace(fd_), blocked.emplace();
        auto const written = write(fd_, lines.data(), lines.size());
        if (!std::cmp_equal(written, lines.size())) {
            auto const with_fragment = kept_.size + static_cast<std::uint64_t>(written);
            [[maybe_unused]] bool const undone =
                written > 0 && state_of(fd_).value_or(file_state{}).size == with_fragment &&
                ftruncate(fd_, static_cast<off_t>(kept_.size)) == 0;
            return false;
        }
        size_after_last_ = kept_.size += lines.size();
        written_ = clock::now();
        return true;
    }

    void keep_open() {
        fd_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
        if (fd_ < 0) return;
        kept_ = state_of(fd_).value_or(file_state{});
        checked_ = {};
        if (kept_.size != size_after_last_ || !is_local(fd_)) close(std::exchange(fd_, -1));
    }

    /// A descriptor that the program has closed may be one of its own by now.
    void let_go() {
        int const fd = std::exchange(fd_, -1);
        if (fd >= 0 && state_of(fd).value_or(file_state{}).identity == kept_.identity) close(fd);
    }

    std::string stem_;
    std::string path_ = concat({stem_, ".jsonl"});
    std::optional<std::uint64_t> most_bytes_;
    std::optional<std::uint64_t> size_after_last_;
    int fd_ = -1;
    file_state kept_;
    std::uint64_t room_ = 0;
    clock::time_point checked_;
    clock::time_point written_;
    clock::duration quickest_look_ = std::chrono::microseconds{2};
};
using table_file = basic_table_file<>;

} // namespace runsheet::detail
