#pragma once
#include <concepts>
#include <list>
#include <utility>

namespace runsheet::detail {

/// What guards have replaced for their lifetimes, and will put back. They may end in any order, as
/// when a new one is assigned to the pointer that holds the old one.
template <class T>
class replaced_values {
public:
    using place = typename std::list<T>::iterator;

    /// For a guard that has just replaced `earlier`.
    place keep(T earlier) { return values_.insert(values_.end(), std::move(earlier)); }

    /// For a guard whose value counts only once all that are there now have ended. There must be
    /// one.
    place keep_beneath(T own) {
        T oldest = std::exchange(values_.front(), std::move(own));
        return values_.insert(values_.begin(), std::move(oldest));
    }

    /// Calls `put_back(earlier)`, or leaves that to a later guard that is still there.
    template <std::invocable<T> PutBack>
    void release(place ended, PutBack put_back) {
        T earlier = std::move(*ended);
        auto const later = values_.erase(ended);
        later == values_.end() ? void(put_back(std::move(earlier)))
                               : void(*later = std::move(earlier));
    }

    [[nodiscard]] bool empty() const { return values_.empty(); }

private:
    std::list<T> values_;
};

} // namespace runsheet::detail
