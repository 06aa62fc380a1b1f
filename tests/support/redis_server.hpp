#pragma once
#include "closed_port.hpp"
#include "support.hpp"

#include <optional>

namespace test {

/// A real Redis on loopback, until `process` is reset.
struct redis_server {
    scratch folder;
    int port = closed_port{}.number;
    std::optional<program> process;

    redis_server() {
        process.emplace(strings{"redis-server", "--bind", "127.0.0.1", "--port",
                                std::to_string(port), "--save", "", "--logfile", "log"},
                        folder.path());
        REQUIRE(eventually(
            [&] { return read(folder / "log") == containing("Ready to accept connections"); }));
    }
};

} // namespace test
