#include "report/rule_list.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/json.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/table.h"

namespace bbc::core {
namespace {

constexpr std::size_t kParagraphWidth = 80;

std::string WrappedParagraph(std::string_view paragraph) {
  std::string text;
  std::size_t column = 0;
  for (const std::string_view word : absl::StrSplit(paragraph, ' ')) {
    if (column > 0) {
      const bool fits = column + 1 + word.size() <= kParagraphWidth;
      text += fits ? ' ' : '\n';
      column = fits ? column + 1 : 0;
    }
    text += word;
    column += word.size();
  }
  return text;
}

Json CatalogueEntryJson(const CatalogueEntry& entry) {
  return {{"name", entry.name},
          {"level", LevelName(entry.level)},
          {"summary", entry.summary},
          {"explanation", entry.explanation}};
}

}  // namespace

std::string CatalogueAsText(std::span<const CatalogueEntry> entries) {
  if (entries.size() == 1) {
    const CatalogueEntry& entry = entries.front();
    return fmt::format("{} ({})\n\n{}\n\n{}\n", entry.name, LevelName(entry.level),
                       WrappedParagraph(entry.summary), WrappedParagraph(entry.explanation));
  }
  std::vector<TableRow> rows;
  rows.reserve(entries.size());
  for (const CatalogueEntry& entry : entries) {
    rows.push_back(
        {std::string(entry.name), std::string(LevelName(entry.level)), std::string(entry.summary)});
  }
  return Table(rows, "");
}

std::string CatalogueAsJson(std::span<const CatalogueEntry> entries) {
  return JsonDocument({{"rules", JsonList(entries, CatalogueEntryJson)}});
}

}  // namespace bbc::core
