#include "base/json_quoted.h"

#include "gtest/gtest.h"

namespace bbc::core {
namespace {

TEST(JsonQuoted, UsesOnlyTheEscapesOfJson) {
  EXPECT_EQ(JsonQuoted("\"\\x\n"), R"("\"\\x\n")");
  EXPECT_EQ(JsonQuoted("\x1b\xff"), R"("\u001b\u00ff")");
  EXPECT_EQ(JsonQuoted("\U000e0001"), R"("\udb40\udc01")");
  EXPECT_EQ(JsonQuoted("##["), R"("\u0023#[")");
}

}  // namespace
}  // namespace bbc::core
