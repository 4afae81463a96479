#pragma once

#include <span>
#include <string>
#include <vector>

#include "compilation/compilation.h"
#include "diag/findings.h"
#include "ops/release.h"

// Whether releases of ONNX Runtime load and run a model, on the CPU provider with default options.
namespace bbc::core {

// Checks `nodes` against the target's `runtime`, and the model against its newest versions.
// `label` is "this target", or "the target of `compute`".
void CheckRuntime(const Compilation& compilation, const Target& target, const std::string& label,
                  std::span<const NodeId> nodes, Findings& findings);

struct ReleaseRange {
  std::vector<Release> releases;  // Those in which nothing is known to fail, oldest first.
  // What rules out their neighbours or, if there are none, the newest: "IR version 10".
  std::vector<std::string> limits;
};
// Empty for a recording.
ReleaseRange ReleasesThatRun(const Compilation& compilation);
// "ONNX Runtime 1.18 to 1.32 (IR version 10)"
std::string ToString(const ReleaseRange& range);

// Imports that no node uses, and without which an older or newer release would run the model.
void LintUnusedImports(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
