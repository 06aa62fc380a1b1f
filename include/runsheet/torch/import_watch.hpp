#pragma once
#include <runsheet/torch/python.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// Calls `found(module)` as soon as a module of a package has been imported: now, or when the
/// program comes to import it during this object's lifetime. `found` must not throw.
class import_watch {
public:
    using callback = std::function<void(py::object const&)>;

    import_watch(std::string name, callback found)
        : name_{std::move(name)}, found_{std::make_shared<callback>(std::move(found))} {
        if (auto const module = imported(name_.c_str()); !module.is_none()) {
            (*found_)(module);
            return;
        }
        py::cpp_function const find_spec{[watched = name_, weak = std::weak_ptr{found_}](
                                             py::object const& wanted, py::object const& path,
                                             py::args const&, py::kwargs const&) {
            return wanted.equal(py::str{watched}) ? spec_calling(weak, watched, path) : py::none{};
        }};
        finder_ =
            py::module_::import("types").attr("SimpleNamespace")(py::arg("find_spec") = find_spec);
        finders().attr("insert")(0, finder_);
    }
    import_watch(import_watch const&) = delete;
    import_watch& operator=(import_watch const&) = delete;

    ~import_watch() {
        py::error_scope const pending;
        try {
            if (finder_ && finders().contains(finder_)) finders().attr("remove")(finder_);
        } catch (py::error_already_set& error) {
            error.discard_as_unraisable(name_.c_str());
        }
    }

    /// Whether its package has been imported and has no such module.
    [[nodiscard]] bool module_is_absent() const {
        if (!imported(name_.c_str()).is_none()) return false;
        auto const package = imported(name_.substr(0, name_.rfind('.')).c_str());
        return !package.is_none() && plain_spec(name_, package.attr("__path__")).is_none();
    }

private:
    static py::object finders() { return py::module_::import("sys").attr("meta_path"); }

    static py::object plain_spec(std::string const& name, py::object const& path) {
        return py::module_::import("importlib.machinery")
            .attr("PathFinder")
            .attr("find_spec")(name, path);
    }

    static py::object spec_calling(std::weak_ptr<callback> const& found, std::string const& name,
                                   py::object const& path) {
        py::object spec = plain_spec(name, path);
        if (spec.is_none()) return spec;
        py::object const loader = spec.attr("loader");
        loader.attr("exec_module") = py::cpp_function{[found, loader](py::object const& module) {
            py::delattr(loader, "exec_module"); // The caller keeps this function alive.
            loader.attr("exec_module")(module);
            if (auto const call = found.lock()) (*call)(module);
        }};
        return spec;
    }

    std::string name_;
    std::shared_ptr<callback> found_;
    py::object finder_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
