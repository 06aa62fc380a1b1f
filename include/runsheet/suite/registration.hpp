#pragma once

#include <runsheet/posix/process_wide.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/suite/suite.hpp>

#include <concepts>
#include <string>
#include <utility>
#include <vector>

namespace runsheet {
namespace detail {

/// What each `registration` will add to a `Suite`.
template <class Suite>
struct registrations {
    static std::string shared_name() { return "suites' registrations"; }
    std::vector<callback<void(Suite&)>> pending;
};

} // namespace detail

/// A variable of this type, at namespace scope in any file of a program, adds to the suite that is
/// first given to `runsheet::main`.
struct registration {
    template <std::invocable<suite&> Add>
    explicit registration(Add add) {
        using all = detail::registrations<detail::only_with<Add, suite>>;
        detail::process_wide<all>().pending.emplace_back(std::move(add));
    }
};

} // namespace runsheet
