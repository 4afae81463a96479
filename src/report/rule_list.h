#pragma once

#include <span>
#include <string>

#include "bbc/report.h"

// What `bbc rules` shows.
namespace bbc::core {

// One entry is explained; several are listed, one a line.
std::string CatalogueAsText(std::span<const CatalogueEntry> entries);
std::string CatalogueAsJson(std::span<const CatalogueEntry> entries);

}  // namespace bbc::core
