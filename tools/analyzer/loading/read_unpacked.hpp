#pragma once
#include "input/limits.hpp"

#include <runsheet/posix/file.hpp>

#include <zlib.h>

#include <array>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// Calls `visit(block, offset)` for consecutive pieces of a file, which may be gzipped. `offset` is
/// how much of the file has been read. False if it is gzipped and cut short.
template <std::invocable<std::string_view, double> Visitor>
bool read_unpacked(int fd, std::string const& name, Visitor&& visit) {
    std::unique_ptr<gzFile_s, int (*)(gzFile)> const file{gzdopen(dup(fd), "rb"), gzclose};
    if (!file) throw_errno("read", name);
    std::array<char, 65536> block;
    for (int size = 0; (size = gzread(file.get(), block.data(), block.size())) > 0;)
        visit(std::string_view{block.data(), static_cast<std::size_t>(size)},
              static_cast<double>(gzoffset(file.get())));
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_ERRNO) throw_errno("read", name);
    if (error != Z_OK && error != Z_BUF_ERROR)
        throw refused_input{name + ": its gzip data is damaged"};
    return error == Z_OK;
}

} // namespace runsheet::detail::analyzer
