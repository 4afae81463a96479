#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dims/env.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"

// Exact evaluation of a condition at all values of one symbol. Taken in steps of a suitable period,
// a formula is linear between a few breakpoints, so each residue needs only a few evaluations.
namespace bbc::core {

// A sweep over more residues than this is not complete.
inline constexpr std::int64_t kMaxSweepResidues = 4096;

// The values first, first + period, ... up to last, which may be kNoUpperEnd.
struct SweepRun {
  std::int64_t first = 0;
  std::int64_t last = 0;
  bool holds = false;
};

// Values at which a given condition fails or the condition divides by zero are in no run.
struct Sweep {
  std::int64_t period = 1;
  std::vector<SweepRun> runs;  // Those of one residue are consecutive and ascending.
  bool complete = false;       // Otherwise the runs are right, but some are missing.

  bool Has(bool holds) const;
};

struct SweepLine {
  SymbolId symbol;
  IntRange range;
  SymbolValues others;                     // Where the other symbols stand.
  std::span<const CondNode* const> given;  // Only values at which these hold count.
  bool stop_when_mixed = false;            // It is enough to see the condition hold and fail.
};

Sweep SweepCondition(const CondNode& condition, const SweepLine& line);

// For a condition on one symbol, over what has been learned about that symbol alone.
Sweep SweepSoleSymbol(const CondNode& condition, bool stop_when_mixed);

}  // namespace bbc::core
