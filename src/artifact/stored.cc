#include "artifact/stored.h"

#include <utility>

#include "bindings/notation.h"
#include "bindings/read_spec.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// As `--target` does, which leaves the other keys of a target as they are.
bool OnlyNamesRuntime(const Target& target) {
  return !target.runtime.empty() && !LimitsNodes(target) && !target.ir_version &&
         target.opsets.empty();
}

}  // namespace

std::map<std::string, std::int64_t> FixedDimsOf(RecordedDims dims) {
  std::map<std::string, std::int64_t> fixed;
  for (const ArtifactRecord::InputDim& dim : dims) {
    if (dim.fixed) fixed.emplace(dim.name, *dim.fixed);
  }
  return fixed;
}

std::optional<KeptRequirements> KeptRequirementsOf(const ArtifactRecord& record,
                                                   const Model& model) {
  if (!record.simplified) return std::nullopt;
  KeptRequirements kept{.ranges = record.promised_ranges};
  for (const auto& dim : record.input_dims) kept.dims.push_back({dim.name, dim.input, dim.axis});
  for (const auto& [text, origin] : record.requirements) {
    kept.requirements.push_back({text,
                                 {.file = model.file,
                                  .function = origin.function,
                                  .node = origin.node,
                                  .op = origin.op,
                                  .value = origin.output}});
  }
  return kept;
}

Spec WithDimIdentifiers(Spec spec, RecordedDims dims) {
  for (const ArtifactRecord::InputDim& dim : dims) {
    if (auto entry = spec.dims.extract(dim.declared_name)) {
      entry.key() = dim.name;
      spec.dims.insert(std::move(entry));
    }
  }
  return spec;
}

Spec StoredSpec(const ArtifactRecord& record, const Model& model, Findings& findings) {
  return ReadSpec(record.bindings, fmt::format("{} (stored bindings)", model.file), findings);
}

std::vector<std::string> TakenFromStored(const Spec& given, const Spec& stored) {
  std::vector<std::string> taken;
  const auto by_entry = [&](std::string_view key, auto member, auto spell) {
    for (const auto& [name, entry] : stored.*member) {
      if (!(given.*member).contains(name))
        taken.push_back(fmt::format("{}.{} = {}", key, name, spell(entry)));
    }
  };
  const auto as_whole = [&](std::string_view key, auto member, auto name_of) {
    if (!(given.*member).empty()) return;
    for (const auto& entry : stored.*member)
      taken.push_back(fmt::format("{}.{}", key, name_of(entry)));
  };
  by_entry("dims", &Spec::dims, [](const DimSpec& dim) { return ToString(dim); });
  by_entry("inputs", &Spec::inputs, [](const InputSpec& input) { return ToString(input); });
  by_entry("outputs", &Spec::outputs, [](const InputSpec& output) { return ToString(output); });
  by_entry("rules", &Spec::rules,
           [](Level level) { return kLevelNames.at(static_cast<std::size_t>(level)); });
  as_whole("slots", &Spec::slots, [](const auto& slot) { return slot.name; });
  as_whole("types", &Spec::types, [](const auto& type) { return type.node.id; });
  as_whole("ops", &Spec::ops, [](const auto& op) { return op.name; });
  if (stored.target &&
      (!given.target || (OnlyNamesRuntime(*given.target) && !OnlyNamesRuntime(*stored.target)))) {
    taken.emplace_back("target");
  }
  return taken;
}

Spec WithStoredSpec(Spec given, Spec stored) {
  given.dims.merge(stored.dims);
  given.inputs.merge(stored.inputs);
  given.outputs.merge(stored.outputs);
  given.rules.merge(stored.rules);
  if (given.slots.empty()) given.slots = std::move(stored.slots);
  if (given.types.empty()) given.types = std::move(stored.types);
  if (given.ops.empty()) given.ops = std::move(stored.ops);
  if (given.target && stored.target && OnlyNamesRuntime(*given.target)) {
    stored.target->runtime = given.target->runtime;
    given.target.reset();
  }
  if (!given.target) given.target = std::move(stored.target);
  return given;
}

}  // namespace bbc::core
