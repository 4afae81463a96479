#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxListed = 16;
constexpr std::size_t kMaxComparedLength = 128;

// Edits that turn `a` into `b`, ignoring case. Swapping two neighbours is one edit.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> NearestName(std::string_view name,
                                            std::span<const std::string_view> candidates) {
  if (name.size() > kMaxComparedLength) return std::nullopt;
  std::optional<std::string_view> nearest;
  std::size_t least = std::max<std::size_t>(name.size() / 3, 1) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > name.size() + least || name.size() > candidate.size() + least) continue;
    if (const std::size_t distance = EditDistance(name, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string SuggestName(std::string_view name, std::span<const std::string_view> candidates) {
  if (candidates.empty()) return "";
  if (const auto nearest = NearestName(name, candidates)) {
    return fmt::format("did you mean `{}`?", *nearest);
  }
  if (candidates.size() == 1) return fmt::format("the only choice is `{}`", candidates.front());
  std::vector<std::string> quoted;
  quoted.reserve(candidates.size());
  for (const std::string_view candidate : candidates) {
    quoted.push_back(fmt::format("`{}`", candidate));
  }
  return "choose from " + JoinWords(quoted, "or");
}

std::string JoinWords(std::span<const std::string> words, std::string_view conjunction) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  const std::size_t leading = std::min(words.size() - 1, kMaxListed);
  std::string text = words[0];
  for (const std::string& word : words.subspan(1, leading - 1)) text += ", " + word;
  const std::size_t rest = words.size() - leading;
  return fmt::format("{} {} {}", text, conjunction,
                     rest == 1 ? words.back() : fmt::format("{} more", rest));
}

std::string Counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace bbc::core
