#pragma once
// Lets a result be written before SIGTERM ends the process.
#include <runsheet/torch/python.hpp>

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>
#include <utility>

#include <semaphore.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// Stands in for SIGTERM's default action, whenever that is in force. Python is not told, so a
/// script finds the signal as it would without this. Make only one, and keep it until `close`.
///
/// A handler in Python would not run while the main thread waits in C, as for another rank.
class sigterm_watch {
public:
    /// `finish` is called on a thread of its own, and has five seconds.
    explicit sigterm_watch(py::object finish) : finish_{std::move(finish)} {
        owner = ::getpid();
        ::sem_init(&woken, 0, 0);
        replace(SIG_DFL, on_signal);
        waiter_ = new std::thread{[this] { wait(); }};
    }

    [[nodiscard]] static bool has_come() { return came; }

    /// Ends the process if the signal has come. In a forked child it does nothing.
    void close() {
        if (::getpid() != owner) return;
        py::gil_scoped_release const others_may_run;
        is_closed_ = true;
        ::sem_post(&woken);
        waiter_->join();
        replace(on_signal, SIG_DFL);
        if (came) end_process();
    }

private:
    using handler = void (*)(int);

    static void replace(handler expected, handler next) {
        struct sigaction action{};
        if (::sigaction(SIGTERM, nullptr, &action) != 0 || action.sa_handler != expected) return;
        action.sa_handler = next;
        action.sa_flags = SA_RESTART;
        ::sigaction(SIGTERM, &action, nullptr);
    }

    static void end_process() {
        std::signal(SIGTERM, SIG_DFL);
        ::kill(::getpid(), SIGTERM);
    }

    static void on_signal(int /*number*/) {
        if (::getpid() != owner) return end_process();
        came = true;
        ::sem_post(&woken);
    }

    void wait() {
        while (!came) {
            if (is_closed_) return;
            timespec until{};
            std::timespec_get(&until, TIME_UTC);
            ++until.tv_sec;
            ::sem_timedwait(&woken, &until);
            replace(SIG_DFL, on_signal); // A script that had its own handler may have put it back.
        }
        std::thread{[this] {
            py::gil_scoped_acquire const python;
            try {
                finish_();
            } catch (py::error_already_set& error) {
                error.discard_as_unraisable("writing the result");
            }
            end_process();
        }}.detach();
        std::this_thread::sleep_for(std::chrono::seconds{5}); // Code in C may never free the GIL.
        end_process();
    }

    static inline sem_t woken{};
    static inline std::atomic<bool> came = false;
    static inline std::atomic<pid_t> owner = 0;

    py::object finish_;
    std::atomic<bool> is_closed_ = false;
    std::thread* waiter_; ///< Never freed, since a forked child has no such thread to join.
};

} // namespace runsheet::detail
#pragma GCC visibility pop
