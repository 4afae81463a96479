#include "diag/catalogue.h"

#include <algorithm>
#include <span>

#include "diag/checks/bindings.h"
#include "diag/checks/data.h"
#include "diag/checks/driver.h"
#include "diag/checks/interface.h"
#include "diag/checks/lints.h"
#include "diag/checks/load.h"
#include "diag/checks/planning.h"
#include "diag/checks/slots.h"
#include "diag/checks/solve.h"
#include "diag/checks/targets.h"

namespace bbc::core {

std::vector<const Check*> AllChecks() {
  using Area = std::span<const Check* const>;
  std::vector<const Check*> all;
  for (const Area area :
       {Area(checks::kLoadChecks), Area(checks::kBindingChecks), Area(checks::kSlotChecks),
        Area(checks::kSolveChecks), Area(checks::kLintChecks), Area(checks::kInterfaceChecks),
        Area(checks::kDriverChecks), Area(checks::kPlanningChecks), Area(checks::kRuntimeChecks),
        Area(checks::kDataChecks)}) {
    all.insert(all.end(), area.begin(), area.end());
  }
  std::ranges::sort(all, {}, &Check::name);
  return all;
}

const Check* FindCheck(std::string_view name) {
  const std::vector<const Check*> all = AllChecks();
  const auto found = std::ranges::find(all, name, &Check::name);
  return found == all.end() ? nullptr : *found;
}

}  // namespace bbc::core
