#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/text.h"
#include "check/lints/lints.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr std::int64_t kHugeSize = std::int64_t{1} << 20;

std::optional<std::int64_t> OnlySizeOf(Dim dim) {
  const Interval bounds = Bounds(Simplify(dim));
  return bounds.min == bounds.max ? bounds.max : std::nullopt;
}

// `batch == 3` for `batch == 3 or sequence == 0`: that a node runs on empty tensors helps nobody.
std::vector<Cond> WhereNotEmpty(const Compilation& compilation, const SizeCondition& requirement) {
  if (SymbolsOf(requirement.condition).size() < 2) return {requirement.condition};
  DimEnv& env = *compilation.solution.env;
  const LearningScope scope(env);
  const Node& node = compilation.model.nodes[requirement.node];
  for (const std::span<const ValueId> ports : {node.inputs, node.outputs}) {
    if (ports.empty() || !ports.front()) continue;
    for (const Dim size : compilation.solution.values[ports.front()].fact->shape.dims()) {
      if (Prove(Ge(size, 1)) == Truth::kUnknown && size.known()) env.Learn(Ge(size, 1));
    }
  }
  std::vector<Cond> parts = PlainestForm(Simplify(requirement.condition));
  if (std::ranges::any_of(parts, &Cond::is_false)) return {requirement.condition};
  return parts;
}

// A size that was baked into one operand of a broadcast leaves its dim that size, and 1.
std::optional<std::int64_t> OnlySizeAboveOne(DimEnv& env, Dim dim, Cond condition) {
  if (Prove(Ge(dim, 2)) == Truth::kNo) return std::nullopt;
  const LearningScope scope(env);
  env.Learn(Ge(dim, 2));
  for (const Cond part : PlainestForm(Simplify(condition))) {
    if (part.is_false()) return std::nullopt;
    env.Learn(part);
  }
  const std::optional<std::int64_t> size = OnlySizeOf(dim);
  return size == 2 ? std::nullopt : size;  // 1 or 2 may as well be a limit.
}

// As `batch*sequence == 14`: it fails at the least sizes, as no limit does, and at all huge ones.
bool PinsTogether(DimEnv& env, Cond condition) {
  const auto least = [&](SymbolId symbol) {
    return std::max<std::int64_t>(Bounds(Simplify(env.SymbolDim(symbol))).min.value_or(1), 1);
  };
  if (Evaluate(condition, least).value_or(true)) return false;
  const LearningScope scope(env);
  for (const SymbolId symbol : SymbolsOf(condition)) {
    const Cond huge = Ge(env.SymbolDim(symbol), kHugeSize);
    if (Prove(huge) == Truth::kNo) return false;
    env.Learn(huge);
  }
  return Prove(condition) == Truth::kNo;
}

struct FixedSize {
  std::int64_t size = 0;
  SizeCondition requirement;
  bool or_one = false;
};

struct FixedSizes {
  absl::flat_hash_map<Dim, FixedSize> alone;
  std::vector<SizeCondition> together;
};

// The symbols that the requirements leave one size, each with the requirement that does so.
FixedSizes FindFixedSizes(const Compilation& compilation) {
  DimEnv& env = *compilation.solution.env;
  const LearningScope scope(env);
  FixedSizes fixed;
  absl::flat_hash_map<Dim, SizeCondition> last_limits;
  for (const SizeCondition& requirement : compilation.solution.requirements) {
    if (!requirement.node) continue;  // It was kept from a node that is gone.
    for (const Cond condition : WhereNotEmpty(compilation, requirement)) {
      const std::vector<SymbolId> symbols = SymbolsOf(condition);
      for (const SymbolId symbol : symbols) {
        const Dim dim = env.SymbolDim(symbol);
        if (OnlySizeOf(dim)) continue;
        last_limits[dim] = requirement;
        if (symbols.size() > 1) continue;
        if (const auto size = OnlySizeAboveOne(env, dim, condition)) {
          fixed.alone.try_emplace(dim, FixedSize{*size, requirement, true});
        }
      }
      if (symbols.size() > 1 && PinsTogether(env, condition)) {
        fixed.together.push_back({condition, requirement.node});
      }
      env.Learn(condition);
    }
  }
  for (const InputDim& dim : compilation.solution.input_dims) {
    const auto limit = last_limits.find(dim.dim);
    if (limit == last_limits.end()) continue;
    if (const auto size = OnlySizeOf(dim.dim)) fixed.alone[dim.dim] = {*size, limit->second, false};
  }
  return fixed;
}

Diagnostic OneSizeWarning(const Compilation& compilation, const InputDim& dim,
                          const FixedSize& fixed) {
  const Model& model = compilation.model;
  const auto& [condition, node] = fixed.requirement;
  const std::string name = dim.declared_name.empty() ? fmt::format("axis {} of `{}`", dim.axis,
                                                                   model.values[dim.input].name)
                                                     : fmt::format("`{}`", dim.declared_name);
  Diagnostic warning = TypedDiagnosticAt(
      compilation, node,
      fmt::format("{} is declared dynamic, but {} works only if it is {}{}", name,
                  NameNode(model, node), fixed.size, fixed.or_one ? ", or less than 2" : ""),
      fmt::format("if the export baked in an example's size, keep it symbolic and export again; "
                  "if {} is all you need, pass --dim {}={}",
                  fixed.size, dim.name, fixed.size));
  if (condition != Eq(dim.dim, fixed.size)) {
    warning.notes.push_back(fmt::format("the node requires `{}`", condition));
  }
  return warning;
}

Diagnostic PinnedTogetherWarning(const Compilation& compilation, const SizeCondition& pin) {
  std::vector<std::string> names;
  for (const SymbolId symbol : SymbolsOf(pin.condition)) {
    names.push_back(fmt::format("`{}`", compilation.solution.env->symbol(symbol).name));
  }
  return TypedDiagnosticAt(
      compilation, pin.node,
      fmt::format("{} are declared dynamic, but {} works only if `{}`", JoinWords(names, "and"),
                  NameNode(compilation.model, pin.node), pin.condition),
      "if the export baked in an example's sizes, keep them symbolic and export again; "
      "if those are all you need, bind them with --dim");
}

}  // namespace

void LintDynamicDims(const Compilation& compilation, Findings& findings) {
  if (FailsAtBoundSizes(findings)) return;
  const FixedSizes fixed = FindFixedSizes(compilation);
  absl::flat_hash_set<Dim> settled;  // By the user, or by a warning.
  for (const InputDim& dim : compilation.solution.input_dims) {
    if (FindBoundDim(compilation.spec, dim) != nullptr) {
      settled.insert(dim.dim);
    } else if (const auto found = fixed.alone.find(dim.dim); found != fixed.alone.end()) {
      findings.Report(checks::kDimNotDynamic, OneSizeWarning(compilation, dim, found->second));
      settled.insert(dim.dim);
    }
  }
  for (const SizeCondition& pin : fixed.together) {
    bool is_news = true;
    for (const SymbolId symbol : SymbolsOf(pin.condition)) {
      is_news &= settled.insert(compilation.solution.env->SymbolDim(symbol)).second;
    }
    if (is_news) findings.Report(checks::kDimNotDynamic, PinnedTogetherWarning(compilation, pin));
  }
}

}  // namespace bbc::core
