#pragma once

#include "bbc/report.h"
#include "bbc/result.h"
#include "report/inspection.h"

namespace bbc::core {

// Adds what `bbc inspect` shows at the page's sample sizes.
void MeasureForPage(const Result& result, const InspectOptions& options, InspectionPage& page);

}  // namespace bbc::core
