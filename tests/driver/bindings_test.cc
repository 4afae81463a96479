#include <array>
#include <cstdint>
#include <fstream>
#include <span>
#include <string_view>
#include <vector>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

struct Q4Tensor {};

}  // namespace
}  // namespace bbc::test

template <>
struct bbc::Storage<bbc::test::Q4Tensor> {
  static constexpr auto kType = "tensor.q4";
};

namespace bbc::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

static_assert(PortOf<std::span<const float>>("p").type == "tensor.f32");
static_assert(PortOf<const std::vector<std::int64_t>&>("p").type == "tensor.i64");
static_assert(PortOf<float>("p").type == "scalar.f32");
static_assert(PortOf<AnyTensor>("p").type == "tensor");

struct Quantiser {
  static constexpr auto kName = "Quantiser";
  static constexpr Role kRole = Role::kCodec;
  static constexpr std::array kPorts = {PortOf<std::span<const float>>("in"),
                                        PortOf<Q4Tensor>("out")};
  static constexpr std::array kDependencies = {Dependency{"compute", Role::kBackend}};
};

struct CpuBackend {
  static constexpr auto kName = "CpuBackend";
  static constexpr Role kRole = Role::kBackend;
  static constexpr std::array kPorts = {PortOf<AnyTensor>("tensor")};
};

TEST(PublicBindings, BindComponentsByTheirOwnPorts) {
  Bindings bindings;
  bindings.AddType({.id = "tensor.q4", .parent = "tensor", .denotation = "acme.q4"});
  bindings.Bind<Quantiser>("codec").Bind<CpuBackend>("compute");
  const Result result = CompileGraph(kPositionsGraph, Compiler(bindings));
  ASSERT_TRUE(result.ok()) << Messages(result);
  const SlotUse codec = result.Inspect().slots.at(0);
  EXPECT_EQ(codec.component, "Quantiser");
  EXPECT_THAT(codec.storage, ElementsAre(Pair("in", "tensor.f32"), Pair("out", "tensor.q4")));
}

TEST(PublicBindings, FromCodeEqualThoseFromJson) {
  constexpr std::string_view kGraph = "g (float[?, ?] x) => (y) { y = acme.Double(x) }";
  Bindings code;
  code.SetInput("x", "tensor.f32[rows, n]").SetDim("rows", 1, 4);
  code.AddOp({"acme", "Double", "(T[..., n]) -> T[..., 2*n]", {{"T", {"tensor.f32"}}}});
  const Bindings json = Bindings::FromJson(R"({
    "inputs": {"x": "tensor.f32[rows, n]"}, "dims": {"rows": "1..4"},
    "ops": [{"domain": "acme", "name": "Double", "signature": "(T[..., n]) -> T[..., 2*n]",
             "where": {"T": ["tensor.f32"]}}]})");
  const Result result = CompileGraph(kGraph, Compiler(code));
  EXPECT_EQ(ValueNamed(result, "y").text, "f32[rows, 2*n]");
  EXPECT_EQ(BytesOf(result), BytesOf(CompileGraph(kGraph, Compiler(json))));
}

TEST(PublicBindings, SetInCodeWinOverTheFileAndLeaveCopiesAlone) {
  const ScratchFolder folder;
  std::ofstream(folder / "spec.json") << R"({"dims": {"B": 2, "S": 3}})";
  const Bindings file = Bindings::FromFile(folder / "spec.json");
  const Bindings changed = Bindings(file).SetDim("S", 4);
  EXPECT_EQ(ValueNamed(CompileGraph(kPositionsGraph, Compiler(changed)), "y").text, "f32[2, 4]");
  EXPECT_EQ(ValueNamed(CompileGraph(kPositionsGraph, Compiler(file)), "y").text, "f32[2, 3]");
}

TEST(PublicBindings, ThatCannotBeReadStopEveryCompilation) {
  const ScratchFolder folder;
  for (const std::string_view name : {"absent.json", "."}) {
    const Compiler compiler(Bindings::FromFile(folder / name));
    EXPECT_EQ(StatusOf(compiler.diagnostics()), Status::kCouldNotRun);
    EXPECT_THAT(Findings(CompileGraph(kPositionsGraph, compiler)), ElementsAre("cannot-read"));
  }
}

TEST(PublicBindings, WithMistakesInCodeAreReported) {
  EXPECT_THAT(Findings(Compiler(Bindings().SetInput("x", "f32[2"))), ElementsAre("invalid-spec"));
  EXPECT_THAT(Findings(Compiler(Bindings().SetDim("S", 5, 2))), ElementsAre("invalid-spec"));
  EXPECT_THAT(Findings(Compiler(Bindings().SetDim("S", -1))), ElementsAre("invalid-spec"));
  EXPECT_FALSE(Compiler(Bindings().SetLevel("unused-imput", Level::kOff)).ok());
  EXPECT_FALSE(Compiler(Bindings().Bind<Quantiser>("codec")).ok());
}

}  // namespace
}  // namespace bbc::test
