#pragma once

#include "arguments.h"
#include "bbc/compiler.h"
#include "bbc/report.h"

// Gives the flags their meaning.
namespace bbc::cli {

// Throws UsageError for a malformed --dim or --level.
Compiler CompilerFor(const Arguments& arguments);
Format FormatFor(const Arguments& arguments);

// Throws UsageError if there is no such diagnostic.
CatalogueEntry FindRule(std::string_view name);

}  // namespace bbc::cli
