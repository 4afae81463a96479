#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "onnx/defs/parser.h"

namespace bbc::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kBrokenGraph = "g (float[2] a, float[3] b) => (y) { y = Add(a, b) }";
constexpr std::string_view kUnusedInputGraph = "g (float[2] a, float[3] b) => (y) { y = Neg(a) }";

TEST(Compiler, DescribesValuesAndRequirements) {
  const Result result = CompileGraph(kPositionsGraph);
  ASSERT_EQ(Messages(result), "");

  const Value y = ValueNamed(result, "y");
  EXPECT_EQ(y.text, "f32[B, S]");
  EXPECT_EQ(y.type.id, "tensor.f32");
  EXPECT_EQ(y.type.wire_hash, 0x0101U);
  EXPECT_EQ(y.stage, Stage::kInputSizes);
  EXPECT_EQ(ValueNamed(result, "length").stage, Stage::kConstant);
  EXPECT_EQ(result.value(y.index).value_or(Value()).name, "y");
  EXPECT_FALSE(result.value(result.value_count()));

  ASSERT_THAT(Texts(result.requirements()), ElementsAre("S <= 8"));
  EXPECT_EQ(result.requirements()[0].place.node, "add");
  const Signature signature = result.signature();
  ASSERT_EQ(signature.dims.size(), 2U);
  EXPECT_EQ(signature.dims[1].name, "S");
  EXPECT_EQ(signature.dims[1].input, "x");
  EXPECT_EQ(signature.dims[1].axis, 1);
}

TEST(Compiler, TellsDataDependentFromUnknown) {
  const Result result =
      CompileGraph("g (float[N] x) => (a, b) { a = NonZero(x)\n b = acme.Mystery(x) }");
  EXPECT_EQ(ValueNamed(result, "a").stage, Stage::kData);
  EXPECT_EQ(ValueNamed(result, "b").stage, Stage::kUnknown);
  EXPECT_TRUE(ValueNamed(result, "b").type.abstract);
}

TEST(Compiler, GivesOneArtifactForPathBytesAndProto) {
  onnx::ModelProto proto;
  ASSERT_TRUE(onnx::OnnxParser::Parse(proto, ModelText(kPositionsGraph).c_str()).IsOK());
  const ScratchFolder folder;
  std::ofstream(folder / "m.onnx") << proto.SerializeAsString();

  const Compiler compiler;
  const std::string artifact = BytesOf(compiler.Compile(proto));
  EXPECT_THAT(artifact, HasSubstr("S <= 8"));
  EXPECT_EQ(BytesOf(compiler.Compile(folder / "m.onnx")), artifact);
  EXPECT_EQ(BytesOf(compiler.CompileBytes(proto.SerializeAsString())), artifact);
}

