#include "bindings/notation.h"

#include <string>
#include <string_view>
#include <variant>

#include "bindings/roles.h"
#include "fmt/format.h"
#include "gmock/gmock.h"

namespace bbc::core {
namespace {

std::string DimSizesText(std::string_view text) {
  const Parsed<DimSpec> parsed = ParseDimSizes(text);
  const auto* sizes = std::get_if<DimSpec>(&parsed);
  return sizes != nullptr ? ToString(*sizes)
                          : fmt::format("error at {}", std::get<NotationError>(parsed).offset);
}

std::string InputTypeText(std::string_view text) {
  const Parsed<InputSpec> parsed = ParseInputType(text);
  const auto* input = std::get_if<InputSpec>(&parsed);
  return input != nullptr ? ToString(*input)
                          : fmt::format("error at {}", std::get<NotationError>(parsed).offset);
}

TEST(Notation, DimSizes) {
  EXPECT_EQ(DimSizesText("8"), "8");
  EXPECT_EQ(DimSizesText(" 0..512"), "0..512");
  EXPECT_EQ(DimSizesText("-1"), "error at 0");
  EXPECT_EQ(DimSizesText("1.."), "error at 3");
  EXPECT_EQ(DimSizesText("1-512"), "error at 0");
  EXPECT_EQ(DimSizesText("9..1"), "error at 0");
  EXPECT_EQ(DimSizesText("99999999999999999999"), "error at 0");
  EXPECT_EQ(DimSizesText("32 .. 1000 : 32"), "32..992:32");
  EXPECT_EQ(DimSizesText("1..8:0"), "error at 5");
  EXPECT_EQ(DimSizesText("8:2"), "error at 0");
  EXPECT_EQ(DimSizesText("seq+past"), "past + seq");
  EXPECT_EQ(DimSizesText("min(a, 4) in 1..3"), "min(a, 4) in 1..3");
  EXPECT_EQ(DimSizesText("a in b"), "error at 5");
  EXPECT_EQ(DimSizesText("a/2"), "error at 0");
}

TEST(Notation, InputTypes) {
  EXPECT_EQ(InputTypeText(" tensor.f32 [batch size,3, ?,] "), "tensor.f32[batch size, 3, _]");
  EXPECT_EQ(InputTypeText("tensor.f32"), "tensor.f32");
  EXPECT_EQ(InputTypeText("[]"), "[]");
  EXPECT_EQ(InputTypeText(""), "error at 0");
  EXPECT_EQ(InputTypeText("[a"), "error at 2");
  EXPECT_EQ(InputTypeText("[a,,b]"), "error at 3");
  EXPECT_EQ(InputTypeText("[a, a*2, 1..8, h = 2..9:2, n=a+1]"),
            "[a, 2*a, 1..8, h=2..8:2, n=a + 1]");
  EXPECT_EQ(InputTypeText("[a, 2*]"), "error at 4");
  EXPECT_EQ(InputTypeText("[a, 8..1]"), "error at 4");
}

TEST(Notation, PromisedElements) {
  EXPECT_EQ(InputTypeText("i64[B, in]in  -5 .. 99 "), "i64[B, in] in -5..99");
  EXPECT_EQ(InputTypeText("int8 in 0..1"), "int8 in 0..1");
  EXPECT_EQ(InputTypeText("in 0..1"), "in 0..1");
  EXPECT_EQ(InputTypeText("i64[B] in"), "error at 7");
  EXPECT_EQ(InputTypeText("i64[B] in 0..1.5"), "error at 7");
  EXPECT_EQ(InputTypeText("i64[B] in 9..1"), "error at 7");
}

TEST(Roles, HaveTwoNamesAndTheirPorts) {
  for (const std::string_view name : RoleNames()) {
    const Role role = ParseRole(name).value_or(Role::kBackend);
    EXPECT_EQ(RoleName(role), name);
    EXPECT_EQ(ParseRole(TraitName(role)), role);
  }
  EXPECT_EQ(ParseRole("index"), std::nullopt);
  EXPECT_THAT(PortsOf(Role::kCodec), ::testing::ElementsAre("in", "out"));
  EXPECT_TRUE(PortsOf(Role::kProtocol).empty());
}

}  // namespace
}  // namespace bbc::core
