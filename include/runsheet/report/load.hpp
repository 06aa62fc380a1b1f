#pragma once
// Reads files, folders and standard input, and shows how far it is.
#include <runsheet/format/lists.hpp>
#include <runsheet/format/scaled.hpp>
#include <runsheet/harness/console.hpp>
#include <runsheet/record/file.hpp>
#include <runsheet/record/sha256.hpp>
#include <runsheet/report/source_reader.hpp>
#include <runsheet/report/sources.hpp>
#include <runsheet/report/status_line.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

struct consumer {
    std::function<void(result)> on_result;
    std::function<void(event, source const&)> on_event;
    bool names_events = true; ///< False passes copies on too, which is much less work.
};

/// Equal events in one file are separate events. In two files they are copies.
class event_copies {
public:
    void begin_file() { repeats_.clear(); }

    /// Gives `each` its identity.
    bool is_fresh(event& each) {
        entries sorted = each.values;
        std::ranges::sort(sorted, {}, &entry::name);
        for (auto& one : sorted) {
            if (std::holds_alternative<double>(one.value))
                one.value = whole_cell(number_of(one.value));
        }
        each.identity = short_digest(json_of(each.table) + entries_json(sorted).text());
        if (auto const earlier = repeats_[each.identity]++; earlier != 0)
            each.identity += '/' + std::to_string(earlier);
        return seen_.insert(each.identity).second;
    }

private:
    std::map<std::string, std::size_t> repeats_;
    std::set<std::string> seen_;
};

/// What comes twice is passed on once. Throws unless each path gives something.
inline void load(std::vector<std::string> const& paths, consumer const& into) {
    auto const sources = sources_of(paths);
    auto const total = static_cast<double>(size_of(sources));
    double done = 0;
    status_line progress;
    auto const warn = [&](std::string const& text) {
        progress.clear();
        remark(text);
    };
    std::map<std::string, double> seen;
    event_copies events;
    std::set<std::string> fruitful;
    std::vector<std::string> left_out;
    for (auto const& each : sources) {
        receiver const out{[&](result made) {
                               double const sum = made.checksum();
                               auto const [first, fresh] = seen.emplace(made.identity(), sum);
                               if (fresh) return into.on_result(std::move(made));
                               if (std::abs(first->second - sum) > 1e-9 * std::abs(sum)) {
                                   warn(each.path + " has other numbers for " + made.id +
                                        " of run " + made.run +
                                        " than were read before; the first stand");
                               }
                           },
                           [&](event made) {
                               if (!into.names_events || events.is_fresh(made))
                                   into.on_event(std::move(made), each);
                           },
                           warn};
        events.begin_file();
        bool const piped = each.path == "-";
        source_reader reader{piped ? "standard input" : each.path, out};
        auto const feed = [&](std::string_view block) {
            reader.feed(block);
            done += static_cast<double>(block.size());
            if (!progress.due()) return;
            progress.show("read " + scaled(done, "bytes") +
                          (total >= done ? " of " + scaled(total, "bytes") : ""));
        };
        try {
            piped ? read_blocks(STDIN_FILENO, "standard input", feed)
                  : read_blocks(each.path, feed);
            reader.finish();
            fruitful.insert(each.folder);
        } catch (refused_input const&) {
            if (each.folder.empty() || reader.recognised()) throw;
            std::error_code unknown;
            if (!each.path.ends_with(".html") &&
                std::filesystem::file_size(each.path, unknown) != 0)
                left_out.push_back(each.path);
        }
    }
    if (!left_out.empty()) warn("left out, as of no known format: " + first_few(left_out));
    for (auto const& each : sources) {
        if (fruitful.contains(each.folder)) continue;
        throw std::invalid_argument{"the folder " + each.folder + " has no file of a known format"};
    }
}

} // namespace runsheet::detail::report
