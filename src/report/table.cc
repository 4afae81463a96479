#include "report/table.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "fmt/format.h"
#include "report/escape.h"

namespace bbc::core {
namespace {

// A wider cell pushes its own row out instead of widening every row.
constexpr std::size_t kMaxColumnWidth = 48;

}  // namespace

std::string Table(std::span<const TableRow> rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t width = DisplayWidth(Printable(row[column]));
      if (width <= kMaxColumnWidth) widths[column] = std::max(widths[column], width);
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format("{:{}}  ", Printable(row[column]), widths[column]);
    }
    text.append(absl::StripTrailingAsciiWhitespace(line)).append("\n");
  }
  return text;
}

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
