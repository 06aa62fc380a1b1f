#include "support.hpp"

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <simdjson.h>
#include <sstream>
#include <stdexcept>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace test {

scratch::scratch() : path_{std::filesystem::temp_directory_path() / "runsheet-test-XXXXXX"} {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error{"cannot create " + path_};
}

scratch::~scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string read(std::string const& path) {
    std::ostringstream text;
    text << std::ifstream{path, std::ios::binary}.rdbuf();
    return text.str();
}

void write(std::string const& path, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path{path}.parent_path());
    std::ofstream{path, std::ios::binary} << text;
}

strings lines_of(std::string_view text) {
    strings lines;
    std::istringstream in{std::string{text}};
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

bool eventually(std::function<bool()> const& holds) {
    auto const limit = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (!holds()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    return true;
}

std::string error_of(std::function<void()> const& action) {
    try {
        action();
    } catch (std::exception const& error) {
        return error.what();
    }
    return {};
}

program::program(strings const& command, std::string const& folder, strings const& environment) {
    strings words{"env", "--default-signal", "--chdir=" + folder};
    words.insert(words.end(), environment.begin(), environment.end());
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::string const out = streams_ / "out";
    std::string const err = streams_ / "err";
    pid_ = fork();
    if (pid_ < 0) throw std::runtime_error{"cannot fork"};
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open(out.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
    dup2(open(err.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
    execvp(arguments[0], arguments.data());
    _exit(127);
}

program::~program() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

finished program::wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read(streams_ / "out"), read(streams_ / "err")};
}

finished run(strings const& command, std::string const& folder, strings const& environment) {
    return program{command, folder, environment}.wait();
}

namespace {

json convert(simdjson::dom::element element) {
    json value;
    value.is_string = element.is_string();
    value.text =
        value.is_string ? std::string{element.get_string().value()} : simdjson::minify(element);
    if (element.is_array()) {
        for (auto const item : simdjson::dom::array(element)) value.items.push_back(convert(item));
    } else if (element.is_object()) {
        for (auto const [key, item] : simdjson::dom::object(element)) {
            if (value.has(key)) throw std::runtime_error{"repeated key " + std::string{key}};
            value.keys.emplace_back(key);
            value.items.push_back(convert(item));
        }
    }
    return value;
}

} // namespace

json json::parse(std::string_view source) {
    simdjson::dom::parser parser;
    auto parsed = parser.parse(source.data(), source.size());
    if (parsed.error() != simdjson::SUCCESS)
        throw std::runtime_error{"not JSON: " + std::string{source}};
    return convert(parsed.value());
}

bool json::has(std::string_view key) const { return std::ranges::find(keys, key) != keys.end(); }

json const& json::operator[](std::string_view key) const {
    if (!has(key)) throw std::runtime_error{"no key " + std::string{key} + " in " + text};
    return items[static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin())];
}

double json::number() const {
    double value = 0;
    if (is_string ||
        std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
        throw std::runtime_error{"not a number: " + text};
    }
    return value;
}

std::vector<json> read_rows(std::string const& path) {
    std::vector<json> rows;
    for (auto const& line : lines_of(read(path))) rows.push_back(json::parse(line));
    return rows;
}

} // namespace test
