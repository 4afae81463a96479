#include "check/keep_requirements.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "check/sizes/violations.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "ir/value_index.h"

namespace bbc::core {
namespace {

// Reads kept conditions. The bindings may since have fixed their dims, or named them otherwise.
class KeptConditionReader {
 public:
  KeptConditionReader(const Compilation& compilation, const KeptRequirements& kept) {
    ValueIndex names;
    for (const auto& [name, input, axis] : kept.dims) {
      written_.NewSymbol({.name = name});
      const ValueId value = names.Find(compilation.model, input, "");
      present_.push_back(value ? compilation.solution.values[value].fact->shape[axis] : Dim());
    }
  }

  Cond Read(std::string_view text) {
    return Substitute(written_.ParseCond(text).value_or(Cond()),
                      [&](SymbolId id) { return std::optional(present_[id.index()]); });
  }

 private:
  DimEnv written_;
  std::vector<Dim> present_;
};

void ReportBroken(const Compilation& compilation, Place origin, std::string message,
                  Findings& findings) {
  origin.file = compilation.model.file;
  findings.Report(
      checks::kRequirementViolated,
      {.message = std::move(message),
       .place = std::move(origin),
       .notes = {"the model was simplified, and equals its source only where this holds"},
       .help = "bind sizes that meet it, or compile the original model"});
}

// Reports those of `conditions` that the bindings break. The solution's requirements are left
// empty.
void JudgeKept(Compilation& compilation, const std::vector<Cond>& conditions,
               const std::vector<KeptRequirements::Requirement>& written, Findings& findings) {
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const auto& [text, origin] = written[i];
    if (conditions[i].is_false() || !conditions[i].known()) {
      ReportBroken(compilation, origin,
                   fmt::format("this model needs `{}`, which the bindings do not meet", text),
                   findings);
      continue;
    }
    compilation.solution.requirements = {{conditions[i], NodeId()}};
    for (Violation& violation : FindViolations(compilation.spec, compilation.solution)) {
      ReportBroken(compilation, origin, std::move(violation.message), findings);
    }
  }
  compilation.solution.requirements.clear();
}

}  // namespace

KeptRequirements RequirementsToKeep(const Compilation& compilation) {
  const Solution& solution = compilation.solution;
  KeptRequirements kept = compilation.kept.value_or(KeptRequirements());
  kept.dims.clear();
  for (const InputDim& dim : solution.input_dims) {
    kept.dims.push_back(
        {dim.name, std::string(compilation.model.values[dim.input].name), dim.axis});
  }
  for (std::size_t i = kept.requirements.size(); i < solution.requirements.size(); ++i) {
    const auto& [condition, node] = solution.requirements[i];
    kept.requirements.push_back(
        {ToString(condition), node ? PlaceOf(compilation.model, node) : Place()});
  }
  for (const Cond range : BoundRanges(compilation.spec, solution)) {
    if (StageOf(range) != DimStage::kInput) continue;
    std::string text = ToString(range);
    if (std::ranges::count(kept.ranges, text) == 0) kept.ranges.push_back(std::move(text));
  }
  return kept;
}

void KeepRequirements(Compilation& compilation, Findings& findings) {
  if (!compilation.kept) return;
  KeptRequirements& kept = *compilation.kept;
  Solution& solution = compilation.solution;
  const std::vector<SizeCondition> own = std::exchange(solution.requirements, {});
  std::vector<KeptRequirements::Requirement> written = std::exchange(kept.requirements, {});
  const std::size_t first_range = written.size();
  for (std::string& text : std::exchange(kept.ranges, {})) written.push_back({std::move(text), {}});

  KeptConditionReader reader(compilation, kept);
  std::vector<Cond> conditions;
  conditions.reserve(written.size());
  for (const auto& each : written) conditions.push_back(reader.Read(each.text));
  if (!findings.has_errors()) JudgeKept(compilation, conditions, written, findings);

  absl::flat_hash_map<Cond, NodeId> unmatched;
  for (const auto& [condition, node] : own) unmatched.emplace(condition, node);
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    if (conditions[i].node() == nullptr) continue;
    if (i >= first_range) {
      kept.ranges.push_back(ToString(conditions[i]));
      continue;
    }
    const auto same = unmatched.extract(conditions[i]);
    solution.requirements.push_back({conditions[i], same ? same.mapped() : NodeId()});
    kept.requirements.push_back({ToString(conditions[i]), std::move(written[i].origin)});
  }
  if (unmatched.empty()) return;
  const LearningScope scope(*solution.env);
  for (const SizeCondition& each : solution.requirements) solution.env->Learn(each.condition);
  std::ranges::copy_if(own, std::back_inserter(solution.requirements), [&](const auto& each) {
    return unmatched.contains(each.condition) && Prove(each.condition) != Truth::kYes;
  });
}

}  // namespace bbc::core
