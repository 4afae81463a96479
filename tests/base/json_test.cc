#include "base/json.h"

#include "gtest/gtest.h"

namespace bbc::core {
namespace {

TEST(JsonText, LeavesNothingForATerminalOrALogToActOn) {
  EXPECT_EQ(JsonText("\x1b\x7f\xff", kOneLine), R"("\u001b\u007f\ufffd")");
  EXPECT_EQ(JsonText("\U000e0001", kOneLine), R"("\udb40\udc01")");
  EXPECT_EQ(JsonText("###[ ##vso[", kOneLine), R"("##\u0023[ #\u0023vso[")");
}

}  // namespace
}  // namespace bbc::core
