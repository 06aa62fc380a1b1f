#include "pairs/contender.hpp"

#include "loading/result_store.hpp"

#include <runsheet/posix/append_lines.hpp>
#include <runsheet/results/write_line.hpp>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <string_view>

namespace runsheet::detail::analyzer {

std::vector<result> results_in(std::string const& folder) try {
    input from;
    for (char const* const name : {json_file, lines_file, "/kernels.jsonl", "/operators.jsonl",
                                   "/stacks.jsonl", "/functions.jsonl"}) {
        if (std::filesystem::exists(folder + name)) from.paths.push_back(folder + name);
    }
    if (from.paths.empty()) return {};
    result_store const found{from};
    std::vector<result> results;
    for (auto const* const outline : found.outlines()) results.push_back(found.whole(outline));
    return results;
} catch (std::invalid_argument const&) {
    return {};
}

void replace_results(std::string const& folder, result const& measured) {
    for (char const* const name : {json_file, lines_file}) std::filesystem::remove(folder + name);
    append_lines(folder + lines_file, to_line(measured), durability::cached);
}

std::string contender::next_folder() {
    std::string const folder = given_.folder + '/' + std::to_string(++runs_);
    std::filesystem::create_directories(folder);
    return folder;
}

result contender::result_of(child_result const& child, result const& which,
                            std::string const& folder) const {
    auto all = child.how == ending::exited ? results_in(folder) : std::vector<result>{};
    auto const own = std::ranges::find(all, which.id, &result::id);
    if (own != all.end() && (own->how != status::ok || child.ended_well())) return std::move(*own);
    std::string_view last_line = child.output_tail;
    last_line = last_line.substr(0, last_line.find_last_not_of('\n') + 1);
    last_line.remove_prefix(last_line.rfind('\n') + 1);
    result failed{.from = which.from, .id = which.id, .suite = which.suite};
    failed.end_as(child.how == ending::timed_out   ? status::timeout
                  : child.how == ending::signalled ? status::crashed
                                                   : status::error,
                  concat({child.ended_well() ? "it gave no result, and " : "it ",
                          ending_text(child), last_line.empty() ? "" : ": ", last_line}));
    return failed;
}

word_list contender::around_arguments(word_list before, word_list const& after) const {
    before.insert(before.end(), given_.arguments.begin(), given_.arguments.end());
    before.insert(before.end(), after.begin(), after.end());
    return before;
}

bool contender::is_given(std::string const& flag) const {
    return std::ranges::any_of(given_.arguments, [&](std::string const& text) {
        return text == flag || text.starts_with(flag + '=');
    });
}

void contender::refuse(std::initializer_list<char const*> flags) const {
    for (std::string const flag : flags) {
        if (is_given(flag))
            throw std::invalid_argument{"ab cannot pass " + flag + " on to the programs"};
    }
}

std::vector<result> contender::surveyed_by(child_command command, std::string const& folder,
                                           std::string const& advice) const {
    child_result const child = run_to_end(std::move(command));
    // Status 1 is that of a run in which an experiment failed.
    bool const ran = child.how == ending::exited && WEXITSTATUS(child.status) < 2;
    if (auto all = ran ? results_in(folder) : std::vector<result>{}; !all.empty()) return all;
    throw unusable_program{given_.line.shown + " left no whole run" +
                           (child.ended_well() ? advice : "") + ". It " + describe_end(child)};
}

} // namespace runsheet::detail::analyzer
