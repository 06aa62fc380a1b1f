#pragma once
// Sets up a revision's Meson or CMake folder as the user's own is set up.
#include "builds/git.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// What a build command says of its build system.
class build_system {
public:
    /// Throws for a build folder that two revisions would share.
    build_system(repository const& source, std::string const& command, revision const& oldest,
                 revision const& newest);

    /// Only these can be trusted to rebuild all that another revision changes.
    [[nodiscard]] bool is_known() const { return kind_ != kind_of::other; }
    /// From the top of the repository. Empty unless it is known.
    [[nodiscard]] path const& folder() const { return folder_; }

    /// As `NAME=VALUE`, for the set-up and for the command. They give the compilers our flags, for
    /// which it may write to the build's `own` folder.
    [[nodiscard]] std::vector<std::string> variables_in(path const& own) const;

    /// The command that sets up the folder of the copy at `top`. Empty if none is needed.
    [[nodiscard]] std::vector<std::string> set_up_in(path const& top) const;

    /// Has the next build in the copy at `top` configure again, as a list of files may have
    /// changed.
    void look_again_in(path const& top) const;

    /// Whether the copy at `top` is known to be built without optimisation.
    [[nodiscard]] bool is_debug_in(path const& top) const;

    /// All that the set-up takes from the user's.
    [[nodiscard]] std::string settings() const;

    /// Changes when a file of the copy at `top` changes whose defaults a folder would remember.
    [[nodiscard]] static std::string descriptions_in(path const& top);

private:
    enum class kind_of : std::uint8_t { other, meson, cmake };

    void find_folder(std::vector<std::string> const& words);
    void read_meson_folder();
    void read_cmake_folder(revision const& oldest, revision const& newest);
    void choose_compiler(char const* variable, char const* usual);

    repository const* source_;
    kind_of kind_ = kind_of::other;
    path folder_;
    path project_; ///< The folder with the first `meson.build` or `CMakeLists.txt`, from the top.
    bool sets_itself_up_ = false;
    std::vector<std::string> options_;
    std::vector<std::string> variables_;
};

} // namespace runsheet::detail::analyzer
