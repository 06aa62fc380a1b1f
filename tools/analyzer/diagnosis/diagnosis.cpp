#include "diagnosis/diagnosis.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/metrics/graph_breaks.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

std::string first_line_of(std::string_view text) { return std::string{take_until(text, "\n")}; }

/// PyTorch's reason for a recompile, without what differs from one to the next.
std::string guard_in(std::string const& reason) {
    std::string_view rest = reason;
    if (rest.find_first_not_of("0123456789/!") == rest.find(": ")) take_until(rest, ": ");
    for (std::string_view const values : {"  #", " == ", ". expected", ", type="})
        rest = rest.substr(0, rest.find(values));
    // Such as `___check_obj_id(fn, 140230)`, which holds an address.
    auto const last = rest.find_last_not_of("0123456789)");
    bool const has_address = last != std::string_view::npos && rest.size() - last > 8 &&
                             rest.substr(0, last + 1).ends_with(", ");
    return has_address ? std::string{rest.substr(0, last - 1)} + ')' : std::string{rest};
}

/// Adds up the rows of one attempt.
class fact_sums {
public:
    void add_break(entries const& row) {
        row_ = &row;
        add({compile_topic::graph_break, text("reason"), text("function"), text("file"),
             number("line"), 1});
    }

    void add_compile(entries const& row) {
        row_ = &row;
        add_to_frame();
        add_phases();
        add_caches();
        for (auto const& [key, what] : {std::pair{"graph_ops", "operations traced"},
                                        {"guards", "guards"},
                                        {"inductor_kernels", "kernels that Inductor wrote"},
                                        {"pattern_matches", "patterns that Inductor matched"}}) {
            if (number(key))
                add({.topic = compile_topic::graphs,
                     .what = what,
                     .count = number(key),
                     .key = key});
        }
    }

    [[nodiscard]] std::vector<compile_fact> facts() const {
        std::vector<compile_fact> all;
        all.reserve(sums_.size());
        for (auto const& [place, sum] : sums_) all.push_back(sum);
        return all;
    }

private:
    [[nodiscard]] std::string text(std::string_view key) const {
        return cell_text(value_in(*row_, key));
    }
    [[nodiscard]] std::optional<double> number(std::string_view key) const {
        return number_of(value_in(*row_, key));
    }

    void add(compile_fact const& more) {
        auto const [held, is_new] =
            sums_.try_emplace({more.topic, more.file, more.line, more.function, more.what}, more);
        if (is_new) return;
        compile_fact& sum = held->second;
        if (more.count) sum.count = sum.count.value_or(0) + *more.count;
        if (more.time) sum.time = sum.time.value_or(0) + *more.time;
        if (!more.note.empty()) sum.note = more.note;
    }

    /// A library's function, such as the wrapper of every model's `forward`, says little. Its place
    /// is then the user's call, and its name has the module.
    [[nodiscard]] compile_fact named_frame() const {
        std::string const name = text("co_name"), function{function_resumed_by(name)};
        std::string const after = function == name ? "" : ", after a break";
        if (!is_library_file(text("co_filename")) || text("module_class").empty())
            return {compile_topic::frame, function + after, function, text("co_filename"),
                    number("co_firstlineno")};
        bool const has_caller = !text("caller_filename").empty();
        return {compile_topic::frame, text("module_class") + ": " + function + after, function,
                text(has_caller ? "caller_filename" : "co_filename"),
                number(has_caller ? "caller_lineno" : "co_firstlineno")};
    }

    /// A backward compile, and one that was refused, name no function. They belong to the latest
    /// frame with their number, and a backward one to the recompile with its id.
    void add_to_frame() {
        std::string const id = text("compile_id");
        // One function may be compiled for several models, so a backward compile goes by its whole
        // id.
        bool const is_forward = value_in(*row_, "is_forward") != cell{false};
        compile_fact& latest = frames_[id.substr(0, id.find('/'))];
        if (!text("co_name").empty()) frames_[id] = latest = named_frame();
        compile_fact const& frame = !is_forward && frames_.contains(id) ? frames_[id] : latest;
        auto const charge = [&](compile_topic topic, std::string what, std::string note) {
            add({topic, std::move(what), frame.function, frame.file, frame.line, is_forward ? 1 : 0,
                 number("compile_time_s"), std::move(note), frame.what});
        };
        charge(compile_topic::frame, frame.what.empty() ? "compile " + id : frame.what, "");
        if (is_forward)
            reasons_[id] = text("failed_guards").empty() ? first_line_of(text("recompile_reason"))
                                                         : text("failed_guards");
        std::set<std::string> charged;
        for (std::string_view rest = reasons_[id]; !rest.empty();) {
            std::string const reason{take_until(rest, "\n")};
            if (charged.insert(guard_in(reason)).second)
                charge(compile_topic::failed_guard, guard_in(reason),
                       "last " + reason.substr(0, reason.find("  #")));
        }
        if (!text("fail_type").empty())
            charge(compile_topic::failure,
                   one_line_reason(text("fail_reason") + '\n' + text("fail_type")), "");
    }

