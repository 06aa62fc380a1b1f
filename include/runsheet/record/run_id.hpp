#pragma once
#include <runsheet/format/dates.hpp>
#include <runsheet/format/sha256.hpp>
#include <runsheet/schema/if_used.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <string>
#include <unistd.h>

namespace runsheet::detail {

/// Eight hex digits.
inline std::string random_name() {
    std::array<char, 4> raw{};
    if (getentropy(raw.data(), raw.size()) != 0) {
        auto const ticks = std::chrono::steady_clock::now().time_since_epoch().count() * getpid();
        std::memcpy(raw.data(), &ticks, raw.size());
    }
    return to_hex({raw.data(), raw.size()});
}

/// Such as `20261225T081640Z-3fa9c1d2`, which sorts by the time that the run began.
template <class = if_used>
inline std::string new_run_id() {
    return date_text(static_cast<double>(std::time(nullptr)), "%Y%m%dT%H%M%SZ-") + random_name();
}

} // namespace runsheet::detail
