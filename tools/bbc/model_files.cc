#include "model_files.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <system_error>
#include <utility>

#include "fmt/format.h"

namespace bbc::cli {
namespace {

namespace fs = std::filesystem;

bool IsModelName(const std::string& name) {
  return (NameEndsWith(name, ".onnx") || NameEndsWith(name, ".onnxtxt")) &&
         !NameEndsWith(name, ".typed.onnx");
}

Diagnostic FolderFault(const fs::path& folder, std::string message, std::string help) {
  return {.name = "cannot-read",
          .message = std::move(message),
          .place = {.file = folder},
          .help = std::move(help)};
}

// Links to files are followed. Links to folders are not, since they may form a cycle.
std::vector<fs::path> ModelsBelow(const fs::path& root, std::vector<Diagnostic>& faults) {
  std::vector<fs::path> models;
  for (std::set<fs::path> folders = {root}; !folders.empty();) {
    const fs::path folder = std::move(folders.extract(folders.begin()).value());
    try {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (name.starts_with('.')) continue;
        if (!entry.is_symlink() && entry.is_directory()) {
          folders.insert(entry.path());
        } else if (std::error_code broken; IsModelName(name) && !entry.is_directory(broken)) {
          models.push_back(root == "." ? entry.path().lexically_normal() : entry.path());
        }
      }
    } catch (const fs::filesystem_error& error) {
      faults.push_back(FolderFault(folder, "cannot search this folder: " + error.code().message(),
                                   "check its permissions, or name the models one by one"));
    }
  }
  std::ranges::sort(models);
  return models;
}

}  // namespace

bool NameEndsWith(const fs::path& path, std::string_view ending) {
  std::string name = path.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name.ends_with(ending);
}

ModelFiles FindModels(std::span<const std::string> paths) {
  ModelFiles files;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& model) {
    if (seen.insert(model.lexically_normal()).second) files.paths.push_back(model);
  };
  for (const fs::path path : paths) {
    if (std::error_code reported_on_loading; !fs::is_directory(path, reported_on_loading)) {
      add(path);
      continue;
    }
    const std::size_t earlier_faults = files.faults.size();
    const std::vector<fs::path> models = ModelsBelow(path, files.faults);
    std::ranges::for_each(models, add);
    if (models.empty() && files.faults.size() == earlier_faults) {
      files.faults.push_back(FolderFault(
          path, fmt::format("there is no .onnx or .onnxtxt file in `{}`", path.string()),
          "check the path; hidden files and *.typed.onnx are checked only when named"));
    }
  }
  return files;
}

}  // namespace bbc::cli
