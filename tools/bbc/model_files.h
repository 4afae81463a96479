#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"

namespace bbc::cli {

struct ModelFiles {
  std::vector<std::filesystem::path> paths;  // As given, each folder's sorted, without repeats.
  std::vector<Diagnostic> faults;            // Folders that cannot be read or hold no model.
};

// A folder stands for the .onnx and .onnxtxt files below it, but for artifacts and what is hidden.
ModelFiles FindModels(std::span<const std::string> paths);

}  // namespace bbc::cli
