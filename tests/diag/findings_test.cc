#include "diag/findings.h"

#include <algorithm>

#include "diag/catalogue.h"
#include "diag/checks/solve.h"
#include "gtest/gtest.h"

namespace bbc::core {
namespace {

TEST(Findings, RepeatsOfOneCauseCollapse) {
  Findings findings;
  for (const char* cause : {"a", "b", "a"}) {
    findings.ReportOnce(checks::kUnknownOp, cause, [&] { return Diagnostic{.message = cause}; });
  }
  ASSERT_EQ(findings.all().size(), 2);
  EXPECT_EQ(findings.all()[0].count, 2);
  EXPECT_EQ(findings.all()[0].name, "unknown-op");
  EXPECT_FALSE(findings.has_errors());
}

TEST(Catalogue, NamesAreUnique) {
  const std::vector<const Check*> all = AllChecks();
  EXPECT_EQ(std::ranges::adjacent_find(all, {}, &Check::name), all.end());
}

}  // namespace
}  // namespace bbc::core
