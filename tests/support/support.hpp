#pragma once
// What the tests share: scratch folders, programs run as a user runs them, and strict JSON.
#include <doctest/doctest.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <vector>

namespace test {

using strings = std::vector<std::string>;

/// A new folder, removed with all that it holds.
class scratch {
public:
    scratch();
    scratch(scratch const&) = delete;
    scratch& operator=(scratch const&) = delete;
    ~scratch();
    [[nodiscard]] std::string operator/(std::string const& name) const {
        return path_ + '/' + name;
    }
    [[nodiscard]] std::string const& path() const { return path_; }

private:
    std::string path_;
};

/// Empty for a file that does not exist.
std::string read(std::string const& path);
void write(std::string const& path, std::string_view text);
strings lines_of(std::string_view text);

/// Waits for up to a minute.
bool eventually(std::function<bool()> const& holds);

/// What `action` throws; empty if it does not.
std::string error_of(std::function<void()> const& action);

struct finished {
    int status = -1; ///< 128 plus the signal, if one ended it.
    std::string out;
    std::string err;
};

/// A program that runs until it is waited for or destroyed. `environment` adds NAME=VALUE entries.
class program {
public:
    explicit program(strings const& command, std::string const& folder = ".",
                     strings const& environment = {});
    program(program const&) = delete;
    program& operator=(program const&) = delete;
    ~program();
    [[nodiscard]] pid_t pid() const { return pid_; }
    finished wait();

private:
    scratch streams_;
    pid_t pid_ = 0;
};

finished run(strings const& command, std::string const& folder = ".",
             strings const& environment = {});

/// A value that simdjson's validating parser accepted. Looking up what is not there throws.
struct json {
    std::string text; ///< Minified, but for a string, which is unescaped.
    bool is_string = false;
    strings keys;
    std::vector<json> items; ///< Of an array, or of an object in the order of `keys`.

    static json parse(std::string_view source);
    json const& operator[](std::string_view key) const;
    json const& operator[](std::size_t index) const { return items.at(index); }
    [[nodiscard]] bool has(std::string_view key) const;
    [[nodiscard]] bool is_null() const { return !is_string && text == "null"; }
    [[nodiscard]] double number() const;
};

/// Every line of a file, each of which must be JSON.
std::vector<json> read_rows(std::string const& path);

/// For `CHECK(text == containing("part"))`, which prints both when it fails.
struct containing {
    std::string part;
    explicit containing(std::string wanted) : part{std::move(wanted)} {}
    friend bool operator==(std::string_view text, containing const& wanted) {
        return text.find(wanted.part) != std::string_view::npos;
    }
    friend std::ostream& operator<<(std::ostream& out, containing const& wanted) {
        return out << "text with \"" << wanted.part << '"';
    }
};

} // namespace test
