#pragma once

// What a run says of how its times grow with an axis.

#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/table/growth.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <list>
#include <map>
#include <string>

namespace runsheet::detail {

class growth_fits {
public:
    void add(experiment const& which, result const& of) {
        if (!which.benchmark->fit_axis) return;
        std::string const& name = *which.benchmark->fit_axis;
        std::string const id = which.id_across(name);
        auto points = std::ranges::find(curves_, id, &curve::id);
        if (points == curves_.end()) points = curves_.insert(points, {id, name});
        auto const size = std::ranges::find(which.at, name, &coordinate::axis)->value.number();
        auto const time = of.how == status::ok ? time_of(of) : std::nullopt;
        if (time && size > 0) points->time_by_size[*size] = *time;
        // The sizes that fail are the largest, which decide the curve.
        if (!time && of.how != status::skipped) points->lacks = which.id;
    }

    /// A line for each. Unless `log` is null, each fit is logged there too.
    [[nodiscard]] std::string lines(event_target const* log) const {
        std::string text;
        for (auto const& points : curves_)
            append(text, {printable(points.id), ": ", sentence_for(points, log), ".\n"});
        return text;
    }

private:
    struct curve {
        std::string id;
        std::string axis;
        std::map<double, double> time_by_size{};
        std::string lacks{}; ///< The id of an experiment that has no time.
    };

    static std::string sentence_for(curve const& points, event_target const* log) {
        if (!points.lacks.empty())
            return concat({"there is no fit, since ", printable(points.lacks), " has no time"});
        if (points.time_by_size.size() < 3)
            return concat({"a fit needs three values of ", printable(points.axis)});
        auto const fit = fit_growth(points.axis, points.time_by_size);
        if (!fit)
            return concat({"no curve fits to within ", with_decimals(100 * poorest_fit, 0), "%"});
        std::string text = concat({scaled(fit->coefficient.count(), "s"), " × ", fit->growth});
        if (fit->linear.count() > 0)
            append(text, {" + ", scaled(fit->linear.count(), "s"), " × n"});
        if (fit->constant.count() > 0) append(text, {" + ", scaled(fit->constant.count(), "s")});
        append(text, {", where n is ", printable(points.axis), ", fits best, with an error of ",
                      with_decimals(100 * fit->error, 1), "%"});
        if (log == nullptr) return text;
        event_target own = *log;
        own.experiment = points.id;
        event_redirection const logging{own};
        write_event<"fits">(*fit);
        return text;
    }

    std::list<curve> curves_;
};

} // namespace runsheet::detail
