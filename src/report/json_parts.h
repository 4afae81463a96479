#pragma once

#include "base/json.h"
#include "bbc/diagnostic.h"
#include "bbc/types.h"

// What several JSON documents hold.
namespace bbc::core {

Json PlaceJson(const Place& place);
Json SourceJson(const ExportedFrom& from);
// Its name, type and shape.
Json ValueJson(const bbc::Value& value);
Json ConditionJson(const Condition& condition);
Json DiagnosticJson(const Diagnostic& diagnostic);

}  // namespace bbc::core
