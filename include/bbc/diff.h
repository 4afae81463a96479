#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/report.h"
#include "bbc/typed_model.h"

namespace bbc {

// One way in which two models differ for a caller.
struct Change {
  std::string subject;  // "input", "output", "requirement", "opset", "ir-version" or "runtime".
  std::string name;     // Of the input, the output or the opset's domain.
  std::string before;   // Each is empty where that model lacks it.
  std::string after;
  std::string message;
  // A call that suited the old model may fail on the new one, or get another type or shape.
  bool breaking = false;
  std::map<std::string, std::int64_t> sizes{};  // If found: the old model's dims in such a call.
};

struct Difference {
  std::vector<Change> changes;
  // The errors of the new model, and those of the old one if they kept it from being compared.
  std::vector<Diagnostic> diagnostics;
  Status status = Status::kOk;  // kErrors also if a change is breaking.
};

// Names of nodes and dims, and weights, are no change.
BBC_API Difference Diff(const TypedModel& old_model, const TypedModel& new_model);

// Text, or JSON that also holds the diagnostics.
BBC_API std::string Render(const Difference& difference, Format format = Format::kText);

}  // namespace bbc
