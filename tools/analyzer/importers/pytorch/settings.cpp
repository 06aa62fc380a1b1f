#include "importers/pytorch/settings.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace runsheet::detail::analyzer::pytorch {
namespace {

struct found_word {
    std::string text{};
    std::size_t begin = std::string::npos; ///< Of the `_` before it.
};

/// The leftmost of `words` that has a `_` on either side in `name`, and of those the first.
found_word word_in(std::string const& name, std::initializer_list<std::string_view> words) {
    found_word found;
    for (auto const word : words) {
        if (auto const at = name.find(concat({"_", word, "_"})); at < found.begin)
            found = {std::string{word}, at};
    }
    return found;
}

} // namespace

settings settings_in(std::string const& path) {
    std::string name = '_' + path.substr(path.find_last_of("/\\") + 1) + '_';
    std::ranges::replace_if(name, [](char c) { return c == '.' || c == '-' || c == ' '; }, '_');
    auto const suite = word_in(name, {"torchbench", "huggingface", "timm_models"});
    auto const backend = word_in(name, {"aot_inductor", "aot_eager", "inductor", "eager",
                                        "cudagraphs", "openxla", "torchao", "tvm"});
    settings found{.suite = suite.text,
                   .backend = backend.text,
                   .mode = word_in(name, {"inference", "training"}).text,
                   .dtype = word_in(name, {"amp_bf16", "amp_fp16", "amp", "bfloat16", "float16",
                                           "float32", "quant"})
                                .text};
    std::string const middle = concat({"_", found.suite, "_", found.dtype, "_", found.mode, "_"});
    auto const begin = name.find(middle), end = word_in(name, {"performance", "accuracy"}).begin;
    if (begin == 0 || begin != suite.begin || end == std::string::npos ||
        end < begin + middle.size())
        return found;
    std::size_t const start = (backend.begin < begin ? backend.begin : 0) + 1;
    found.backend = name.substr(start, begin - start);
    auto device = std::string_view{name}.substr(0, end).substr(begin + middle.size());
    found.device = take_until(device, "_");
    found.hardware = device;
    found.is_of_dashboard = true;
    return found;
}

std::string dashboard_name(settings const& of, bool is_accuracy) {
    return concat({of.backend, "_", of.suite, "_", of.dtype, "_", of.mode, "_", of.device,
                   is_accuracy ? "_accuracy.csv" : "_performance.csv"});
}

} // namespace runsheet::detail::analyzer::pytorch
