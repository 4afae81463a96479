#include "project/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstddef>
#include <system_error>

#include "absl/strings/str_split.h"

namespace bbc::core {

Glob::Glob(std::string_view pattern)
    : parts_(absl::StrSplit(pattern, absl::ByAnyChar("/\\"), absl::SkipEmpty())) {
  std::erase(parts_, ".");
}

bool Glob::Matches(const std::filesystem::path& relative) const {
  // Whether the first so many parts match the names so far.
  std::vector<bool> reached(parts_.size() + 1);
  reached[0] = !parts_.empty();
  const auto skip_wildcards = [&] {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (reached[i] && parts_[i] == "**") reached[i + 1] = true;
    }
  };
  skip_wildcards();
  for (const std::filesystem::path& name : relative) {
    if (reached.back()) break;
    for (std::size_t i = parts_.size(); i-- > 0;) {
      if (!reached[i] || parts_[i] == "**") continue;
      reached[i] = false;
      // A file's own name may hold brackets.
      if (parts_[i] == name || ::fnmatch(parts_[i].c_str(), name.c_str(), 0) == 0) {
        reached[i + 1] = true;
      }
    }
    skip_wildcards();
  }
  return reached.back();
}

bool Glob::MatchesAnyBelow(const std::filesystem::path& folder) const {
  namespace fs = std::filesystem;
  fs::path start = folder;
  for (const std::string& part : parts_) {
    if (part.find_first_of("*?[") != std::string::npos) break;
    start /= part;
  }
  std::error_code unreadable;
  if (Matches(start.lexically_relative(folder))) return fs::exists(start, unreadable);
  fs::recursive_directory_iterator entry(start, fs::directory_options::skip_permission_denied,
                                         unreadable);
  for (; entry != fs::recursive_directory_iterator(); entry.increment(unreadable)) {
    if (Matches(entry->path().lexically_relative(folder))) return true;
    if (entry->path().filename().native().starts_with('.')) entry.disable_recursion_pending();
  }
  return false;
}

}  // namespace bbc::core
