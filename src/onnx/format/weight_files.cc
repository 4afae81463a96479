#include "onnx/format/weight_files.h"

#include <algorithm>
#include <system_error>

namespace bbc::core {

InputFile WeightFile::Open() const {
  try {
    InputFile file(path);
    if (file.status().IsSameVersion(status)) return file;
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
  }
  throw FileChanged{path};
}

bool IsInsideFolder(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

// The second folder is for the Hugging Face cache, where a model and its weights are links into
// one folder of blobs. ONNX Runtime has the same rule.
std::optional<std::filesystem::path> ResolveLocation(const std::filesystem::path& model,
                                                     std::string_view location) {
  namespace fs = std::filesystem;
  if (location.starts_with('/') || location.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  const fs::path named = fs::absolute(model);
  const fs::path folder = fs::weakly_canonical(named.parent_path());
  const auto is_allowed = [&](const fs::path& path) {
    return IsInsideFolder(path, folder) ||
           IsInsideFolder(path, fs::weakly_canonical(named).parent_path());
  };
  std::error_code error;
  fs::path found = fs::canonical(folder / location, error);
  if (!is_allowed(error ? (folder / location).lexically_normal() : found)) return std::nullopt;
  if (error) throw std::system_error(error);
  return found;
}

}  // namespace bbc::core
