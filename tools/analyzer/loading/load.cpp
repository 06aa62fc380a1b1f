#include "loading/load.hpp"

#include "loading/cut_off_rounds.hpp"
#include "loading/event_copies.hpp"
#include "loading/read_unpacked.hpp"
#include "loading/source_reader.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/scaled.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// It reads the same open file, since a live log may have a new one at that path by then. Empty for
/// what can be read only once, such as a pipe.
event_copies::rereader rereader_of(std::shared_ptr<unique_fd> const& file,
                                   std::string const& path) {
    if (!*file || lseek(file->get(), 0, SEEK_CUR) != 0) return {};
    return [file, path](event_copies::visitor const& visit) {
        receiver const out{[](result const&) {}, visit, [](std::string const&) {}};
        source_reader reader{path, out};
        lseek(file->get(), 0, SEEK_SET);
        read_unpacked(file->get(), path,
                      [&](std::string_view block, double) { reader.feed(block); });
        reader.finish();
    };
}

/// Equal for `t.jsonl` and `t.old.jsonl`, between which a log with a file limit splits a table.
std::string table_path(std::string path) {
    constexpr std::string_view older = older_events_suffix;
    if (path.ends_with(older)) path.replace(path.size() - older.size(), older.size(), ".jsonl");
    return path;
}

/// `benchmarks/dynamo` writes each result to `NAME.csv` and to `NAME.json`, with other digits. Read
/// from both, one process would be two draws that agree.
class twin_files {
public:
    /// False if the other file has given its results already.
    bool admit(result const& imported, std::filesystem::path path) {
        if (imported.from != tool::pytorch) return true;
        if (path.extension() == ".gz") path.replace_extension();
        std::string const form = path.extension();
        if (form != ".csv" && form != ".json") return true;
        return forms_.emplace(path.replace_extension().lexically_normal(), form).first->second ==
               form;
    }

private:
    std::map<std::string, std::string> forms_;
};

} // namespace

std::vector<std::string> load(std::vector<std::string> const& paths, consumer const& into) {
    auto sources = sources_of(paths);
    std::ranges::stable_partition(sources, cut_off_rounds::are_listed_in, &source::path);
    cut_off_rounds cut_off;
    auto const total = static_cast<double>(size_of(sources));
    double done = 0;
    status_line progress;
    std::vector<std::string> warnings;
    auto const warn = [&](std::string const& text) {
        warnings.push_back(text);
        progress.clear();
        remark(text);
    };
    std::map<std::string, double> seen;
    twin_files twins;
    event_copies events;
    // A copy is in another file than the original.
    bool const checks_events = into.names_events || (into.drops_copies && sources.size() > 1);
    std::set<std::string> folders_read;
    std::vector<std::string> left_out;
    std::pair<std::string, std::optional<file_identity>> first_part;
    for (auto const& source : sources) {
        receiver const out{
            [&](result imported) {
                if (!twins.admit(imported, source.path)) return;
                double const sum = checksum_of(imported);
                auto const [first, fresh] = seen.emplace(result_identity(imported), sum);
                if (fresh) return into.on_result(std::move(imported));
                if (std::abs(first->second - sum) > 1e-9 * std::abs(sum)) {
                    warn(source.path + " has other numbers for " + imported.id + " of run " +
                         imported.run + " than were read before; the first stand");
                }
            },
            [&](event row) {
                if ((!checks_events || events.is_fresh(row)) && cut_off.counts(row))
                    into.on_event(std::move(row), source);
            },
            warn};
        bool const piped = source.path == "-";
        auto const file =
            std::make_shared<unique_fd>(piped ? unique_fd{} : open_to_read(source.path));
        std::pair const opened{table_path(source.path), identity_of(file->get())};
        // If the log began a new file meanwhile, this is the same one again under the other name.
        bool const continues =
            opened.first == first_part.first && opened.second != first_part.second;
        first_part = continues ? decltype(first_part){} : opened;
        events.begin_file(into.names_events ? nullptr : rereader_of(file, source.path), continues);
        std::string const name = piped ? "standard input" : source.path;
        source_reader reader{name, out};
        auto const feed = [&, before = done](std::string_view block, double offset) {
            reader.feed(block);
            done = offset > 0 ? before + offset : done + static_cast<double>(block.size());
            if (!progress.due()) return;
            progress.show("runsheet: read " + scaled(done, "bytes") +
                          (total >= done ? " of " + scaled(total, "bytes") : ""));
        };
        try {
            if (!read_unpacked(piped ? STDIN_FILENO : file->get(), name, feed))
                warn(name + ": its gzip data is cut short");
            reader.finish();
            folders_read.insert(source.folder);
        } catch (refused_input const&) {
            if (source.folder.empty() || reader.recognised()) throw;
            // A log may have no lines yet, but an empty document is a lost result.
            std::error_code unknown;
            bool const is_empty_log = !source.path.ends_with(".json") &&
                                      std::filesystem::file_size(source.path, unknown) == 0;
            if (!source.path.ends_with(".html") && !reader.is_timeline() && !is_empty_log)
                left_out.push_back(source.path);
        }
    }
    if (!left_out.empty()) warn("left out, as of no known format: " + first_few(left_out));
    for (auto const& given : sources) {
        if (folders_read.contains(given.folder)) continue;
        throw std::invalid_argument{"the folder " + given.folder +
                                    " has no file of a known format"};
    }
    return warnings;
}

} // namespace runsheet::detail::analyzer
