#include "project/project.h"

#include <algorithm>
#include <string>
#include <system_error>

#include "bindings/read_spec.h"
#include "diag/checks/interface.h"
#include "fmt/format.h"

namespace bbc::core {

std::filesystem::path AbsolutePath(const std::filesystem::path& path) {
  std::error_code no_working_folder;
  const std::filesystem::path absolute =
      std::filesystem::absolute(path, no_working_folder).lexically_normal();
  return absolute.has_filename() ? absolute : absolute.parent_path();
}

Project::Project(const std::filesystem::path& file)
    : file_(file.lexically_proximate(AbsolutePath("."))),
      folder_(file.parent_path()),
      document_(ReadDocumentFile(file_, DocumentKind::kProject, findings_).value_or(Document())) {
  for (const JsonValue& entry : ItemsUnder(document_.root, "exclude")) {
    excluded_.push_back({Glob(entry.text), &entry});
  }
  for (const JsonValue& entry : ItemsUnder(document_.root, "models")) {
    models_.push_back({Glob(entry.key), &entry});
  }
}

bool Project::Excludes(const std::filesystem::path& path) {
  const std::filesystem::path relative = AbsolutePath(path).lexically_relative(folder_);
  const auto entry = std::ranges::find_if(
      excluded_, [&](const Entry& each) { return each.glob.Matches(relative); });
  if (entry == excluded_.end()) return false;
  entry->has_matched = true;
  return true;
}

Project::Matches Project::Match(const std::filesystem::path& model) {
  const std::filesystem::path relative = AbsolutePath(model).lexically_relative(folder_);
  Matches matches;
  for (std::size_t i = 0; i < models_.size(); ++i) {
    if (!models_[i].glob.Matches(relative)) continue;
    models_[i].has_matched = true;
    matches.push_back(i);
  }
  return matches;
}

Spec Project::SpecFor(const Matches& matches, Findings& findings) const {
  Spec spec;
  for (const std::size_t index : matches) {
    const JsonValue& entry = *models_[index].json;
    if (entry.kind == JsonValue::Kind::kObject) {
      AddToSpec(document_, entry, spec, findings);
      continue;
    }
    std::string path = entry.text;
    std::ranges::replace(path, '\\', '/');
    if (const auto file =
            ReadDocumentFile(file_.parent_path() / path, DocumentKind::kSpec, findings)) {
      AddToSpec(*file, file->root, spec, findings);
    }
  }
  return spec;
}

void Project::ReportUnusedGlobs(Findings& findings) const {
  const auto check = [&](const Entry& entry, const std::string& text, std::size_t offset) {
    if (entry.has_matched || entry.glob.MatchesAnyBelow(folder_)) return;
    const bool matches_deeper = Glob("**/" + text).MatchesAnyBelow(folder_);
    findings.Report(
        checks::kUnusedGlob,
        document_.At(
            offset, fmt::format("`{}` matches no file", text),
            matches_deeper
                ? fmt::format("globs start at this file's folder; `**/{}` matches at any depth",
                              text)
                : "correct it, or remove it"));
  };
  for (const Entry& entry : excluded_) check(entry, entry.json->text, entry.json->offset);
  for (const Entry& entry : models_) check(entry, entry.json->key, entry.json->key_offset);
}

Project* ProjectFinder::Around(const std::filesystem::path& path) {
  const std::filesystem::path absolute = AbsolutePath(path);
  if (!absolute.has_relative_path()) return nullptr;
  const std::filesystem::path folder = absolute.parent_path();
  if (const auto known = by_folder_.find(folder); known != by_folder_.end()) return known->second;
  std::error_code unreadable;
  const std::filesystem::path file = folder / "bbc.json";
  const bool is_here = std::filesystem::exists(std::filesystem::symlink_status(file, unreadable));
  return by_folder_[folder] =
             is_here ? found_.emplace_back(std::make_unique<Project>(file)).get() : Around(folder);
}

}  // namespace bbc::core
