#pragma once
// Files through POSIX calls, with errors that name the operation, the path and the cause.
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <array>
#include <cerrno>
#include <cstddef>
#include <fcntl.h>
#include <glob.h>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <sys/resource.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail {

[[noreturn]] inline void throw_errno(std::string_view verb, std::string_view subject,
                                     int error = errno) {
    throw std::system_error{error, std::generic_category(),
                            concat({"cannot ", verb, " ", subject})};
}

/// Repeats a system call that a signal interrupted.
template <class Call>
auto uninterrupted(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

/// Owns a file descriptor.
class unique_fd {
public:
    unique_fd() = default;
    explicit unique_fd(int fd) : fd_{fd} {}
    unique_fd(unique_fd&& other) noexcept : fd_{std::exchange(other.fd_, -1)} {}
    unique_fd& operator=(unique_fd&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~unique_fd() {
        if (fd_ >= 0) close(fd_);
    }

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

/// Equal for two names or descriptors of one file.
using file_identity = std::pair<dev_t, ino_t>;

inline std::optional<file_identity> identity_of(int fd) {
    struct stat file{};
    return fstat(fd, &file) == 0 ? std::optional{file_identity{file.st_dev, file.st_ino}}
                                 : std::nullopt;
}

inline std::optional<file_identity> identity_of(std::string const& path) {
    struct stat file{};
    return stat(path.c_str(), &file) == 0 ? std::optional{file_identity{file.st_dev, file.st_ino}}
                                          : std::nullopt;
}

/// `path` as it will still be right after the program changes its directory.
template <class = if_used>
inline std::string absolute_path(std::string const& path) {
    std::array<char, 4096> here{};
    if (path.starts_with('/') || getcwd(here.data(), here.size()) == nullptr) return path;
    return concat({here.data(), "/", path});
}

inline unique_fd open_to_read(std::string const& path) {
    unique_fd file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file) throw_errno("read", path);
    return file;
}

/// Opens for writing, creating the file and the folders above it.
template <class = if_used>
inline unique_fd create_file(std::string const& path, int flags) {
    auto const attempt = [&] { return open(path.c_str(), flags | O_CREAT | O_CLOEXEC, 0666); };
    int fd = uninterrupted(attempt);
    if (fd < 0 && errno == ENOENT) {
        for (auto end = path.find('/', 1); end != std::string::npos;
             end = path.find('/', end + 1)) {
            std::string const folder = path.substr(0, end);
            if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) throw_errno("create", folder);
        }
        fd = uninterrupted(attempt);
    }
    if (fd < 0) throw_errno("write", path);
    return unique_fd{fd};
}

inline void write_all(int fd, std::string_view text, std::string_view subject) {
    while (!text.empty()) {
        auto const written = uninterrupted([&] { return write(fd, text.data(), text.size()); });
        if (written < 0) throw_errno("write", subject);
        text.remove_prefix(static_cast<std::size_t>(written));
    }
}

/// Writing past `ulimit -f` would end the process by SIGXFSZ, so refuse first.
inline void require_room(std::size_t size, std::string_view path) {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        throw_errno("write", path, EFBIG);
    }
}

/// Calls `visit(block)` for consecutive pieces of a file.
template <class Visitor>
void read_blocks(int fd, std::string_view subject, Visitor&& visit) {
    std::array<char, 65536> block;
    for (;;) {
        auto const size = uninterrupted([&] { return read(fd, block.data(), block.size()); });
        if (size < 0) throw_errno("read", subject);
        if (size == 0) return;
        visit(std::string_view{block.data(), static_cast<std::size_t>(size)});
    }
}

template <class Visitor>
void read_blocks(std::string const& path, Visitor&& visit) {
    read_blocks(open_to_read(path).get(), path, visit);
}

template <class = if_used>
inline std::string read_file(std::string const& path) {
    std::string text;
    read_blocks(path, [&](std::string_view block) { text += block; });
    return text;
}

/// The paths that match a shell pattern, sorted.
template <class = if_used>
inline std::vector<std::string> matching_paths(std::string const& pattern) {
    glob_t found{};
    std::unique_ptr<glob_t, void (*)(glob_t*)> const freeing{&found, globfree};
    if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
    return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

} // namespace runsheet::detail
