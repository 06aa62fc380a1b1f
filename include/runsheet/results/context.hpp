#pragma once
#include <runsheet/format/json_value.hpp>
#include <runsheet/schema/columns.hpp>
#include <runsheet/schema/members/wrappers.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/descriptor_by_pointer.hpp>
#include <boost/mp11/algorithm.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet::detail {

/// A part of the context that can move a number. It is a column of the sheet and of SQL, and where
/// two sides differ in it, a comparison warns that "the `Plural` differ".
template <fixed_string Plural, class T = std::string>
using condition = tagged<std::optional<T>, note_tag<Plural>>;

/// The machine and the build that gave a result. What is not known is null.
struct result_context {
    condition<"machines"> host;
    condition<"machines' systems"> os;
    condition<"machines' CPUs"> cpu;
    condition<"machines' CPU counts", std::int64_t> cpus;
    condition<"counts of usable CPUs", std::int64_t> usable_cpus;
    /// In CPUs' worth of time, and no more than `cpus`, which stands for no limit.
    condition<"cgroups' CPU quotas", double> cpu_quota;
    condition<"CPU frequency governors"> governor;
    condition<"machines' GPUs"> gpu;
    condition<"GPU drivers"> gpu_driver;
    condition<"GPUs' top clocks, in MHz,", std::int64_t> gpu_max_sm_clock_mhz;
    condition<"GPUs' memory clocks, in MHz,", std::int64_t> gpu_memory_clock_mhz;
    condition<"compilers"> compiler;
    condition<"build types"> build_type;
    condition<"settings of isolation", bool> isolated;
    condition<"versions of the measuring tool"> tool_version; ///< Only of another tool.
    condition<"versions of PyTorch"> torch_version;
    condition<"counts of PyTorch's threads", std::int64_t> torch_threads;
    std::optional<std::string> commit; ///< As a CI system names it, or else git.
    by_name<std::string> environment;  ///< Those of `known_variables` that are set.
};
BOOST_DESCRIBE_STRUCT(result_context, (),
                      (host, os, cpu, cpus, usable_cpus, cpu_quota, governor, gpu, gpu_driver,
                       gpu_max_sm_clock_mhz, gpu_memory_clock_mhz, compiler, build_type, isolated,
                       tool_version, torch_version, torch_threads, commit, environment))

/// The key of a member of a described struct.
template <auto Member>
inline constexpr std::string_view key_of =
    boost::describe::descriptor_by_pointer<public_members<owner_of<Member>>, Member>::name;

/// One `condition` of the context.
struct condition_description {
    std::string_view name;
    std::string_view plural;
    value_class type;
};

template <std::invocable<condition_description> Visitor>
void for_each_condition(Visitor&& visit) {
    mp::mp_for_each<public_members<result_context>>([&](auto member) {
        using type =
            std::remove_reference_t<decltype(std::declval<result_context&>().*member.pointer)>;
        if constexpr (requires { mp::mp_second<type>::text; })
            visit(condition_description{member.name, mp::mp_second<type>::text.view(),
                                        class_of<typename type::value_type>()});
    });
}

} // namespace runsheet::detail
