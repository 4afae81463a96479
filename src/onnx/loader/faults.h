#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "diag/findings.h"
#include "ir/model.h"

namespace bbc::core {

// The model as a whole, or a part of it.
using FaultSite = std::variant<std::monostate, BodyId, NodeId, ValueId>;

struct FaultText {
  std::string message;
  std::string help;
  std::vector<std::string> notes;
};

// Holds the loader's diagnostics until the model is complete enough to say where they are.
class LoadFaults {
 public:
  // Faults of one check and `cause` collapse into the first. So do all past the first few causes.
  void Add(const Check& check, FaultSite site, std::string_view cause,
           absl::FunctionRef<FaultText()> describe);

  void Deliver(const Model& model, Findings& findings) &&;

 private:
  struct Origin {
    const Check* check;
    FaultSite site;
  };

  Findings held_;
  std::vector<Origin> origins_;  // One for each of `held_`.
  std::map<const Check*, int> causes_;
};

}  // namespace bbc::core
