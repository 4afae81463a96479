#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// A node, one of its values, or a value that no node reads.
struct TargetSite {
  NodeId node;
  ValueId value;
};

struct TargetRefusal {
  std::string message;
  std::string help;
};

// Reports what one target cannot run, once for each cause.
class TargetReport {
 public:
  TargetReport(const Compilation& compilation, std::string label, Findings& findings);

  // "this target", or "the target of `compute`".
  const std::string& label() const { return label_; }
  // Nothing is said of a value that is left out, never computed, or follows from an error.
  bool IsSilent(ValueId value) const;

  void Refuse(const Check& check, std::string_view cause, TargetSite site,
              absl::FunctionRef<TargetRefusal()> why);
  // `property` is "type" or "shape".
  void CannotTell(std::string_view property, TargetSite site);

 private:
  const Compilation& compilation_;
  std::string label_;
  Findings& findings_;
};

}  // namespace bbc::core
