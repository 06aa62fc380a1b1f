#pragma once
// Adds up Python's calls by function and by chain of calls.
#include <runsheet/schema/concat.hpp>
#include <runsheet/torch/python.hpp>

#include <boost/describe/class.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// A row of the table `functions`. A function's own calls are those that it makes itself.
struct CallerEvent {
    std::string name{};
    double own_share{};
    double inclusive_share{};
    double own_calls{};
    double inclusive_calls{};
    double times_called{};
};
BOOST_DESCRIBE_STRUCT(CallerEvent, (),
                      (name, own_share, inclusive_share, own_calls, inclusive_calls, times_called))

/// A row of the table `stacks`: the calls that its last function made, and those within them that
/// are too few for a row of their own.
struct CallStackEvent {
    std::string path{};
    std::string function{};
    double calls{};
};
BOOST_DESCRIBE_STRUCT(CallStackEvent, (), (path, function, calls))

/// A `call_watcher`. A call of a function that is running already goes to that one's place.
class call_tree {
public:
    void enter(py::handle frame, py::handle code) {
        if (hidden_ != 0) return void(++hidden_);
        known_code const& called = look_up(frame, code);
        level const here = stack_.back();
        if (called.role == part::hidden || (here.is_loop && called.role == part::upkeep))
            return void(++hidden_);
        if (called.role != part::counted) return stack_.push_back({here.node, none, true});
        count_call();
        function& entered = functions_[called.function];
        ++entered.times_called;
        if (entered.running++ == 0) {
            entered.entered_at = total_;
            entered.node = child_of(here.node, called.function);
        }
        stack_.push_back({entered.node, called.function, false});
    }

    void leave() {
        if (hidden_ != 0) return void(--hidden_);
        if (stack_.size() == 1) return;
        if (std::size_t const left = stack_.back().function;
            left != none && --functions_[left].running == 0)
            functions_[left].inclusive += total_ - functions_[left].entered_at;
        stack_.pop_back();
    }

    void call_built_in() {
        if (hidden_ == 0 && !stack_.back().is_loop) count_call();
    }

    [[nodiscard]] std::uint64_t total() const { return total_; }

    /// The one that made the most calls itself.
    [[nodiscard]] std::optional<std::string> top_function() const {
        return std::ranges::max_element(functions_, {}, &function::own)->name;
    }

    /// For one of so many `iterations`, as is the next.
    [[nodiscard]] std::vector<CallerEvent> functions(double iterations) const {
        std::vector<CallerEvent> rows;
        auto const all = static_cast<double>(total_);
        for (auto const& one : functions_) {
            bool const is_body = &one == functions_.data();
            auto const own = static_cast<double>(one.own);
            double const inclusive = is_body ? all : static_cast<double>(one.inclusive);
            // One that calls nothing is there too, since it may come to.
            if (all != 0)
                rows.push_back({one.name, own / all, inclusive / all, own / iterations,
                                inclusive / iterations,
                                is_body ? 1 : static_cast<double>(one.times_called) / iterations});
        }
        std::ranges::sort(rows, std::greater{}, &CallerEvent::inclusive_calls);
        return rows;
    }

    [[nodiscard]] std::vector<CallStackEvent> stacks(double iterations) const {
        std::vector<CallStackEvent> rows;
        std::vector<std::uint64_t> held(nodes_.size());
        for (std::size_t at = nodes_.size(); at-- != 0;) {
            held[at] += nodes_[at].calls;
            if (at != 0 && held[at] * most_stacks < total_) {
                held[nodes_[at].parent] += held[at];
            } else if (held[at] != 0) {
                rows.push_back({path_of(at), functions_[nodes_[at].function].name,
                                static_cast<double>(held[at]) / iterations});
            }
        }
        return rows;
    }

private:
    static constexpr std::size_t none = SIZE_MAX;
    static constexpr std::size_t most_nodes = 2'000'000;
    static constexpr std::uint64_t most_stacks = 500;

    /// The `loop` that calls a body is not counted, nor is its `upkeep` with all that it calls.
    enum class part : std::uint8_t { counted, loop, upkeep, hidden };

    struct known_code {
        py::object code; ///< Held, so that no other gets its address.
        std::size_t function;
        part role;
    };

    struct function {
        std::string name;
        std::uint64_t times_called = 0, own = 0, inclusive = 0;
        std::uint64_t running = 0, entered_at = 0;
        std::size_t node = 0; ///< While it is running.
    };

    struct node {
        std::size_t parent, function;
        std::uint64_t calls = 0;
    };

    struct level {
        std::size_t node, function;
        bool is_loop;
    };

    void count_call() {
        ++total_;
        node& caller = nodes_[stack_.back().node];
        ++caller.calls;
        ++functions_[stack_.back().function != none ? stack_.back().function : caller.function].own;
    }

    std::size_t child_of(std::size_t parent, std::size_t called) {
        std::uint64_t const key = std::uint64_t{parent} << 32U | called;
        if (auto const found = children_.find(key); found != children_.end()) return found->second;
        if (nodes_.size() == most_nodes) return parent;
        nodes_.push_back({parent, called});
        return children_[key] = nodes_.size() - 1;
    }

    [[nodiscard]] std::string path_of(std::size_t at) const {
        std::string const& name = functions_[nodes_[at].function].name;
        return at == 0 ? name : concat({path_of(nodes_[at].parent), ";", name});
    }

    /// An import's calls follow the files on the machine, and so do those of PyTorch's header.
    static part role_of(std::string_view module, std::string_view name) {
        if (module.starts_with("importlib._bootstrap") || name == "_precompile_header")
            return part::hidden;
        if (module.starts_with("runsheet._torch.")) return part::loop;
        if (module != "runsheet._body") return part::counted;
        return name == "run" || name == "repeat" || name == "loop" || name == "call_first"
                   ? part::loop
                   : part::upkeep;
    }

    known_code const& look_up(py::handle frame, py::handle code) {
        if (auto const found = codes_.find(code.ptr()); found != codes_.end()) return found->second;
        constexpr std::string_view generated = "torch._inductor.runtime.compile_tasks";
        std::string module = text_of(frame.attr("f_globals").attr("get")("__name__", ""));
        // Inductor names each module that it writes by a hash.
        if (module.starts_with(generated)) module = generated;
        py::object const plain_name = code.attr("co_name");
        std::string name = concat({module, module.empty() ? "" : ".",
                                   text_of(py::getattr(code, "co_qualname", plain_name))});
        std::ranges::replace(name, ';', ',');
        part const role = role_of(module, text_of(plain_name));
        if (role == part::counted && numbers_.emplace(name, functions_.size()).second)
            functions_.push_back({name});
        return codes_[code.ptr()] = {py::reinterpret_borrow<py::object>(code),
                                     role == part::counted ? numbers_[name] : none, role};
    }

    std::uint64_t total_ = 0;
    std::size_t hidden_ = 0; ///< How deep it is within a call that is not counted.
    std::vector<function> functions_{{"the body"}};
    std::vector<node> nodes_{{0, 0}}; ///< Each comes after its parent.
    std::vector<level> stack_{{0, none, true}};
    std::unordered_map<std::uint64_t, std::size_t> children_;
    std::unordered_map<PyObject*, known_code> codes_;
    std::map<std::string, std::size_t> numbers_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
