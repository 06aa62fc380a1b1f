#pragma once

namespace runsheet::detail {

/// `template <class = if_used>` makes a plain function or class a template. The compiler then
/// instantiates what it calls only in the files that use it, and not in all that include it.
/// A call of `std::ranges` in it is still checked everywhere, so these use the plain algorithms.
struct if_used;

} // namespace runsheet::detail
