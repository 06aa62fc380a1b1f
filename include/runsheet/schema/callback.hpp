#pragma once

#include <concepts>
#include <utility>

namespace runsheet::detail {

template <class Signature>
class callback;

/// Owns any callable, as a `std::function` does. That takes a tenth of a benchmark file's compile
/// time, most of it for its header.
template <class Result, class... Arguments>
class callback<Result(Arguments...)> {
public:
    callback() = default;

    template <class Function>
        requires(!std::same_as<Function, callback> && std::invocable<Function&, Arguments...>)
    callback(Function function) {
        // A null pointer, or an empty `std::function`, gives an empty callback.
        if constexpr (requires { function = nullptr; }) {
            if (!function) return;
        }
        held_ = new Function(std::move(function));
        call_ = [](void* held, Arguments... arguments) {
            return static_cast<Result>((*static_cast<Function*>(held))(arguments...));
        };
        destroy_ = [](void* held) { delete static_cast<Function*>(held); };
    }

    callback(callback&& other) noexcept { *this = std::move(other); }
    callback& operator=(callback&& other) noexcept {
        std::swap(held_, other.held_);
        std::swap(call_, other.call_);
        std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~callback() {
        if (held_ != nullptr) destroy_(held_);
    }

    explicit operator bool() const { return held_ != nullptr; }
    Result operator()(Arguments... arguments) const { return call_(held_, arguments...); }

private:
    void* held_ = nullptr;
    Result (*call_)(void*, Arguments...) = nullptr;
    void (*destroy_)(void*) = nullptr;
};

} // namespace runsheet::detail
