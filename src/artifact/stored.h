#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "artifact/record.h"
#include "bindings/spec.h"
#include "compilation/kept_requirements.h"
#include "diag/findings.h"
#include "ir/model.h"

// The bindings that an artifact was compiled with.
namespace bbc::core {

using RecordedDims = std::span<const ArtifactRecord::InputDim>;

std::map<std::string, std::int64_t> FixedDimsOf(RecordedDims dims);

// Nothing unless the artifact was simplified.
std::optional<KeptRequirements> KeptRequirementsOf(const ArtifactRecord& record,
                                                   const Model& model);

// An artifact knows its dims only by their identifiers, so the spec's `dims` are renamed to those.
Spec WithDimIdentifiers(Spec spec, RecordedDims dims);

Spec StoredSpec(const ArtifactRecord& record, const Model& model, Findings& findings);

// What WithStoredSpec takes from `stored`, an entry a line: "dims.sequence = 1..128", "target".
std::vector<std::string> TakenFromStored(const Spec& given, const Spec& stored);

// `given`, with what it leaves out taken from `stored`: dims, inputs, outputs and levels one by
// one, and each other key as a whole.
Spec WithStoredSpec(Spec given, Spec stored);

}  // namespace bbc::core
