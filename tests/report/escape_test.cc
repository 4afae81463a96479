#include "report/escape.h"

#include <string>

#include "gtest/gtest.h"

namespace bbc::core {
namespace {

TEST(Printable, LeavesOrdinaryNamesAlone) {
  for (const std::string name :
       {"/encoder/layer.0/Add", "onnx::MatMul_3", R"(a "b" \c)", "größe"}) {
    EXPECT_EQ(Printable(name), name);
  }
}

TEST(Printable, SpellsOutWhatATerminalWouldActOn) {
  EXPECT_EQ(Printable("\x1b[2J"), R"(\x1b[2J)");
  EXPECT_EQ(Printable("a\r\nb"), R"(a\r\nb)");
  EXPECT_EQ(Printable("a\xff"), R"(a\xff)");
  EXPECT_EQ(Printable("a\u200b"), R"(a\u200b)");
}

TEST(Printable, SpellsOutWhatALogRunnerWouldActOn) {
  EXPECT_EQ(Printable("  ::error::x"), R"(  \x3a:error::x)");
  EXPECT_EQ(Printable("a ##[error]x"), R"(a ##\x5berror]x)");
}

TEST(Printable, ShortensALongWordBetweenCharacters) {
  std::string half;
  for (int i = 0; i < 59; ++i) half += "é";
  EXPECT_EQ(Printable("x" + half + half + half + "y end"), "x" + half + "…" + half + "y end");
}

}  // namespace
}  // namespace bbc::core
