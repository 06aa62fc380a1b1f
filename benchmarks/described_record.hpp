#pragma once
#include "record.hpp"

#include <boost/describe/class.hpp>

BOOST_DESCRIBE_STRUCT(Step, (),
                      (trace, guard, lower, fuse, schedule, codegen, link, load, get, put, launch,
                       wait, graphs, breaks, nodes, guards, kernels, hits, misses, fusions, buffers,
                       tokens, cached, dynamic))
