// Preloaded to stand in for a disk that fills in the middle of a write: with DISK_SIZE set, no
// results.jsonl grows past that many bytes. With DISK_FAILS set, none reaches the disk.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool holds_results(int fd) {
    std::array<char, 4096> path{};
    auto const link = "/proc/self/fd/" + std::to_string(fd);
    return readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
           std::string_view{path.data()}.ends_with("results.jsonl");
}

extern "C" ssize_t write(int fd, void const* data,
                         std::size_t size) { // NOLINT: libc's names differ
    struct stat file{};
    if (char const* const limit = std::getenv("DISK_SIZE");
        limit != nullptr && holds_results(fd) && fstat(fd, &file) == 0) {
        auto const room = std::strtol(limit, nullptr, 10) - file.st_size;
        if (room <= 0) {
            errno = ENOSPC;
            return -1;
        }
        size = std::min(size, static_cast<std::size_t>(room));
    }
    return syscall(SYS_write, fd, data, size);
}

extern "C" int fdatasync(int fd) {
    if (std::getenv("DISK_FAILS") == nullptr || !holds_results(fd))
        return static_cast<int>(syscall(SYS_fdatasync, fd));
    errno = EIO;
    return -1;
}
