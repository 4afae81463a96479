#include "check/runtime/refusal.h"

#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {

std::string AdviseRelease(Release release, absl::FunctionRef<bool(Release)> serves) {
  for (Release later{release.minor + 1}; later <= NewestRelease(); ++later.minor) {
    if (serves(later)) return fmt::format("use {}, the first that takes it", RuntimeName(later));
  }
  for (Release earlier{release.minor - 1}; earlier >= OldestRelease(); --earlier.minor) {
    if (serves(earlier)) return fmt::format("use {}, the last that takes it", RuntimeName(earlier));
  }
  return "";
}

std::string Alternatives(std::vector<std::string> advice) {
  std::erase(advice, "");
  return fmt::to_string(fmt::join(advice, "; or "));
}

}  // namespace bbc::core