    /// PyTorch's phases nest, so each loses the time of the next that ran. A part that is timed
    /// by itself comes out of its usual phase, or else out of those around that.
    void add_phases() {
        constexpr std::array nested{
            std::pair{"compile_time_s", "other"}, std::pair{"dynamo_time_s", "Dynamo's tracing"},
            std::pair{"aot_autograd_time_s", "AOTAutograd, or another backend"},
            std::pair{"inductor_time_s", "Inductor's passes"},
            std::pair{"code_gen_time_s", "code generation"}};
        std::array<std::optional<double>, nested.size()> own{};
        double inner = 0;
        for (std::size_t level = nested.size(); level-- != 0;) {
            auto const whole = number(nested[level].first);
            if (whole)
                own[level] = std::max(*whole - std::exchange(inner, std::max(inner, *whole)), 0.0);
        }
        auto const take_out = [&](std::optional<double> wanted, char const* what,
                                  std::size_t from) {
            if (!wanted) return;
            double taken = 0;
            for (std::size_t level = from + 1; level-- != 0;) {
                double const part = std::min(*wanted - taken, own[level].value_or(0));
                if (auto& left = own[level]) *left -= part;
                taken += part;
            }
            add({.topic = compile_topic::phase, .what = what, .time = taken});
        };
        take_out(number("guard_build_time_s"), "building guards", 1);
        for (std::string const call : {"get", "put", "error"}) {
            take_out(number("remote_aot_autograd_cache_" + call + "_time_s"), "remote caches", 2);
            take_out(number("remote_fx_graph_cache_" + call + "_time_s"), "remote caches", 3);
        }
        auto const compiling = number("cpp_compile_time_s");
        take_out(compiling, "the C++ compiler", 4);
        // PyTorch files all waiting for kernels under Triton, also that for the C++ compiler.
        if (double const rest = number("triton_time_s").value_or(0) - compiling.value_or(0);
            rest > 0)
            take_out(rest, "Triton, or loading kernels", 4);
        for (std::size_t level = 0; level < nested.size(); ++level) {
            if (own[level] > 1e-9)
                add({.topic = compile_topic::phase,
                     .what = nested[level].second,
                     .time = own[level]});
        }
    }

    /// What a hit saved goes to the outermost cache that had one.
    void add_caches() {
        auto saved = number("cache_saved_time_s");
        for (auto const& [prefix, name] :
             {std::pair{"local_aot_autograd_cache_", "local AOTAutograd"},
              {"remote_aot_autograd_cache_", "remote AOTAutograd"},
              {"local_fx_graph_cache_", "local FX graph"},
              {"remote_fx_graph_cache_", "remote FX graph"}}) {
            std::string const start = prefix;
            std::string const cache = name;
            auto const figure = [&](char const* key) { return number(start + key); };
            auto const tell = [&](char const* what, std::optional<double> count,
                                  std::optional<double> time, char const* note) {
                add({.topic = compile_topic::cache,
                     .what = cache + what,
                     .count = count,
                     .time = time,
                     .note = time ? note : "",
                     .key = start + (std::string_view{what} == ": errors" ? "errors" : "hits")});
            };
            if (figure("hits") > 0)
                tell(": hits", figure("hits"), std::exchange(saved, {}), "saved");
            if (figure("misses") > 0) tell(": misses", figure("misses"), {}, "");
            if (figure("errors") > 0)
                tell(": errors", figure("errors"), figure("error_time_s"), "cost");
            if (figure("get_time_s")) tell(": reading", {}, figure("get_time_s"), "cost");
            if (figure("put_time_s")) tell(": writing", {}, figure("put_time_s"), "cost");
        }
    }

    entries const* row_ = nullptr;
    std::map<std::string, compile_fact> frames_; ///< By PyTorch's number, and by compile id.
    std::map<std::string, std::string> reasons_; ///< By compile id.
    std::map<
        std::tuple<compile_topic, std::string, std::optional<double>, std::string, std::string>,
        compile_fact>
        sums_;
};

} // namespace

std::vector<compile_fact> diagnose(compile_record const& record) {
    fact_sums sums;
    for (auto const& row : record.compiles) sums.add_compile(row);
    for (auto const& row : record.breaks) sums.add_break(row);
    return sums.facts();
}

} // namespace runsheet::detail::analyzer
