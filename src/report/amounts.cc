#include "report/amounts.h"

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "fmt/format.h"

namespace bbc::core {

std::string BytesText(std::uint64_t bytes) {
  constexpr double kStep = 1024;
  constexpr std::array<std::string_view, 6> kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes) / kStep;
  if (amount < 1) return Counted(static_cast<std::int64_t>(bytes), "byte");
  std::size_t unit = 0;
  for (; amount >= kStep; ++unit) amount /= kStep;
  return fmt::format("{:.1f} {}", amount, kUnits.at(unit));
}

std::string SizesText(const std::map<std::string, std::int64_t>& sizes) {
  std::vector<std::string> words;
  words.reserve(sizes.size());
  for (const auto& [name, size] : sizes) words.push_back(fmt::format("{}={}", name, size));
  return JoinWords(words, "and");
}

}  // namespace bbc::core
