#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "passes/lints/learning_scope.h"
#include "passes/lints/lints.h"

namespace bbc::core {
namespace {

std::optional<std::int64_t> OnlySizeOf(Dim dim) {
  const Interval bounds = Bounds(Simplify(dim));
  return bounds.min == bounds.max ? bounds.max : std::nullopt;
}

Diagnostic OneSizeWarning(const Compilation& compilation, const InputDim& dim, std::int64_t size,
                          NodeId node) {
  const Model& model = compilation.model;
  const std::string name = dim.declared_name.empty() ? fmt::format("axis {} of `{}`", dim.axis,
                                                                   model.values[dim.input].name)
                                                     : fmt::format("`{}`", dim.declared_name);
  return DiagnosticAt(
      model, node,
      fmt::format("{} is declared dynamic, but {} works only if it is {}", name,
                  NameNode(model, node), size),
      fmt::format("if the export baked in an example's size, keep it symbolic and export again; "
                  "if {} is all you need, pass --dim {}={}",
                  size, dim.name, size),
      [&](ValueId value) {
        return DescribeValue(compilation.lattice, compilation.solution, value);
      });
}

}  // namespace

void LintDynamicDims(const Compilation& compilation, Findings& findings) {
  const Solution& solution = compilation.solution;
  DimEnv& env = *solution.env;
  const LearningScope scope(env);
  // For each symbol, the requirement that fixed it, or else the last that mentions it.
  absl::flat_hash_map<Dim, NodeId> fixed_by;
  for (const SizeCondition& requirement : solution.requirements) {
    for (const SymbolId symbol : SymbolsOf(requirement.condition)) {
      const Dim dim = env.SymbolDim(symbol);
      if (!OnlySizeOf(dim)) fixed_by[dim] = requirement.node;
    }
    env.Learn(requirement.condition);
  }
  for (const InputDim& dim : solution.input_dims) {
    const auto node = fixed_by.find(dim.dim);
    const auto& bound = compilation.spec.dims;
    if (node == fixed_by.end() || bound.contains(dim.name) || bound.contains(dim.declared_name)) {
      continue;
    }
    if (const auto size = OnlySizeOf(dim.dim)) {
      findings.Report(checks::kDimNotDynamic,
                      OneSizeWarning(compilation, dim, *size, node->second));
    }
  }
}

}  // namespace bbc::core
