#pragma once

#include <filesystem>
#include <string_view>

#include "diag/findings.h"
#include "ir/model.h"

namespace bbc::core {

// Writes an SVG picture of a model with the care that an artifact gets: whole or not at all,
// through no link, and no more readable than the model. It replaces only another SVG file.
void WritePicture(const Model& model, std::string_view svg, const std::filesystem::path& path,
                  Findings& findings);

}  // namespace bbc::core
