#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "onnx/format/file.h"

namespace bbc::core {

// A file of external data, as the loader found it.
struct WeightFile {
  std::filesystem::path path;  // Absolute, and through no link.
  FileStatus status;

  // Throws FileChanged if it is no longer that file.
  InputFile Open() const;
};

// By location, as the model spells it. No other file is ever read for a model.
using WeightFiles = std::map<std::string, WeightFile, std::less<>>;

// Where the system finds `location` from the model's folder. Nothing if that is outside both that
// folder and the one that `model` itself resolves to. Throws std::system_error.
std::optional<std::filesystem::path> ResolveLocation(const std::filesystem::path& model,
                                                     std::string_view location);

// Both are absolute, and through no link.
bool IsInsideFolder(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace bbc::core
