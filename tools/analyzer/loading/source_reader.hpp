#pragma once
// Reads one file or stream, whatever its format, and says what it had to skip.
#include "importers/importers.hpp"
#include "importers/profiler/trace_reader.hpp"
#include "importers/pytorch/records.hpp"
#include "importers/pytorch/table.hpp"
#include "importers/torch_trace.hpp"
#include "importers/unread_formats.hpp"
#include "input/documents.hpp"
#include "input/lines.hpp"
#include "input/text_decoder.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Turns one source into results and events. Takes its bytes in pieces of any size.
class source_reader {
public:
    source_reader(std::string name, receiver const& out) : name_{std::move(name)}, out_{&out} {}
    source_reader(source_reader const&) = delete;
    source_reader& operator=(source_reader const&) = delete;

    /// Both throw `refused_input`, with the file and the line.
    void feed(std::string_view bytes) {
        located([&] { decoder_.feed(bytes); });
    }
    void finish() {
        located([&] {
            decoder_.finish();
            if (chrome_) end_chrome_trace();
            lines_.finish();
            end_payload();
            documents_.finish();
            record_line_ = lines_.number();
            pytorch::deliver_file(std::move(table_rows_), name_, inner_);
            pytorch::deliver_file(records_.take(), name_, inner_);
        });
        if (!recognised_) throw refused_input{why_unknown()};
        for (auto const& skipped : skips_) {
            out_->warn(place(skipped.first) +
                       (skipped.last == skipped.first ? "" : '-' + std::to_string(skipped.last)) +
                       ": skipped: " + skipped.why);
        }
        if (unlisted_ != 0)
            out_->warn(name_ + ": skipped " + std::to_string(unlisted_) + " more lines");
    }

    /// Whether anything so far was of a format that we know.
    [[nodiscard]] bool recognised() const { return recognised_; }

    /// Whether it was refused for being a timeline of our own.
    [[nodiscard]] bool is_timeline() const { return chrome_ && chrome_->is_own_timeline(); }

private:
    using stage = profiler::trace_reader::stage;

    struct skip {
        std::size_t first;
        std::size_t last;
        std::string why;
    };

    [[nodiscard]] std::string place(std::size_t line) const {
        return name_ + ':' + std::to_string(line);
    }

    [[nodiscard]] std::size_t line_in_progress() const {
        return lines_.number() + (chrome_ ? chrome_->progress().lines() : 0);
    }

    template <std::invocable Action>
    void located(Action action) {
        try {
            action();
        } catch (refused_input const& error) {
            throw refused_input{place(record_line_ != 0 ? record_line_ : line_in_progress()) +
                                ": " + error.what()};
        }
    }

    [[nodiscard]] std::string why_unknown() const {
        if (skips_.empty()) return name_ + " is empty";
        if (!unread_format_.empty()) return concat({name_, " ", unread_format_});
        return name_ + " holds nothing of a known format: " +
               joined(importers | ranges::views::transform(&importer::format)) +
               ", PyTorch's benchmark records or CSV, a trace of torch.profiler or TORCH_TRACE "
               "(line " +
               std::to_string(skips_.front().first) + ": " + skips_.front().why + ')';
    }

    void skipped(std::size_t line, std::string const& why) {
        if (!skips_.empty() && skips_.back().why == why && line - skips_.back().last <= 1) {
            skips_.back().last = line;
        } else if (skips_.size() < 100) {
            skips_.push_back({line, line, why});
        } else {
            ++unlisted_;
        }
    }

    /// Text is read line by line, but for the Chrome traces that a source begins with.
    void read_text(std::string_view text) {
        while (chrome_ && !text.empty()) {
            try {
                text = chrome_->feed(text);
            } catch (bad_record const& error) {
                return give_up(error.what());
            }
            if (is_timeline())
                throw refused_input{
                    "it is a timeline of runsheet's; the figures of its run are in results.jsonl"};
            stage const now = chrome_->progress().now();
            if (now == stage::absent || now == stage::ended) end_chrome_trace();
        }
        if (!has_given_up_) lines_.feed(text);
    }

