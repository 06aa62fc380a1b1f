#pragma once
// Reads files, folders and standard input, and shows how far it is.
#include "loading/sources.hpp"
#include "model/result.hpp"

#include <functional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// What takes all that is loaded.
struct consumer {
    std::function<void(result)> on_result;
    std::function<void(event, source const&)> on_event;
    bool drops_copies = true;  ///< False passes copies of events on too, which is much less work.
    bool names_events = false; ///< Gives each event its `identity`.
};

/// What comes twice is passed on once. Throws unless each path gives something. Returns the
/// warnings that it printed.
std::vector<std::string> load(std::vector<std::string> const& paths, consumer const& into);

} // namespace runsheet::detail::analyzer
