// Built with hidden and with default visibility, and loaded with RTLD_LOCAL.
#include "stats.hpp"

extern "C" [[gnu::visibility("default")]] void work(int number) {
    stats::record<&Stats::calls>(1);
    runsheet::log_event<"calls">(Call{number});
}
