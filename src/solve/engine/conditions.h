#pragma once

#include "solve/engine/scopes.h"
#include "solve/solution.h"

// States the conditions of a solution, so that no requirement rests on an assumption.
namespace bbc::core {

// A requirement that was derived after an assumption is excused where that does not hold.
void StateConditions(const Scope& outermost, Solution& solution);

// Takes back the excuses that `certain`, which assumes nothing, shows to be needless. Adds the
// requirements that the assumptions hid, and drops the assumptions that those imply.
void Corroborate(Solution& solution, const Solution& certain);

}  // namespace bbc::core
