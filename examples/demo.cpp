// Three ways to count the words of a text. demo_gpu.cu adds GPU work where nvcc is installed.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <unordered_map>
#include <vector>

namespace {

struct WordCount {
    runsheet::gauge<std::size_t> distinct;
    std::chrono::nanoseconds split_time;
    std::chrono::nanoseconds count_time;
};
BOOST_DESCRIBE_STRUCT(WordCount, (), (distinct, split_time, count_time))

BOOST_DEFINE_ENUM_CLASS(Way, tree, hash, sort)

using word_list = std::vector<std::string_view>;

/// As in real text, a few words are common and most are rare.
std::string make_text(std::size_t words) {
    std::mt19937 random{1};
    std::uniform_real_distribution<double> log_rank{0, std::log(50'000.0)};
    std::string text;
    for (std::size_t i = 0; i < words; ++i) {
        text += 'w' + std::to_string(std::lround(std::exp(log_rank(random)))) + ' ';
    }
    return text;
}

word_list split(std::string_view text, WordCount& m) {
    runsheet::scoped_timer const timer{m.split_time};
    word_list words;
    for (auto end = text.find(' '); end != std::string_view::npos; end = text.find(' ')) {
        words.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    return words;
}

template <class Map>
std::size_t count_in(word_list const& words) {
    Map counts;
    for (auto const word : words) ++counts[word];
    return counts.size();
}

std::size_t count_distinct(Way way, word_list& words) {
    if (way == Way::tree) return count_in<std::map<std::string_view, int>>(words);
    if (way == Way::hash) return count_in<std::unordered_map<std::string_view, int>>(words);
    std::ranges::sort(words);
    return static_cast<std::size_t>(std::unique(words.begin(), words.end()) - words.begin());
}

} // namespace

int main(int argc, char** argv) {
    runsheet::suite suite{"demo"};
    auto count = suite.add("count", [](runsheet::state& state) {
        auto const text = make_text(state.axis<std::size_t>("words"));
        auto const way = state.axis<Way>("by");
        state.bytes_per_iteration(text.size());
        state.measure([&](WordCount& m) {
            auto words = split(text, m);
            runsheet::scoped_timer const timer{m.count_time};
            m.distinct = count_distinct(way, words);
        });
    });
    count.axis("words", {1'000, 100'000}).axis("by", {Way::tree, Way::hash, Way::sort});
    return runsheet::main(suite, argc, argv);
}
