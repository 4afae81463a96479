// docs/operators.md ends in tables that are generated from the registry. With BBC_UPDATE set, this
// test rewrites them.

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "gtest/gtest.h"
#include "ops/catalogue.h"
#include "rules/builtin.h"

namespace bbc::core {
namespace {

std::string OperatorTables() {
  RuleRegistry rules;
  AddBuiltinRules(rules);
  std::map<std::string, std::map<std::string, std::string>> domains;
  for (const CatalogueOp& op : RuntimeOps()) {
    domains[std::string(op.domain)][std::string(op.name)] =
        rules.HasOwnRule(op.domain, op.name) ? "none | bbc" : "none | schema";
  }
  for (const CatalogueOp& op : StandardOps()) {
    domains[std::string(op.domain)][std::string(op.name)] =
        fmt::format("{} | {}", fmt::join(op.versions, ", "),
                    rules.HasOwnRule(op.domain, op.name) ? "bbc" : "schema");
  }
  std::string tables;
  for (const auto& [domain, ops] : domains) {
    tables += fmt::format("\n## {}\n\n| Op | ONNX versions | Rule |\n|---|---|---|\n",
                          domain.empty() ? "ai.onnx" : domain);
    for (const auto& [name, cells] : ops) tables += fmt::format("| {} | {} |\n", name, cells);
  }
  return tables;
}

TEST(OperatorsPage, ListsTheRegisteredRules) {
  constexpr const char* kPath = BBC_SOURCE_DIR "/docs/operators.md";
  constexpr std::string_view kMarker = "<!-- The rest is generated. -->\n";
  std::ostringstream stored;
  stored << std::ifstream(kPath).rdbuf();
  const std::string page = stored.str();
  const std::size_t marker = page.find(kMarker);
  ASSERT_NE(marker, std::string::npos);
  const std::string fresh = page.substr(0, marker + kMarker.size()) + OperatorTables();
  if (std::getenv("BBC_UPDATE") != nullptr) {
    std::ofstream(kPath) << fresh;
    GTEST_SKIP() << "rewrote " << kPath;
  }
  EXPECT_EQ(page, fresh) << "run this test with BBC_UPDATE=1";
}

}  // namespace
}  // namespace bbc::core
