#pragma once

#include <optional>
#include <string_view>

// What a dialect of ONNX may change, as data. The defaults are ONNX's own; src/slots has the values
// for recordings.
namespace bbc::core {

struct Conventions {
  // Else no version is stated, and a standard op is read as its newest.
  bool has_opsets = true;
  // Else declared shapes and element types are placeholders, and only a denotation means something.
  bool has_shapes = true;
  bool subgraphs_may_return_outer_values = false;
  // If set, calls are in this domain, know their callee by name alone, and pass every operand.
  std::string_view call_domain;
  // If set, the type that is written for an input of which nothing is known, and so its default.
  std::string_view unknown_input_type;
  // If set, a host and not a backend runs the ops of these domains, and fills in their tensors.
  std::string_view host_domain_prefix;

  bool IsHostDomain(std::string_view domain) const {
    return !host_domain_prefix.empty() && domain.starts_with(host_domain_prefix);
  }
};

struct Dialect {
  Conventions with_graph;
  std::optional<Conventions> functions_only;  // None if such a file is no model.
};

}  // namespace bbc::core
