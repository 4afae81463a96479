#include "project/model_files.h"

#include <algorithm>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "diag/checks/load.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

namespace fs = std::filesystem;

bool IsModelName(const std::string& name) {
  return (absl::EndsWithIgnoreCase(name, ".onnx") || absl::EndsWithIgnoreCase(name, ".onnxtxt")) &&
         !absl::EndsWithIgnoreCase(name, ".typed.onnx");
}

bool IsExcluded(const fs::path& path, ProjectFinder& projects) {
  Project* project = projects.Around(path);
  return project != nullptr && project->Excludes(path);
}

class FolderSearch {
 public:
  // What is in a folder that was named although it is excluded is wanted too.
  FolderSearch(const fs::path& root, ProjectFinder& projects, Findings& findings)
      : root_(root),
        projects_(projects),
        findings_(findings),
        overruled_(IsExcluded(root, projects) ? projects.Around(root) : nullptr) {}

  std::vector<fs::path> Run() && {
    while (!folders_.empty()) {
      const fs::path folder = std::move(folders_.extract(folders_.begin()).value());
      try {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder)) Visit(entry);
      } catch (const fs::filesystem_error& error) {
        Refuse(folder, "cannot search this folder: " + error.code().message(),
               "check its permissions, or name the models one by one");
      }
    }
    if (models_.empty() && !has_left_out_) {
      Refuse(root_, fmt::format("there is no .onnx or .onnxtxt file in `{}`", root_.string()),
             "check the path; hidden files and *.typed.onnx are checked only when named");
    }
    std::ranges::sort(models_);
    return std::move(models_);
  }

 private:
  // Links to files are followed. Links to folders are not, since they may form a cycle.
  void Visit(const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.')) return;
    std::error_code broken;
    const bool is_folder = entry.is_directory(broken);
    if (is_folder ? entry.is_symlink() : !IsModelName(name)) return;
    if (projects_.Around(entry) != overruled_ && IsExcluded(entry, projects_)) {
      has_left_out_ = true;
    } else if (is_folder) {
      folders_.insert(entry.path());
    } else {
      models_.push_back(root_ == "." ? entry.path().lexically_normal() : entry.path());
    }
  }

  void Refuse(const fs::path& folder, std::string message, std::string help) {
    has_left_out_ = true;
    findings_.Report(
        checks::kCannotRead,
        {.message = std::move(message), .place = {.file = folder}, .help = std::move(help)});
  }

  const fs::path& root_;
  ProjectFinder& projects_;
  Findings& findings_;
  const Project* overruled_;
  std::set<fs::path> folders_ = {root_};
  std::vector<fs::path> models_;
  bool has_left_out_ = false;
};

}  // namespace

std::vector<fs::path> FindModels(std::span<const fs::path> paths, bool force_exclude,
                                 ProjectFinder& projects, Findings& findings) {
  std::vector<fs::path> models;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& model) {
    if (seen.insert(AbsolutePath(model)).second) models.push_back(model);
  };
  for (const fs::path& path : paths) {
    if (force_exclude && IsExcluded(path, projects)) continue;
    if (std::error_code reported_on_loading; fs::is_directory(path, reported_on_loading)) {
      std::ranges::for_each(FolderSearch(path, projects, findings).Run(), add);
    } else {
      add(path);
    }
  }
  return models;
}

}  // namespace bbc::core