    void end_chrome_trace() {
        auto const& progress = chrome_->progress();
        if (progress.now() == stage::searching || progress.now() == stage::absent) {
            std::string const taken = progress.rest();
            chrome_.reset();
            return lines_.feed(taken);
        }
        if (progress.now() != stage::ended)
            return give_up("the whole trace, since its file is cut short");
        import(lines_.number(), [&] {
            bool const earlier = std::exchange(recognised_, true);
            bool const known = chrome_->import(name_, inner_);
            recognised_ = earlier;
            return known;
        });
        lines_.pass_over(progress.lines());
        chrome_.emplace();
    }

    void give_up(std::string const& why) {
        skipped(line_in_progress(), why);
        chrome_.reset();
        recognised_ = has_given_up_ = true;
    }

    void read_line(std::string_view line) {
        if (in_trace_ && line.starts_with('\t')) return trace_.add_payload(line.substr(1));
        end_payload();
        auto const traced = trace_line::split(line);
        if (!traced) {
            if (read_table_line(line)) return;
            if (!recognised_ && unread_format_.empty()) unread_format_ = unread_format_of(line);
            in_trace_ = in_trace_ && !line.starts_with('{');
            return documents_.add(line, lines_.number());
        }
        in_trace_ = true;
        documents_.finish();
        auto const record = trace_parser_.parse(traced->json);
        if (!record)
            return skipped(lines_.number(),
                           why_not_json(line, "it is cut short, or not valid JSON"));
        import(lines_.number(), [&] { return trace_.add(*traced, *record, inner_); });
    }

    /// False for a line that is no part of a CSV.
    bool read_table_line(std::string_view line) {
        if (line.starts_with('{')) return false;
        if (table_.read_header(line)) {
            documents_.finish();
            recognised_ = true;
            return true;
        }
        if (!table_.has_header()) return false;
        import(lines_.number(), [&] {
            if (auto row = table_.read_row(line)) table_rows_.push_back(*std::move(row));
            return true;
        });
        return true;
    }

    void end_payload() {
        if (trace_.has_payload())
            import(lines_.number() - 1, [&] { return trace_.end_payload(inner_), true; });
    }

    void read_object(json_node const& object, std::size_t line) {
        import(line, [&] {
            // A refusal here is of a version or size, so the format is known.
            bool const earlier = std::exchange(recognised_, true);
            bool const known =
                std::ranges::any_of(
                    importers, [&](importer const& tried) { return tried.read(object, inner_); }) ||
                records_.add(object);
            recognised_ = earlier;
            return known;
        });
    }

    template <std::predicate Importer>
    void import(std::size_t line, Importer read) {
        record_line_ = line;
        try {
            bool const known = read();
            recognised_ = recognised_ || known;
            if (!known) skipped(line, "it is JSON of no known format");
        } catch (bad_record const& error) {
            skipped(line, error.what());
        }
        record_line_ = 0;
    }

    std::string name_;
    receiver const* out_;
    receiver inner_{
        [this](result imported) {
            choose_gpu_time(imported);
            derive_keys(imported);
            out_->on_result(std::move(imported));
        },
        [this](event row) { out_->on_event(std::move(row)); },
        [this](std::string const& text) { out_->warn(place(record_line_) + ": " + text); }};
    text_decoder decoder_{[this](std::string_view text) { read_text(text); }};
    std::optional<profiler::trace_reader> chrome_{std::in_place};
    bool has_given_up_ = false; ///< The rest is a part of a damaged trace.
    line_splitter lines_{
        [this](std::string_view line) { read_line(line); },
        [this] { skipped(lines_.number(), "the line is past the limit of 64 MiB"); }};
    document_finder documents_{
        [this](json_node object, std::size_t line) { read_object(object, line); },
        [this](std::size_t line, std::string const& why) { skipped(line, why); }};
    json_parser trace_parser_;
    trace_importer trace_;
    bool in_trace_ = false;
    pytorch::table_importer table_{name_};
    std::vector<pytorch::model_run> table_rows_;
    pytorch::record_importer records_{name_};
    std::string_view unread_format_;
    bool recognised_ = false;
    std::size_t record_line_ = 0;
    std::vector<skip> skips_;
    std::size_t unlisted_ = 0;
};

} // namespace runsheet::detail::analyzer
