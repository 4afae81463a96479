#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "bindings/document.h"
#include "bindings/spec.h"
#include "diag/findings.h"
#include "project/glob.h"

namespace bbc::core {

// From the root, without following links: a model belongs where the repository shows it.
std::filesystem::path AbsolutePath(const std::filesystem::path& path);

// One bbc.json.
class Project {
 public:
  // The positions under `models` of the entries that apply to a model.
  using Matches = std::vector<std::size_t>;

  explicit Project(const std::filesystem::path& file);

  // What is wrong with the file itself.
  const Findings& findings() const { return findings_; }

  // Both note which globs have matched.
  bool Excludes(const std::filesystem::path& path);
  Matches Match(const std::filesystem::path& model);

  Spec SpecFor(const Matches& matches, Findings& findings) const;
  // Looks at the files on disk, so that the answer is the same whichever models were named.
  void ReportUnusedGlobs(Findings& findings) const;

 private:
  struct Entry {
    Glob glob;
    const JsonValue* json = nullptr;
    bool has_matched = false;
  };

  std::filesystem::path file_;
  std::filesystem::path folder_;
  Findings findings_;
  Document document_;
  std::vector<Entry> excluded_;
  std::vector<Entry> models_;
};

// Finds the nearest bbc.json at or above a folder, and reads each once.
class ProjectFinder {
 public:
  // Of the folder that holds `path`. Null if there is none.
  Project* Around(const std::filesystem::path& path);
  const std::vector<std::unique_ptr<Project>>& found() const { return found_; }

 private:
  std::map<std::filesystem::path, Project*> by_folder_;
  std::vector<std::unique_ptr<Project>> found_;
};

}  // namespace bbc::core
