#include "diag/findings.h"

#include <string>
#include <vector>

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

TEST(Findings, TheFirstRepeatsAreNamed) {
  Findings findings;
  for (const char* node : {"a", "b", "c", "d", "e", "f", "g"}) {
    findings.ReportOnce(checks::kUnknownOp, "",
                        [&] { return Diagnostic{.place = {.node = node}}; });
  }
  EXPECT_EQ(findings.all().at(0).count, 7);
  EXPECT_EQ(findings.all().at(0).notes, std::vector<std::string>{"also at `b`, `c`, `d`, `e`"});
}

}  // namespace
}  // namespace bbc::core
