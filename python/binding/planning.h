#pragma once

#include <nanobind/nanobind.h>

#include "bbc/bbc.h"

namespace bbc::python {

// Dicts with the fields of a GraphNode. An attribute is a list.
nanobind::list NodesOf(const Result& result);

// SizedModel, ArenaPlan and Cost.
void DefinePlanning(nanobind::module_& module);

}  // namespace bbc::python
