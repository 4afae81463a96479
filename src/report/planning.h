#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "bbc/cost.h"
#include "bbc/planning.h"
#include "report/inspection.h"
#include "report/table.h"

// The parts of `bbc inspect` on the arena, the cost and each value.
namespace bbc::core {

std::vector<TableRow> ArenaRows(const ArenaPlan& plan);
std::string CostAsText(const Cost& cost);
std::string ValueListAsText(std::span<const ListedValue> values);

// Sets `arena` if there is a plan, and `diagnostics` if it has any.
void AddPlanJson(const ArenaPlan& plan, Json& json);
Json CostJson(const Cost& cost);
Json ListedValueJson(const ListedValue& listed);

}  // namespace bbc::core
