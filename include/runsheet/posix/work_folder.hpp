#pragma once
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace runsheet::detail {

/// A new folder under `parent`, which stays; or with none a temporary one, which goes.
class work_folder {
public:
    work_folder(std::string const& name, std::string const& parent) : kept_{!parent.empty()} {
        namespace fs = std::filesystem;
        std::error_code reported_below;
        if (kept_) fs::create_directories(parent, reported_below);
        path_ = absolute_path((kept_ ? fs::path{parent} : fs::temp_directory_path()) /
                              concat({name, "-XXXXXX"}));
        if (mkdtemp(path_.data()) == nullptr) throw_errno("create", path_);
    }
    work_folder(work_folder const&) = delete;
    work_folder& operator=(work_folder const&) = delete;
    ~work_folder() {
        std::error_code ignored;
        if (!kept_) std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] std::string const& path() const { return path_; }

private:
    bool kept_;
    std::string path_;
};

} // namespace runsheet::detail
