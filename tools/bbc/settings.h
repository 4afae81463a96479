#pragma once

#include "arguments.h"
#include "bbc/batch.h"
#include "bbc/report.h"

// Gives the flags their meaning.
namespace bbc::cli {

// Throws UsageError for a malformed flag.
Settings SettingsFor(const Arguments& arguments);
Format FormatFor(const Arguments& arguments);

// Throws UsageError if there is no such diagnostic.
CatalogueEntry FindRule(std::string_view name);

}  // namespace bbc::cli
