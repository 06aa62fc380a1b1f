#include "builds/checkout.hpp"

#include <runsheet/format/sha256.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <sys/stat.h>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

namespace fs = std::filesystem;

/// By path, with their commits. Those of the work tree are as they are checked out.
std::map<path, revision> submodules_of(path const& source, revision const& wanted) {
    std::map<path, revision> found;
    for (auto const& entry :
         split_at('\0', wanted.is_work_tree ? git(source, {"ls-files", "-z", "--stage"})
                                            : git(source, {"ls-tree", "-rz", wanted.commit}))) {
        if (!entry.starts_with("160000 ")) continue;
        path const place = entry.substr(entry.find('\t') + 1);
        found[place] = wanted.is_work_tree && fs::exists(source / place / ".git")
                           ? revision{git(source / place, {"rev-parse", "HEAD"}), true}
                           : revision{words_of(entry)[wanted.is_work_tree ? 1 : 2]};
    }
    return found;
}

/// A build folder that git does not ignore would go on building the user's own tree.
bool is_of_build(path const& source, path file) {
    std::error_code no_folder;
    for (; !file.empty(); file = file.parent_path()) {
        if (fs::exists(source / file / "CMakeCache.txt", no_folder) ||
            fs::exists(source / file / "meson-private", no_folder))
            return true;
    }
    return false;
}

/// The first folder on the way from `top` to `file` that is a link. Empty if there is none. A link
/// may lead to the user's own files, so nothing is ever written or removed below one.
path link_above(path top, path const& file) {
    for (auto const& part : file.parent_path()) {
        top /= part;
        if (fs::is_symlink(top)) return top;
    }
    return {};
}

void remove_link_above(path const& top, path const& file) {
    if (path const link = link_above(top, file); !link.empty()) fs::remove(link);
}

/// Where the work tree may differ from its commit. Neither command writes to the index.
std::vector<std::string> edits_in(path const& source, revision const& wanted) {
    if (!wanted.is_work_tree) return {};
    auto files = split_at('\0', git(source, {"ls-files", "-z", "--others", "--exclude-standard"}));
    std::erase_if(files, [&](std::string const& file) { return is_of_build(source, file); });
    for (auto& file : split_at('\0', git(source, {"diff-index", "-z", "--name-only", "--no-renames",
                                                  "--ignore-submodules", wanted.commit, "--"})))
        files.push_back(std::move(file));
    return files;
}

/// It borrows the source's objects, so nothing is copied or fetched.
void begin_repository(path const& source, path const& into, path const& kept) {
    fs::create_directories(into);
    if (!fs::exists(into / ".git")) {
        git(into, {"init", "--quiet", "--template=",
                   "--object-format=" + git(source, {"rev-parse", "--show-object-format"})});
    }
    auto const own = [&](char const* name) {
        return source / git(source, {"rev-parse", "--git-path", name});
    };
    write_file(into / ".git/objects/info/alternates", own("objects").string() + '\n');
    write_file(into / ".git/info/exclude", kept.empty() ? "" : '/' + kept.string() + '\n');
    if (path const shallow = own("shallow"); fs::exists(shallow))
        fs::copy_file(shallow, into / ".git/shallow", fs::copy_options::overwrite_existing);
}

/// A repository that is not tracked is linked. In a fresh folder a file keeps its time, so that
/// `make` finds there what it would in the user's.
void copy_edit(path const& from, path const& to, bool keeps_time) {
    if (!fs::exists(fs::symlink_status(from))) return;
    fs::create_directories(to.parent_path());
    if (fs::is_symlink(from)) return fs::copy_symlink(from, to);
    if (fs::exists(from / ".git")) return fs::create_directory_symlink(from, to);
    if (!fs::is_regular_file(from)) return;
    fs::copy_file(from, to);
    if (keeps_time) fs::last_write_time(to, fs::last_write_time(from));
}

} // namespace

std::string stamp_of(path const& source, revision const& wanted) {
    sha256 digest;
    digest.add(wanted.commit);
    for (auto const& file : edits_in(source, wanted)) {
        struct stat about{};
        lstat((source / file).c_str(), &about);
        digest.add(concat({file, "\n", about.st_size, " ", about.st_ctim.tv_sec, " ",
                           about.st_ctim.tv_nsec, "\n"}));
    }
    for (auto const& [place, its] : submodules_of(source, wanted))
        digest.add(its.is_work_tree ? stamp_of(source / place, its) : its.commit);
    return digest.short_hex();
}

void check_out(path const& source, revision const& wanted, path const& into, path const& kept) {
    bool const is_fresh = !fs::exists(into / ".git");
    begin_repository(source, into, kept);
    try {
        git(into, {"--git-dir=.git", "checkout", "--quiet", "--force", "--detach",
                   "--no-recurse-submodules", wanted.commit});
    } catch (git_error const& error) {
        std::string const advice =
            ", which may have to fetch it; a partial clone needs git fetch --refetch --no-filter. ";
        throw git_error{concat({"cannot check out ", wanted.commit.substr(0, 10), " from ",
                                source.string(), advice, error.what()})};
    }
    git(into, {"--git-dir=.git", "clean", "--quiet", "-ffd"});
    std::set<path> edits;
    for (auto const& file : edits_in(source, wanted))
        edits.insert(file.ends_with('/') ? path{file}.parent_path() : path{file});
    edits.erase(kept);
    for (auto const& file : edits) {
        remove_link_above(into, file);
        std::error_code is_below_a_file;
        fs::remove_all(into / file, is_below_a_file);
    }
    for (auto const& file : edits) {
        if (link_above(into, file).empty()) copy_edit(source / file, into / file, is_fresh);
    }
    for (auto const& [place, its] : submodules_of(source, wanted)) {
        // One that the user has not checked out is not needed for the user's build either.
        if (!fs::exists(source / place / ".git")) continue;
        remove_link_above(into, place / ".git");
        check_out(source / place, its, into / place);
    }
}

void borrow_subprojects(path const& source, path const& into) {
    if (fs::is_symlink(into / "subprojects")) return;
    std::error_code absent;
    for (auto const& wrap : fs::directory_iterator{into / "subprojects", absent}) {
        if (wrap.path().extension() != ".wrap") continue;
        std::string const text = read_file(wrap.path());
        path name = wrap.path().stem();
        for (auto line : split_at('\n', text)) {
            std::ranges::replace(line, '=', ' ');
            if (auto const words = words_of(line); words.size() == 2 && words[0] == "directory")
                name = path{words[1]}.filename();
        }
        path const theirs = source / "subprojects" / name, ours = into / "subprojects" / name;
        if (text == system_file(source / "subprojects" / wrap.path().filename()) &&
            fs::is_directory(theirs) && !fs::exists(fs::symlink_status(ours)))
            fs::create_directory_symlink(theirs, ours);
    }
    // And those with no wrap, which the user has put there.
    for (auto const& folder : fs::directory_iterator{source / "subprojects", absent}) {
        path const ours = into / "subprojects" / folder.path().filename();
        if (!fs::exists(folder.path() / "meson.build", absent) ||
            fs::exists(fs::symlink_status(ours)) || fs::exists(ours.string() + ".wrap") ||
            !git(source, {"ls-files", "--", folder.path()}).empty())
            continue;
        fs::create_directories(ours.parent_path());
        fs::create_directory_symlink(folder.path(), ours);
    }
}

} // namespace runsheet::detail::analyzer
