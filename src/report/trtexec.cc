#include "report/trtexec.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report/escape.h"

namespace bbc::core {
namespace {

std::string AsShellWord(std::string_view text) {
  const auto is_inert = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_.:,/-", c);
  };
  if (std::ranges::all_of(text, is_inert)) return std::string(text);
  return fmt::format("'{}'", absl::StrReplaceAll(PrintableInFull(text), {{"'", R"('\'')"}}));
}

}  // namespace

// trtexec splits an entry at its last colon, so a name may have others.
std::string ProfileAsTrtexecFlags(const ShapeProfile& profile) {
  if (profile.inputs.empty()) return "";
  using Input = ShapeProfile::Input;
  std::vector<std::string> flags;
  for (const auto& [flag, member] :
       {std::pair("min", &Input::min), {"opt", &Input::opt}, {"max", &Input::max}}) {
    std::vector<std::string> entries;
    entries.reserve(profile.inputs.size());
    for (const Input& input : profile.inputs) {
      entries.push_back(fmt::format("{}:{}", input.name, fmt::join(input.*member, "x")));
    }
    flags.push_back(
        fmt::format("--{}Shapes={}", flag, AsShellWord(fmt::to_string(fmt::join(entries, ",")))));
  }
  return fmt::format("{}\n", fmt::join(flags, " "));
}

}  // namespace bbc::core
