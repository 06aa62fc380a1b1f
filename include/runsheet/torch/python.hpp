#pragma once
// Small things that all of this folder asks of Python. Every function needs the GIL.
#include <pybind11/pybind11.h>

#include <optional>
#include <string>

// pybind11's types are hidden, so whatever holds one must be too.
#pragma GCC visibility push(hidden)
namespace runsheet::detail {

namespace py = pybind11;

/// The module if the program has imported it, else None. Importing it here would move that cost out
/// of the first call, and fix PyTorch's settings before a script had set its environment.
inline py::object imported(char const* name) {
    return py::handle{PyImport_GetModuleDict()}.attr("get")(name);
}

/// `str(value)`, also for a file name that is not UTF-8.
inline std::string text_of(py::handle value) {
    return py::bytes{py::str{value}.attr("encode")("utf-8", "backslashreplace")};
}

inline std::optional<std::string> text_unless_none(py::handle value) {
    return value.is_none() ? std::nullopt : std::optional{text_of(value)};
}

/// Such as "PyTorch 2.7.1 has no torch._dynamo.utils.counters".
inline std::string torch_lacks(std::string const& name) {
    return "PyTorch " + text_of(py::getattr(imported("torch"), "__version__", py::str{"here"})) +
           " has no " + name;
}

/// Replaces an attribute for as long as it lives.
class patch {
public:
    patch(py::object owner, char const* name, py::object replacement)
        : owner_{std::move(owner)}, name_{name}, own_before_{own()},
          replacement_{std::move(replacement)} {
        py::setattr(owner_, name_, replacement_);
    }
    patch(patch const&) = delete;
    patch& operator=(patch const&) = delete;

    /// Leaves alone what somebody else has put on top since.
    ~patch() {
        py::error_scope const pending;
        try {
            if (!own().is(replacement_)) return;
            own_before_.is_none() ? py::delattr(owner_, name_)
                                  : py::setattr(owner_, name_, own_before_);
        } catch (py::error_already_set& error) {
            error.discard_as_unraisable(name_);
        }
    }

private:
    /// None for an attribute that is inherited.
    [[nodiscard]] py::object own() const { return owner_.attr("__dict__").attr("get")(name_); }

    py::object owner_;
    char const* name_;
    py::object own_before_;
    py::object replacement_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
