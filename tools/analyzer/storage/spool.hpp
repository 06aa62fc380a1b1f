#pragma once
#include <runsheet/posix/file.hpp>

#include <concepts>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

/// Bytes that are written once and read later. Past 1 MiB they go to a file with no name, so that
/// memory does not grow with the input.
class spool {
public:
    struct place {
        std::size_t offset;
        std::size_t size;
    };

    /// What is appended to this between two calls of `end_record` is read back in one piece.
    std::string& tail() { return tail_; }

    void end_record() {
        if (tail_.size() < (std::size_t{1} << 20U)) return;
        if (!file_) {
            std::string path = std::filesystem::temp_directory_path() / "runsheet-XXXXXX";
            file_ = unique_fd{mkostemp(path.data(), O_CLOEXEC)};
            if (!file_) throw_errno("create", path);
            unlink(path.c_str());
        }
        write_all(file_.get(), tail_, "a temporary file");
        pieces_.push_back({written_, tail_.size()});
        written_ += tail_.size();
        tail_.clear();
    }

    place add_record(std::string_view bytes) {
        place const added{written_ + tail_.size(), bytes.size()};
        tail_ += bytes;
        end_record();
        return added;
    }

    [[nodiscard]] std::string read(place at) const {
        if (at.offset >= written_) return tail_.substr(at.offset - written_, at.size);
        std::string bytes(at.size, '\0');
        for (std::size_t done = 0; done < at.size;) {
            auto const got = uninterrupted([&] {
                return pread(file_.get(), &bytes[done], at.size - done,
                             static_cast<off_t>(at.offset + done));
            });
            if (got <= 0) throw_errno("read", "a temporary file", got == 0 ? EIO : errno);
            done += static_cast<std::size_t>(got);
        }
        return bytes;
    }

    template <std::invocable<std::string_view> Visitor>
    void each_piece(Visitor&& visit) const {
        for (auto const piece : pieces_) visit(std::string_view{read(piece)});
        visit(std::string_view{tail_});
    }

private:
    std::string tail_;
    unique_fd file_;
    std::vector<place> pieces_;
    std::size_t written_ = 0;
};

} // namespace runsheet::detail::analyzer
