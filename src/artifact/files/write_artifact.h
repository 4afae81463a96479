#pragma once

#include <filesystem>

#include "bbc/write_options.h"
#include "diag/findings.h"
#include "onnx/emit.h"

namespace bbc::core {

// Writes the model to `path` and its external tensors to `path`.data. On failure, what was there
// before stays.
bool WriteArtifactFiles(const Emission& emission, const std::filesystem::path& path,
                        const WriteOptions& options, const Progress& progress, Findings& findings);

}  // namespace bbc::core