TEST(Compiler, WritesNothingAfterAnError) {
  Result result = CompileGraph(kBrokenGraph);
  const ScratchFolder folder;
  EXPECT_FALSE(result.ArtifactBytes());
  EXPECT_FALSE(result.WriteArtifact(folder / "out.onnx"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out.onnx"));
  EXPECT_THAT(Findings(result), ElementsAre("broadcast-mismatch"));
  EXPECT_EQ(StatusOf(result.diagnostics()), Status::kErrors);
}

TEST(Compiler, CouldNotRunWithoutItsFiles) {
  const ScratchFolder folder;
  const Result missing = Compiler().Compile(folder / "absent.onnx");
  EXPECT_EQ(StatusOf(missing.diagnostics()), Status::kCouldNotRun);
  EXPECT_EQ(missing.value_count(), 0U);
  EXPECT_FALSE(missing.StartingSpec());
  EXPECT_FALSE(missing.AtSizes({}).ok());

  Result unwritable = CompileGraph(kPositionsGraph);
  std::ofstream(folder / "file") << "not a folder";
  EXPECT_FALSE(unwritable.WriteArtifact(folder / "file/out.onnx"));
  EXPECT_EQ(StatusOf(unwritable.diagnostics()), Status::kCouldNotRun);
  EXPECT_TRUE(unwritable.WriteArtifact(folder / "out.onnx"));
  EXPECT_EQ(Messages(unwritable), "");
}

TEST(Compiler, RefusesAProtoPastProtobufsLimit) {
  // NOLINTBEGIN(readability-*): protobuf's own members.
  struct HugeProto {
    int ir_version() const { return 10; }
    std::size_t ByteSizeLong() const { return std::size_t{1} << 31; }
    std::string SerializeAsString() const { return ""; }
  };
  // NOLINTEND(readability-*)
  EXPECT_THAT(Findings(Compiler().Compile(HugeProto())), ElementsAre("limit-exceeded"));
}

TEST(Compiler, AppliesLevels) {
  const auto at = [](Level level) {
    return CompileGraph(kUnusedInputGraph, Compiler(Bindings().SetLevel("unused-input", level)));
  };
  EXPECT_THAT(Findings(at(Level::kOff)), IsEmpty());
  EXPECT_THAT(Findings(at(Level::kWarning)), ElementsAre("unused-input"));
  EXPECT_TRUE(at(Level::kWarning).ok());
  EXPECT_FALSE(at(Level::kError).ArtifactBytes());
}

TEST(Compiler, LowersOnlyErrorsThatLeaveTheArtifactTrue) {
  Bindings bindings;
  bindings.SetTarget({.static_shapes = true});
  bindings.SetLevel("target-dynamic-shape", Level::kWarning);
  bindings.SetLevel("broadcast-mismatch", Level::kOff);
  EXPECT_TRUE(CompileGraph(kPositionsGraph, Compiler(bindings)).ArtifactBytes());

  const Result broken = CompileGraph(kBrokenGraph, Compiler(bindings));
  ASSERT_FALSE(broken.ok());
  EXPECT_THAT(broken.diagnostics()[0].notes, Contains(HasSubstr("cannot be lowered")));
}

TEST(Compiler, RunsExtraStagesOnlyOnSoundModels) {
  const auto forbid_dims = [](const Result& result) {
    std::vector<Diagnostic> found;
    for (const InputDim& dim : result.signature().dims) found.push_back({.message = dim.name});
    return found;
  };
  const Compiler compiler = CompilerBuilder().AddStage("no-dims", forbid_dims).Build();
  Result result = CompileGraph(kPositionsGraph, compiler);
  EXPECT_EQ(Messages(result), "no-dims: B\nno-dims: S\n");
  EXPECT_FALSE(result.ArtifactBytes());
  EXPECT_THAT(
      Findings(CompileGraph("g (float[N] a, int64[N] b) => (y) { y = Add(a, b) }", compiler)),
      ElementsAre("type-mismatch"));
}

TEST(Compiler, ReportsAStageThatThrows) {
  const auto stage = [](const Result&) -> std::vector<Diagnostic> {
    throw std::runtime_error("no luck");
  };
  EXPECT_EQ(
      Messages(CompileGraph(kPositionsGraph, CompilerBuilder().AddStage("plan", stage).Build())),
      "callback-failed: the stage `plan` threw: no luck\n");
}

TEST(Compiler, IsNotChangedByItsBuilder) {
  CompilerBuilder builder;
  const Compiler first = builder.SetBindings(Bindings().SetDim("S", 2)).Build();
  builder.SetBindings(Bindings().SetDim("S", 3));
  EXPECT_EQ(ValueNamed(CompileGraph(kPositionsGraph, first), "y").text, "f32[B, 2]");
}

TEST(Compiler, ServesManyThreads) {
  const auto counter = std::make_shared<RemarkCounter>();
  const Compiler compiler = CompilerBuilder().AddObserver(counter).Build();
  const Result shared = CompileGraph(kPositionsGraph, compiler);
  const std::string expected = BytesOf(shared);
  const std::size_t each = counter->Take()["solve/requirement"];
  ASSERT_GT(each, 0U);

  constexpr std::size_t kThreads = 8;
  constexpr std::size_t kRounds = 10;
  std::vector<std::string> artifacts(kThreads * kRounds);
  std::vector<std::string> types(artifacts.size());
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (std::size_t first = 0; first < kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t i = first; i < artifacts.size(); i += kThreads) {
        artifacts[i] = BytesOf(CompileGraph(kPositionsGraph, compiler));
        types[i] = ValueNamed(shared, "y").text;
        EXPECT_EQ(shared.AtSizes({{"B", 1}, {"S", i}}).ok(), i <= 8);
      }
    });
  }
  threads.clear();
  EXPECT_THAT(artifacts, Each(expected));
  EXPECT_THAT(types, Each("f32[B, S]"));
  EXPECT_EQ(counter->Take()["solve/requirement"], each * artifacts.size());
}

TEST(Versions, NameTheLinkedOnnx) {
  const Versions versions = GetVersions();
  EXPECT_THAT(std::string(versions.onnx), testing::StartsWith("1."));
  EXPECT_GE(versions.newest_opset, 26);
  EXPECT_EQ(versions.artifact_format, 2);
}

}  // namespace
}  // namespace bbc::test
