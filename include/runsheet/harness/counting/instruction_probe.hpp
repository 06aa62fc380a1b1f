#pragma once
// Counts instructions in a process that runs under Valgrind's Callgrind.
#include <runsheet/posix/file.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

#include <unistd.h>

namespace runsheet::detail {

/// Each `stop` has Callgrind write a file of what all threads did since the `start`. It allocates
/// nothing, so that the heap stays as the body left it.
class instruction_probe {
public:
    /// Callgrind names its files `<prefix><process>.<number>`. Until now it only ran the program,
    /// which is ten times quicker.
    explicit instruction_probe(std::string const& prefix) : prefix_{&prefix} { instrument(); }

    static void instrument() { ask(request::instrument); }

    void start() { ask(request::zero); }
    void stop() { ask(request::dump), ++files_; }
    static void toggle_this_thread() { ask(request::toggle); }
    void finish() { ask(request::stop_instrumenting); }

    [[nodiscard]] int latest_file() const { return files_; }

    [[nodiscard]] std::array<char, PATH_MAX> path_of(int file) const {
        std::array<char, PATH_MAX> path{};
        std::snprintf(path.data(), path.size(), "%s%d.%d", prefix_->c_str(), getpid(), file);
        return path;
    }

    [[nodiscard]] std::uint64_t latest_count() const {
        static std::array<char, 65'536> start; // The command line comes before the summary.
        unique_fd const file{open(path_of(files_).data(), O_RDONLY | O_CLOEXEC)};
        auto const size = file ? read(file.get(), start.data(), start.size() - 1) : 0;
        start[static_cast<std::size_t>(std::max<ssize_t>(size, 0))] = '\0';
        char const* const found = std::strstr(start.data(), "\nsummary: ");
        if (found == nullptr) throw std::runtime_error{"Callgrind wrote no count"};
        return std::strtoull(std::strchr(found, ' '), nullptr, 10);
    }

private:
    enum class request : std::uint32_t {
        dump = 0x4354'0000,
        zero,
        toggle,
        instrument = dump + 4,
        stop_instrumenting
    };

    /// Valgrind takes these instructions, which change nothing, for a call to itself.
    static void ask(request what) {
        [[maybe_unused]] std::array<std::uint64_t, 6> const call{static_cast<std::uint64_t>(what)};
#if defined(__x86_64__)
        asm volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     :
                     : "a"(call.data())
                     : "rdx", "cc", "memory");
#elif defined(__aarch64__)
        asm volatile("mov x4, %0; ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51;"
                     "ror x12, x12, #61; orr x10, x10, x10"
                     :
                     : "r"(call.data())
                     : "x3", "x4", "cc", "memory");
#else
        throw std::runtime_error{"instructions are counted only on x86-64 and AArch64"};
#endif
    }

    std::string const* prefix_;
    int files_ = 0;
};

} // namespace runsheet::detail
