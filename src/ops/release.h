#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace bbc::core {

// A minor release of ONNX Runtime: 1.`minor`.
struct Release {
  int minor = 0;
  auto operator<=>(const Release&) const = default;
};

// The catalogue has every release between these two.
Release OldestRelease();
Release NewestRelease();
// "1.20"
std::string ToString(Release release);
// Reads "onnxruntime", which is the newest, "onnxruntime@1.20" or "onnxruntime@1.20.1". Nothing
// for any other text, and for a release that the catalogue lacks.
std::optional<Release> ParseRuntime(std::string_view text);

// Nothing for a domain of which the release takes any version, since it has no op of it.
std::optional<int> NewestOpset(Release release, std::string_view domain);
int NewestIrVersion(Release release);

}  // namespace bbc::core
