#include "artifact/stored.h"

#include <utility>

#include "bindings/read_spec.h"
#include "fmt/format.h"

namespace bbc::core {

std::map<std::string, std::int64_t> FixedDimsOf(RecordedDims dims) {
  std::map<std::string, std::int64_t> fixed;
  for (const ArtifactRecord::InputDim& dim : dims) {
    if (dim.fixed) fixed.emplace(dim.name, *dim.fixed);
  }
  return fixed;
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

Spec WithStoredSpec(Spec given, Spec stored) {
  given.dims.merge(stored.dims);
  given.inputs.merge(stored.inputs);
  given.rules.merge(stored.rules);
  if (given.slots.empty()) given.slots = std::move(stored.slots);
  if (given.types.empty()) given.types = std::move(stored.types);
  if (given.ops.empty()) given.ops = std::move(stored.ops);
  if (!given.target) given.target = std::move(stored.target);
  return given;
}

}  // namespace bbc::core
