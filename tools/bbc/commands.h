#pragma once

#include <optional>

#include "arguments.h"
#include "bbc/diagnostic.h"
#include "bbc/result.h"

// Each throws UsageError, or std::system_error if its output cannot be written.
namespace bbc::cli {

// A command leaves its one model here, so that the process can end without freeing it piece by
// piece.
using KeptResult = std::optional<Result>;

Status CompileModel(const Arguments& arguments, KeptResult& kept);
Status CheckModels(const Arguments& arguments, KeptResult& kept);

Status Inspect(const Arguments& arguments, KeptResult& kept);
Status Explain(const Arguments& arguments, KeptResult& kept);
Status CompareModels(const Arguments& arguments, KeptResult& kept);
Status PrintStartingSpec(const Arguments& arguments, KeptResult& kept);
Status PrintRules(const Arguments& arguments);
Status PrintVersions();

}  // namespace bbc::cli
