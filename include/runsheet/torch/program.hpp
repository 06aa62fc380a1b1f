#pragma once
// The command line of runsheet-torch.
#include <runsheet/torch/grid.hpp>
#include <runsheet/torch/script.hpp>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

inline constexpr std::string_view torch_usage =
    "Usage: runsheet-torch MODELS.py [FLAGS]\n"
    "       runsheet-torch [--output-dirname FOLDER] [--label NAME=VALUE] [--log-fusions]\n"
    "                      --script SCRIPT.py [ARGUMENTS]\n";

inline int run_script_command(std::vector<std::string> words, py::list const& as_given) {
    options flags;
    log_fusions verbose = log_fusions::no;
    for (std::size_t at = 0;; ++at) {
        std::string const name = words.at(at).substr(0, words[at].find('='));
        auto const value = [&] {
            if (name.size() < words[at].size()) return words[at].substr(name.size() + 1);
            ++at;
            if (at == words.size() || words[at].starts_with("--"))
                throw std::invalid_argument{name + " needs a value"};
            return words[at];
        };
        if (words[at] == "--log-fusions") {
            verbose = log_fusions::yes;
        } else if (name == "--output-dirname") {
            flags.output_dirname = value();
            if (flags.output_dirname.empty())
                throw std::invalid_argument{name + " cannot be empty"};
        } else if (name == "--label") {
            flags.add_label(value());
        } else if (name == "--script") {
            std::string const path = value();
            run_script(path,
                       as_given[py::slice(static_cast<py::ssize_t>(at) + 1, PY_SSIZE_T_MAX, 1)],
                       flags, verbose);
            return 0;
        } else {
            throw std::invalid_argument{name + " cannot come before --script\n" +
                                        std::string{torch_usage}};
        }
    }
}

/// `arguments` are those after the program's name. Returns the exit status, or lets a script's own
/// exception pass.
inline int torch_main(py::list const& arguments, main_function harness_main) {
    std::vector<std::string> words;
    for (auto const each : arguments)
        words.emplace_back(py::bytes{py::module_::import("os").attr("fsencode")(each)});
    try {
        if (std::ranges::any_of(words, [](std::string const& word) {
                return word == "--script" || word.starts_with("--script=");
            })) {
            return run_script_command(words, arguments);
        }
        if (!words.empty() && (words[0] == "--help" || words[0] == "-h")) {
            print(stdout, std::string{torch_usage} + '\n');
            return run_grid("MODELS.py", words, harness_main);
        }
        if (words.empty() || words[0].starts_with('-')) {
            throw std::invalid_argument{"the models file comes first\n" + std::string{torch_usage}};
        }
        return run_grid(words[0], {words.begin() + 1, words.end()}, harness_main);
    } catch (py::error_already_set const&) {
        throw;
    } catch (std::exception const& error) {
        remark(error.what());
        return 2;
    }
}

} // namespace runsheet::detail
#pragma GCC visibility pop
