#pragma once
#include "support.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

namespace test {

/// A loopback port that this process holds and never listens on.
struct closed_port {
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int number = 0;

    closed_port() {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socklen_t size = sizeof address;
        REQUIRE(bind(holder, reinterpret_cast<sockaddr*>(&address), size) == 0);
        getsockname(holder, reinterpret_cast<sockaddr*>(&address), &size);
        number = ntohs(address.sin_port);
    }
    closed_port(closed_port const&) = delete;
    closed_port& operator=(closed_port const&) = delete;
    ~closed_port() { close(holder); }
};

} // namespace test
