#pragma once
// Sees each call that Python makes on this thread. Dynamo would try to compile a watcher that was
// written in Python.
#include <runsheet/torch/python.hpp>

#include <concepts>
#include <exception>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

template <class T>
concept call_watcher = requires(T watcher, py::handle frame) {
    watcher.enter(frame, frame); // With the frame's code.
    watcher.leave();
    watcher.call_built_in();
};

/// For its lifetime, `Watcher` takes the place of any profiler. What it throws, the call raises.
template <call_watcher Watcher>
class call_watch {
public:
    explicit call_watch(Watcher& watcher) { PyEval_SetProfile(tell, py::capsule{&watcher}.ptr()); }
    call_watch(call_watch const&) = delete;
    call_watch& operator=(call_watch const&) = delete;
    ~call_watch() {
        py::error_scope const pending;
        PyEval_SetProfile(earlier_, its_argument_.ptr());
    }

    [[nodiscard]] bool is_in_place() const { return PyThreadState_Get()->c_profilefunc == tell; }

private:
    static int tell(PyObject* capsule, PyFrameObject* frame, int what,
                    PyObject* /*called*/) noexcept try {
        auto& watcher = *static_cast<Watcher*>(PyCapsule_GetPointer(capsule, nullptr));
        if (what == PyTrace_C_CALL) watcher.call_built_in();
        if (what == PyTrace_RETURN) watcher.leave();
        if (what == PyTrace_CALL) {
            watcher.enter(reinterpret_cast<PyObject*>(frame),
                          py::reinterpret_steal<py::object>(
                              reinterpret_cast<PyObject*>(PyFrame_GetCode(frame))));
        }
        return 0;
    } catch (std::exception const& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
        return -1;
    }

    Py_tracefunc earlier_ = PyThreadState_Get()->c_profilefunc;
    py::object its_argument_ =
        py::reinterpret_borrow<py::object>(PyThreadState_Get()->c_profileobj);
};

} // namespace runsheet::detail
#pragma GCC visibility pop
