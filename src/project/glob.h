#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bbc::core {

// A pattern for paths below some folder. `*`, `?` and `[a-z]` stay within one name, and `**` stands
// for any number of folders. What matches a folder matches all that is in it.
class Glob {
 public:
  // Either slash separates names.
  explicit Glob(std::string_view pattern);

  bool Matches(const std::filesystem::path& relative) const;
  bool MatchesAnyBelow(const std::filesystem::path& folder) const;

 private:
  std::vector<std::string> parts_;
};

}  // namespace bbc::core
