#pragma once
// Runs processes side by side, and lets one of them work at a time, in random order.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/posix/child.hpp>
#include <runsheet/results/settings.hpp>
#include <runsheet/turns/protocol.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <sys/socket.h>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// All start at once. A process that never calls for a turn simply runs to its end.
class umpire {
public:
    explicit umpire(std::span<child_command> commands) {
        for (auto& command : commands) {
            std::array<int, 2> ends{};
            if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
                throw_errno("create", "a socket");
            unique_fd own{ends[0]};
            unique_fd const theirs{ends[1]};
            if (!command.variable.empty()) command.turns_fd = theirs.get();
            players_.emplace_back(std::move(command), std::move(own));
        }
    }

    /// How each ended. Empty if they could not run together: one seemed to wait for what another
    /// held, or memory would have run out. But one that hangs to its time limit is reported.
    std::optional<std::vector<child_result>> run() {
        for (std::vector<player*> alive = look(); !alive.empty(); alive = look()) {
            if (auto const playing = set_aside_overdue(alive);
                std::ranges::all_of(playing, &player::is_waiting)) {
                if (queue_.empty()) begin_cycle(playing);
                if (lacks_memory()) return std::nullopt;
                give_turn();
            }
            std::vector<child_process*> children;
            std::vector<int> sockets;
            for (auto* const one : alive) {
                children.push_back(&one->child);
                sockets.push_back(one->socket.get());
            }
            child_process::attend(children, 250, sockets);
        }
        std::vector<child_result> all;
        for (auto& one : players_) all.push_back(std::move(one.child.so_far()));
        if (is_spoilt_ && std::ranges::count(all, ending::timed_out, &child_result::how) == 0)
            return std::nullopt;
        return all;
    }

private:
    static constexpr double least_patience = 3;
    static constexpr double endless = 1e18;

    struct player {
        player(child_command command, unique_fd end)
            : child{std::move(command)}, socket{std::move(end)} {}

        child_process child;
        unique_fd socket;
        turn_call call;
        bool is_waiting = false;
        bool is_overdue = false;
        double charged_before = 0; ///< This turn.

        double charged() { return child.so_far().charged.count(); }
        double held() { return charged() - charged_before; }
    };

    /// Takes their calls, and returns those that still run.
    std::vector<player*> look() {
        std::vector<player*> alive;
        for (auto& one : players_) {
            if (one.child.has_ended(!one.is_waiting)) {
                std::erase(queue_, &one);
                continue;
            }
            alive.push_back(&one);
            auto const size = recv(one.socket.get(), &one.call, sizeof one.call, MSG_DONTWAIT);
            if (size == 0) one.socket = {};
            if (size == sizeof one.call) end_turn(one);
        }
        return alive;
    }

    /// One that is overdue may be waiting for the others, so they go on to their ends without it.
    /// Returns those that play on.
    std::vector<player*> set_aside_overdue(std::vector<player*> const& alive) {
        std::vector<player*> playing;
        for (auto* const one : alive) {
            if (!one->is_overdue && !one->is_waiting && one->held() > patience_ &&
                alive.size() > 1) {
                one->is_overdue = true;
                is_spoilt_ = is_spoilt_ || stage_ != stage::tear_down;
            }
            if (!one->is_overdue) playing.push_back(one);
        }
        return playing.empty() ? alive : playing;
    }

    void end_turn(player& one) {
        one.is_waiting = true;
        one.child.limit_time_to(std::chrono::duration<double>{one.call.time_limit});
        // What another took for the same is the only measure of how long is too long.
        patience_ = std::max({least_patience, 5 * one.held(), patience_ < endless ? patience_ : 0});
        if (stage_ == stage::set_up) set_up_bytes_ = one.call.peak_bytes;
        // Its other threads would spin or work on. A number from another namespace is a stranger's.
        if (one.call.has_threads != 0 && getpgid(one.call.process) == one.child.so_far().group)
            kill(one.call.process, SIGSTOP);
    }

    void begin_cycle(std::vector<player*> const& alive) {
        stage earliest = stage::tear_down;
        for (auto const* const one : alive) earliest = std::min(earliest, one->call.next);
        if (std::exchange(stage_, earliest) != earliest)
            patience_ = stage_ == stage::tear_down ? least_patience : endless;
        int const shared = grant_.cpu;
        grant_ = {.lot = draw_lot(), .cpu = shared >= 0 ? shared : alive.back()->call.cpu};
        for (auto* const one : alive) {
            if (one->call.next != stage_) continue;
            grant_.most = std::max(grant_.most, one->call.value);
            grant_.longest = std::max(grant_.longest, one->charged());
            if (one->call.cpu < 0) grant_.cpu = -1;
            queue_.push_back(one);
            std::swap(queue_.back(), queue_[draw_lot() % queue_.size()]);
        }
        grant_.company = static_cast<std::uint32_t>(queue_.size() - 1);
        // Set-up and warm-up count the CPUs, and show whether a body has threads.
        if (grant_.company == 0 || stage_ <= stage::set_up || stage_ == stage::tear_down)
            grant_.cpu = -1;
    }

    void give_turn() {
        player& next = *queue_.back();
        queue_.pop_back();
        next.is_waiting = false;
        next.charged_before = next.charged();
        send(next.socket.get(), &grant_, sizeof grant_, MSG_NOSIGNAL);
        if (next.call.has_threads != 0) kill(-next.child.so_far().group, SIGCONT);
    }

    /// Whether one more set-up like the last would push the machine into swapping.
    [[nodiscard]] bool lacks_memory() const {
        if (stage_ != stage::set_up || set_up_bytes_ == 0) return false;
        std::string const text = system_file("/proc/meminfo");
        auto const at = text.find(':', text.find("MemAvailable"));
        return at != std::string::npos &&
               std::strtoull(text.c_str() + at + 1, nullptr, 10) * 1024 < set_up_bytes_;
    }

    std::uint32_t draw_lot() { return static_cast<std::uint32_t>(nrand48(seed_.data())); }

    static std::array<unsigned short, 3> fresh_seed() {
        std::array<unsigned short, 3> seed{};
        if (getentropy(seed.data(), sizeof seed) != 0) throw_errno("draw", "a random number");
        return seed;
    }

    std::list<player> players_;
    std::vector<player*> queue_; ///< Those who are yet to have their turn in this cycle.
    stage stage_ = stage::start;
    turn_grant grant_;
    double patience_ = endless; ///< With a turn, in seconds.
    std::uint64_t set_up_bytes_ = 0;
    bool is_spoilt_ = false;
    std::array<unsigned short, 3> seed_ = fresh_seed();
};

/// As `umpire::run`, or else each alone, in the order given.
inline std::optional<std::vector<child_result>> run_children(std::span<child_command> commands,
                                                             bool together) {
    if (together) return umpire{commands}.run();
    std::vector<child_result> all;
    for (auto& command : commands) {
        // One that is alone waits for nobody, so it always has an ending.
        for (auto& end : umpire{{&command, 1}}.run().value_or(std::vector<child_result>(1)))
            all.push_back(std::move(end));
    }
    return all;
}

} // namespace runsheet::detail
