#pragma once
#include <runsheet/record/file.hpp>

#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <unistd.h>
#include <vector>

namespace runsheet::detail::report {

/// Bytes that are written once and then read in order. Past 1 MiB they go to a file with no name,
/// so that memory does not grow with the input.
class spool {
public:
    /// What is added between two calls of `end_record` is read back in one piece.
    void add(std::string_view bytes) { tail_ += bytes; }

    void end_record() {
        if (tail_.size() < (std::size_t{1} << 20U)) return;
        if (!file_) {
            std::string path = std::filesystem::temp_directory_path() / "runsheet-XXXXXX";
            file_ = unique_fd{mkostemp(path.data(), O_CLOEXEC)};
            if (!file_) throw_errno("create", path);
            unlink(path.c_str());
        }
        write_all(file_.get(), tail_, "a temporary file");
        sizes_.push_back(tail_.size());
        tail_.clear();
    }

    template <std::invocable<std::string_view> Visitor>
    void each_piece(Visitor&& visit) const {
        std::string piece;
        off_t offset = 0;
        for (auto const size : sizes_) {
            piece.resize(size);
            for (std::size_t done = 0; done < size;) {
                auto const got = uninterrupted(
                    [&] { return pread(file_.get(), &piece[done], size - done, offset); });
                if (got <= 0) throw_errno("read", "a temporary file", got == 0 ? EIO : errno);
                done += static_cast<std::size_t>(got);
                offset += got;
            }
            visit(std::string_view{piece});
        }
        visit(std::string_view{tail_});
    }

private:
    std::string tail_;
    unique_fd file_;
    std::vector<std::size_t> sizes_;
};

} // namespace runsheet::detail::report
