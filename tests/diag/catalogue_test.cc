#include "diag/catalogue.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "gmock/gmock.h"

namespace bbc::core {
namespace {

TEST(Catalogue, NamesAreUnique) {
  const std::vector<const Check*> all = AllChecks();
  EXPECT_EQ(std::ranges::adjacent_find(all, {}, &Check::name), all.end());
}

TEST(Catalogue, FindsACheckByItsWholeName) {
  EXPECT_EQ(FindCheck("unknown-op")->level, Level::kWarning);
  EXPECT_EQ(FindCheck("unknown"), nullptr);
}

TEST(RemarkVocabulary, IsTheTableInTheManual) {
  constexpr std::array kKinds = {"applied", "missed", "analysis"};
  std::vector<std::string> expected;
  expected.reserve(remarks::kAll.size());
  for (const RemarkName* name : remarks::kAll) {
    const std::string keys = absl::StrReplaceAll(name->keys, {{", ", "`, `"}});
    expected.push_back(fmt::format("| `{}` | {} | `{}` | {} | {} |", name->pass,
                                   kKinds.at(static_cast<std::size_t>(name->kind)), name->name,
                                   keys.empty() ? "none" : "`" + keys + "`", name->meaning));
  }
  std::vector<std::string> rows;
  std::ifstream manual(BBC_SOURCE_DIR "/docs/remarks.md");
  for (std::string line; std::getline(manual, line) && line != "## Vocabulary";) continue;
  for (std::string line; std::getline(manual, line);) {
    if (line.starts_with("| `")) rows.push_back(line);
  }
  EXPECT_THAT(rows, testing::ElementsAreArray(expected));
}

}  // namespace
}  // namespace bbc::core
