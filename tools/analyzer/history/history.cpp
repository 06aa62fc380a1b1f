#include "history/history.hpp"

#include "trends/run_history.hpp"

namespace runsheet::detail::analyzer {

answer make_history(input const& from, gate_options const& options) {
    run_history all{options};
    load_results(from, {[&](result measured) { all.add(std::move(measured)); },
                        [&](std::size_t place) { all.withdraw(place); }});
    return all.changes();
}

} // namespace runsheet::detail::analyzer
