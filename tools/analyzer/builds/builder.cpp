#include "builds/builder.hpp"
#include "builds/own_paths.hpp"

#include "builds/checkout.hpp"

#include <runsheet/format/sha256.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <iterator>
#include <system_error>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// What a build takes from the machine and does not check again.
std::string toolchain() {
    std::string all;
    for (char const* const name : {"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "CUDAFLAGS",
                                   "LDFLAGS", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH"})
        all += environment(name) + '\n';
    for (char const* const name : {"cc", "c++", "clang++", "nvcc"}) {
        auto const file = identity_of(find_program(name)).value_or(file_identity{});
        append(all, {file.first, " ", file.second, "\n"});
    }
    return all;
}

std::string last_lines(std::string text, std::size_t count) {
    std::size_t start = text.size();
    while (count-- != 0 && start != 0 && start != std::string::npos)
        start = text.rfind('\n', start - 1);
    return start == std::string::npos ? text : text.substr(start);
}

/// Runs one step of a build, and adds what it prints to the file `log`.
void run_step(child_command command, std::string const& what, path const& log) {
    unique_fd const file = create_file(log, O_WRONLY | O_APPEND);
    status_line status;
    auto const began = std::chrono::steady_clock::now();
    command.output = output_use::shown;
    command.on_output = [&](std::string_view output) {
        write_all(file.get(), output, log.string());
        auto const spent =
            std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - began);
        if (status.due())
            status.show(concat({"runsheet: building ", what, ", ", spent.count(), " s"}));
    };
    child_result child = run_to_end(std::move(command));
    if (child.ended_well()) return;
    child.output_tail = last_lines(read_file(log), 100);
    throw build_failure{concat({"the build of ", what, ", whose whole output is in ", log.string(),
                                ", ", describe_end(child)})};
}

} // namespace

builder::builder(repository const& source, build_options options, revision const& oldest,
                 revision const& newest)
    : source_{&source}, options_{std::move(options)},
      system_{source, options_.build, oldest, newest} {
    if (words_of(options_.run).empty()) throw std::invalid_argument{"--run cannot be empty"};
    for (auto const* const command : {&options_.build, &options_.run})
        refuse_own_paths(*command, source.top);
    refuse_editable_install(options_.run, source.top);
}

/// A build goes on from another revision's only if its system is known, and no file has changed
/// that describes it.
void builder::fill(build_slot const& slot, revision const& wanted, build_label label) const {
    path const top = slot.folder() / "tree";
    build_label const held = slot.label();
    bool const is_related = held.recipe == label.recipe;
    if (is_related && held.stamp == label.stamp) return slot.relabel(held);
    slot.relabel({});
    bool follows = is_related && system_.is_known();
    if (follows) {
        check_out(source_->top, wanted, top, system_.folder());
        follows = build_system::descriptions_in(top) == held.descriptions;
    }
    if (!follows) {
        std::filesystem::remove_all(slot.folder());
        check_out(source_->top, wanted, top, system_.folder());
    }
    if (follows) system_.look_again_in(top);
    label.descriptions = build_system::descriptions_in(top);
    borrow_subprojects(source_->top / source_->prefix, top / source_->prefix);
    slot.relabel(label);
}

void builder::run_steps(build_slot const& slot, revision const& wanted) const {
    path const top = slot.folder() / "tree", here = top / source_->prefix,
               log = slot.folder() / "log";
    if (!std::filesystem::is_directory(here))
        throw build_failure{concat({wanted.name(), " has no folder ", source_->prefix.string(),
                                    "; start from one that git tracks"})};
    create_file(log, O_WRONLY | O_TRUNC);
    auto const began = std::filesystem::last_write_time(log);
    for (auto const& step :
         {system_.set_up_in(top), std::vector<std::string>{"sh", "-c", options_.build}}) {
        if (step.empty()) continue;
        auto words = moved_variables(source_->top, top);
        std::ranges::move(system_.variables_in(slot.folder()), std::back_inserter(words));
        words.insert(words.end(), step.begin(), step.end());
        run_step(command_in(here, words), wanted.name(), log);
    }
    refuse_shared_output(options_.run, slot.folder(), began);
}

built_revision builder::build(revision const& wanted) {
    build_label const label{
        short_digest(json_of(std::array<std::string, 5>{
            source_->top, source_->prefix, options_.build, system_.settings(), toolchain()})),
        stamp_of(source_->top, wanted)};
    build_slot slot = build_slot::take(label, system_.is_known());
    path const top = slot.folder() / "tree", here = top / source_->prefix;
    try {
        build_label const held = slot.label();
        bool const is_built = held.recipe == label.recipe && held.stamp == label.stamp &&
                              built_.contains({slot.folder(), label.stamp});
        fill(slot, wanted, label);
        if (!is_built) run_steps(slot, wanted);
        if (system_.is_debug_in(top) && built_.empty())
            remark("warning: " + system_.folder().string() +
                   " is a debug build, so its times say little");
        built_.emplace(slot.folder(), label.stamp);
    } catch (interrupted const&) {
        // A compiler that was killed can leave half a file, which only a known system notices.
        if (!system_.is_known()) slot.relabel({});
        throw;
    }
    try {
        // A shell finds the program by the copy's own PATH.
        auto variables = moved_variables(source_->top, top);
        bool const by_shell =
            needs_shell(options_.run) || std::ranges::any_of(variables, [](auto const& entry) {
                return entry.starts_with("PATH=");
            });
        program_line program = program_line::of_command(options_.run, here, by_shell);
        program.environment = std::move(variables);
        program.shown += " of " + wanted.name();
        return {std::move(slot), std::move(program)};
    } catch (std::system_error const& error) {
        throw build_failure{concat({"in the build of ", wanted.name(), ", ", error.what(),
                                    options_.build.empty() ? "; give --build" : ""})};
    }
}

} // namespace runsheet::detail::analyzer
