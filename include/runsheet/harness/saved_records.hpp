#pragma once
// What a resumed run needs besides its results, kept on disk. Only the program that wrote it can
// read it, which the fingerprint in the file's name sees to.
#include <runsheet/format/sha256.hpp>
#include <runsheet/format/take_until.hpp>
#include <runsheet/format/wire.hpp>
#include <runsheet/harness/fingerprint.hpp>
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/results/append.hpp>

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace runsheet::detail {

/// Empty if there is no such folder.
inline std::vector<std::string> names_in(std::string const& folder) {
    std::vector<std::string> names;
    std::error_code absent;
    for (auto const& file : std::filesystem::directory_iterator{folder, absent})
        names.push_back(file.path().filename());
    return names;
}

/// Hidden files beside the results, one for each run. A line is a checksum and a record, in hex.
template <class Record>
class saved_records {
public:
    saved_records(std::string const& name, output_options const& flags, fingerprint const& of)
        : folder_{absolute_path(flags.output_dirname)},
          of_command_{'.' + name + '-' + short_digest(of.command() + flags.output_basename) + '-'},
          prefix_{of_command_ + of.text() + '-'} {}

    void add(std::string const& run, Record const& record, durability wanted) const {
        std::string bytes;
        encode(bytes, record);
        append_lines(path_of(run), short_digest(bytes) + to_hex(bytes) + '\n', wanted);
    }

    /// In the order added. Damage costs its own line.
    [[nodiscard]] std::vector<Record> read(std::string const& run) const {
        std::vector<Record> records;
        read_into(records, path_of(run));
        return records;
    }

    /// Of every run that has this fingerprint.
    [[nodiscard]] std::vector<Record> read_all() const {
        std::vector<Record> records;
        for (auto const& name : names_in(folder_)) {
            if (name.starts_with(prefix_)) read_into(records, folder_ + '/' + name);
        }
        return records;
    }

    void remove(std::string const& run) const { unlink(path_of(run).c_str()); }

    /// Those that this command left before its program or an input file changed.
    void remove_outdated() const {
        for (auto const& name : names_in(folder_)) {
            if (name.starts_with(of_command_) && !name.starts_with(prefix_))
                unlink((folder_ + '/' + name).c_str());
        }
    }

private:
    [[nodiscard]] std::string path_of(std::string const& run) const {
        return folder_ + '/' + prefix_ + short_digest(run);
    }

    static void read_into(std::vector<Record>& records, std::string const& path) {
        // A run that is alive may remove its file at any moment.
        unique_fd const opened{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
        std::string text;
        if (opened) read_blocks(opened.get(), path, [&](auto part) { text += part; });
        for (std::string_view rest = text; !rest.empty();)
            read_line(take_until(rest, "\n"), records);
    }

    static void read_line(std::string_view line, std::vector<Record>& into) {
        std::string bytes;
        for (std::size_t at = short_digest("").size(); at + 2 <= line.size(); at += 2) {
            unsigned char byte = 0;
            std::from_chars(line.data() + at, line.data() + at + 2, byte, 16);
            bytes += static_cast<char>(byte);
        }
        std::string_view rest = bytes;
        if (Record record; line.starts_with(short_digest(bytes)) && decode(rest, record))
            into.push_back(std::move(record));
    }

    std::string folder_;
    std::string of_command_;
    std::string prefix_;
};

} // namespace runsheet::detail
