#pragma once
// Python's exceptions, as the harness takes them.
#include <runsheet/torch/python.hpp>

#include <concepts>
#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// The exception's own line, then its traceback. A `Refusal` is only its message.
inline std::string describe(py::handle error) {
    if (py::hasattr(error, "needs_no_traceback")) return text_of(error);
    auto const traceback = py::module_::import("traceback");
    auto const joined = [](py::object const& lines) {
        return text_of(py::str{""}.attr("join")(lines).attr("rstrip")());
    };
    std::string const text = joined(traceback.attr("format_exception_only")(error));
    return text.substr(0, text.find('\n')) + '\n' +
           joined(traceback.attr("format_exception")(error));
}

/// Has the text that a result is to hold, and the exception for a caller in Python.
struct python_failure : std::runtime_error {
    explicit python_failure(py::error_already_set error)
        : std::runtime_error{text_for(error)}, original{std::move(error)} {}

    py::error_already_set original;

private:
    static std::string text_for(py::error_already_set const& error) {
        if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
        return describe(error.value());
    }
};

/// For a call from the harness into Python.
template <std::invocable Call>
auto in_python(Call call) try {
    return call();
} catch (py::error_already_set& error) {
    throw python_failure{std::move(error)};
}

} // namespace runsheet::detail
#pragma GCC visibility pop
