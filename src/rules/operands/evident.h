#pragma once

#include "solve/rule.h"

// Some faults against the specification stop a model only when ONNX's own inference sees them at
// load, since kernels let them pass. They are errors only where it surely does.
namespace bbc::core {

// Whether the input is a weight or the result of a Constant.
bool IsLiteral(RuleContext& context, int input);
// Whether ONNX's inference knows the input's rank. False when in doubt, and the artifact then does
// not tell it: ask only where there is such a fault.
bool RankIsEvident(RuleContext& context, int input);

// As RequireRankBetween, if the rank is evident or if the input is a literal.
void RequireEvidentRank(RuleContext& context, int input, int min, int max = kMaxRank);
void RequireLiteralRank(RuleContext& context, int input, int rank);

}  // namespace bbc::core
