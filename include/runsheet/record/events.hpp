#pragma once
#include <runsheet/format/json.hpp>
#include <runsheet/format/json_value.hpp>
#include <runsheet/record/artifact_store.hpp>
#include <runsheet/record/compiled_out.hpp>
#include <runsheet/record/event_log.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/schema/if_used.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet {
namespace detail {

template <detail::meant_as_schema Row>
constexpr bool has_key(std::string_view key) {
    return std::find(keys<Row>.begin(), keys<Row>.end(), key) != keys<Row>.end();
}

template <class Field>
constexpr void check_event_key() {
    constexpr std::array<std::string_view, 7> taken{"runsheet", "table", "run",  "experiment",
                                                    "attempt",  "phase", "scope"};
    if constexpr (std::find(taken.begin(), taken.end(), Field::key) != taken.end() ||
                  (Field::key == "time" && !system_time<typename Field::value_type>)) {
        report_if_mistake<reserved_event_key<members_on<typename Field::path_type>>>();
    }
}

template <fixed_string Table>
inline constexpr auto row_start = fixed_string{"{\"runsheet\":"} + fixed_digits<format_version>() +
                                  fixed_string{",\"table\":\""} + Table + fixed_string{"\""};

template <fixed_string Table, meant_as_schema Row>
[[gnu::noinline]] void write_event(Row const& row) noexcept {
    event_sink& sink = events();
    sink.writer.or_count_lost([&] {
        sink.add_row(Table.view(), row_start<Table>.view(), [&](text_buffer& out) {
            if constexpr (!has_key<Row>("time")) {
                out.put(",\"time\":");
                put_value<json_format>(out, std::chrono::system_clock::now());
            }
            char const* const scope = sink.scope();
            out.put(",\"scope\":");
            scope != nullptr ? out.put(scope) : out.put("null");
            put_json_members<true>(out, row);
            out.put("}\n");
        });
    });
}

/// As `log_event`, whatever RUNSHEET_NO_RECORDING says: these rows are results.
template <fixed_string Table, schema Row>
void log_rows(std::vector<Row> const& rows) {
    for (auto const& row : rows) {
        if (events().on()) write_event<Table>(row);
    }
}

template <class Callable>
concept makes_text = requires(Callable& make) { std::string_view{make()}; };

} // namespace detail

inline namespace RUNSHEET_RECORDING_NAMESPACE {

/// Whether events are being written, for skipping the work of building a row.
template <class = detail::if_used>
[[nodiscard]] inline bool events_on() {
    if constexpr (detail::recording_compiled_in) {
        return detail::log_switch::is_on();
    } else {
        return false;
    }
}

/// Appends a row to `<Table>.jsonl` if the log is on. Any thread may call it. It never throws:
/// a row that cannot be written is counted as lost.
template <detail::fixed_string Table, detail::meant_as_schema Row>
void log_event(Row const& row) noexcept {
    static_assert(!Table.view().empty() && detail::is_plain_name(Table.view()) &&
                      Table.view() != "results",
                  "runsheet: a table's name becomes a file name; write it with letters, digits "
                  "and '_', and do not call it \"results\"");
    detail::visit_fields<Row>([]<class Field>(Field) { detail::check_event_key<Field>(); });
    if (events_on()) detail::write_event<Table>(row);
}

/// Stores the text that `make()` returns, once for each content, and gives its path within the
/// output folder. While the log is off `make` is not called. The result is then empty, as it is
/// when `make` throws or the file cannot be written, which count as a loss.
template <detail::makes_text Make>
[[nodiscard]] std::optional<std::string> artifact(Make&& make) noexcept {
    std::optional<std::string> link;
    if (events_on()) {
        detail::caller_undisturbed const quietly;
        detail::events().writer.or_count_lost([&] {
            if (detail::calling_receiver::now())
                throw std::logic_error{"a row_sink stored an artifact"};
            if (std::string const folder = detail::events().directory(); !folder.empty())
                link = detail::store_artifact(folder, make());
        });
    }
    return link;
}

/// Gives its id to the rows that this thread logs during its lifetime. The innermost one counts.
template <class = detail::if_used>
class [[nodiscard]] basic_event_scope {
public:
    explicit basic_event_scope([[maybe_unused]] std::string_view id) {
        if constexpr (detail::recording_compiled_in) {
            id_ = detail::json_of(id);
            outer_ = detail::events().scope();
            detail::events().set_scope(id_.c_str());
        }
    }
    basic_event_scope(basic_event_scope const&) = delete;
    basic_event_scope& operator=(basic_event_scope const&) = delete;
    ~basic_event_scope() {
        if constexpr (detail::recording_compiled_in) detail::events().set_scope(outer_);
    }

private:
    std::string id_;
    char const* outer_ = nullptr;
};
using event_scope = basic_event_scope<>;

} // namespace RUNSHEET_RECORDING_NAMESPACE
} // namespace runsheet
