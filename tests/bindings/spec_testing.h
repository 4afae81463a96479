#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/read_spec.h"
#include "bindings/validate_spec.h"
#include "fmt/format.h"

namespace bbc::core {

inline constexpr std::string_view kFullSpec = R"json({
  "$schema": "bindings.schema.json",
  "slots": [
    {"name": "index", "role": "IndexRuntime", "component": "Flat", "slot_id": 1,
     "storage": {"vector": "tensor.q4"}, "depends": {"compute": "Backend"}},
    {"name": "compute", "role": "Backend", "target": {"max_rank": 0}}
  ],
  "dims": {"batch": 8, "sequence": "1..512"},
  "inputs": {"pixels": "tensor.f32[batch, 3, _]"},
  "types": [
    {"id": "tensor.q4", "parent": "packed", "denotation": "acme.q4", "ffi_name": "q4_t",
     "wire_hash": 18446744073709551615},
    {"id": "packed", "parent": "tensor", "kind": "abstract"}
  ],
  "ops": [{"domain": "acme", "name": "Twice", "signature": "(T[n]) -> T[2*n]",
           "where": {"T": ["packed", "tensor.f16"]}}],
  "target": {"ops": ["Add"], "types": ["tensor.f32"], "static_shapes": true, "broadcast": false},
  "rules": {"unknown-op": "off"}
})json";

// A spec after reading and validation.
struct CheckedSpec {
  explicit CheckedSpec(std::string_view text) {
    Findings findings;
    spec = ReadSpec(text, "spec.json", findings);
    ValidateSpec(spec, lattice, findings);
    diagnostics = std::move(findings).Take();
  }

  // Each as "name line:column message; help".
  std::vector<std::string> Lines() const {
    std::vector<std::string> lines;
    lines.reserve(diagnostics.size());
    for (const Diagnostic& each : diagnostics) {
      lines.push_back(fmt::format("{} {}:{} {}; {}", each.name, each.place.line, each.place.column,
                                  each.message, each.help));
    }
    return lines;
  }

  Spec spec;
  Lattice lattice;
  std::vector<Diagnostic> diagnostics;
};

}  // namespace bbc::core
