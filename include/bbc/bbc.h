#pragma once

// The whole library. docs/library.md is the manual.

// IWYU pragma: begin_exports
#include "bbc/artifact.h"
#include "bbc/baseline.h"
#include "bbc/batch.h"
#include "bbc/bindings.h"
#include "bbc/compiler.h"
#include "bbc/cost.h"
#include "bbc/diagnostic.h"
#include "bbc/diff.h"
#include "bbc/inspection.h"
#include "bbc/observer.h"
#include "bbc/outcome.h"
#include "bbc/planning.h"
#include "bbc/report.h"
#include "bbc/result.h"
#include "bbc/rule.h"
#include "bbc/simplification.h"
#include "bbc/storage.h"
#include "bbc/typed_model.h"
#include "bbc/types.h"
#include "bbc/version.h"
#include "bbc/write_options.h"
// IWYU pragma: end_exports
