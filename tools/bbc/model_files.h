#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/diagnostic.h"

namespace bbc::cli {

struct ModelFiles {
  std::vector<std::filesystem::path> paths;  // As given, each folder's sorted, without repeats.
  std::vector<Diagnostic> faults;            // Folders that cannot be read or hold no model.
};

// In any case; `ending` is in lower case.
bool NameEndsWith(const std::filesystem::path& path, std::string_view ending);

// A folder stands for the .onnx and .onnxtxt files below it, but for artifacts and what is hidden.
ModelFiles FindModels(std::span<const std::string> paths);

}  // namespace bbc::cli
