#include "ops/table.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"

namespace bbc::core {
namespace {

// Removes and returns all before the first `separator`.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

Form TableForm(std::string_view word) {
  Form form;
  for (std::size_t i = word.size(); i-- > 0;) {
    if (word[i] == 's') form = form.Inside(Container::kSequence);
    if (word[i] == 'o') form = form.Inside(Container::kOptional);
    if (word[i] == 'p') form = form.Inside(Container::kSparse);
    if (word[i] != 'm') continue;
    form = form.Inside(Container::kMap, static_cast<ElementType>(TableNumber(word.substr(i + 1))));
  }
  return form;
}

}  // namespace

GeneratedRow::GeneratedRow(std::string_view line) : rest_(line), key_(Take()), sources_(Take()) {}

bool GeneratedRow::IsOf(OpSource source) const {
  if (!source) return sources_.starts_with("onnx");
  for (std::string_view rest = sources_; !rest.empty();) {
    std::string_view last = TakeUntil(rest, ' ');
    if (last == "onnx") continue;
    const int first = TableNumber(TakeUntil(last, '-'));
    if (source->minor >= first && (last.empty() || source->minor <= TableNumber(last))) return true;
  }
  return false;
}

std::string_view GeneratedRow::Take() { return TakeUntil(rest_, '|'); }

std::vector<std::string_view> GeneratedRow::TakeWords() {
  std::vector<std::string_view> words;
  for (std::string_view field = Take(); !field.empty();) words.push_back(TakeUntil(field, ' '));
  return words;
}

int GeneratedRow::TakeNumber() { return TableNumber(Take()); }

std::vector<GeneratedRow> GeneratedTable::AllRows() const {
  std::string_view table = text_;
  std::vector<GeneratedRow> rows;
  for (table.remove_prefix(1); !table.empty();) rows.emplace_back(TakeUntil(table, '\n'));
  return rows;
}

std::vector<GeneratedRow> GeneratedTable::RowsOf(std::string_view domain,
                                                 std::string_view name) const {
  std::string_view table = text_;
  const std::string key = absl::StrCat(domain, ":", name);
  // A binary search for the first line that is not before the key. Both ends start a line.
  std::size_t low = 1;
  for (std::size_t high = table.size(); low < high;) {
    const std::size_t line = table.rfind('\n', ((low + high) / 2) - 1) + 1;
    if (table.substr(line, table.find('|', line) - line) < key) {
      low = table.find('\n', line) + 1;
    } else {
      high = line;
    }
  }
  std::vector<GeneratedRow> rows;
  for (table.remove_prefix(low); !table.empty();) {
    const GeneratedRow row(TakeUntil(table, '\n'));
    if (row.key() != key) break;
    rows.push_back(row);
  }
  return rows;
}

int TableNumber(std::string_view word) {
  int number = std::numeric_limits<int>::max();
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

AllowedTypes TableTypes(std::string_view word) {
  const std::string_view digits = TakeUntil(word, '/');
  std::uint64_t mask = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), mask, 16);
  AllowedTypes allowed;
  for (; mask != 0; mask &= mask - 1) allowed.types.Insert(TypeId(std::countr_zero(mask)));
  do {
    allowed.forms.push_back(TableForm(TakeUntil(word, '/')));
  } while (!word.empty());
  return allowed;
}

}  // namespace bbc::core
