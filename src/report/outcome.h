#pragma once

#include <span>
#include <string>

#include "bbc/outcome.h"

namespace bbc::core {

std::string OutcomeAsText(const Outcome& outcome);
std::string TallyAsText(std::span<const Outcome> outcomes);
std::string OutcomesAsJson(std::span<const Diagnostic> diagnostics,
                           std::span<const Outcome> outcomes);

}  // namespace bbc::core
