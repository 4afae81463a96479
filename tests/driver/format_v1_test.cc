// Every release must pass this as it stands. tests/fixtures/v1/artifact.onnx is what the first one
// made of the model and spec beside it: never write it again.

#include <filesystem>
#include <string>
#include <string_view>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;

std::filesystem::path FixtureV1(std::string_view name) {
  return std::filesystem::path(BBC_SOURCE_DIR) / "tests/fixtures/v1" / name;
}

void ExpectTypesOfV1(const TypedModel& model) {
  ASSERT_TRUE(model.ok()) << Messages(model);
  EXPECT_EQ(ValueNamed(model, "packed").type.id, "tensor.q4");
  EXPECT_EQ(ValueNamed(model, "packed").type.wire_hash, 4097U);
  EXPECT_EQ(ValueNamed(model, "found").stage, Stage::kData);
  EXPECT_EQ(ValueNamed(model, "opaque").stage, Stage::kUnknown);

  const SizedModel sized = model.AtSizes({{"sequence", 3}, {"rows", 4}, {"columns", 5}});
  EXPECT_THAT(sized.shape("wide"), Optional(ElementsAre(2, 6))) << Messages(sized);
  EXPECT_THAT(sized.shape("turned"), Optional(ElementsAre(5, 4)));
}

TEST(FormatV1, ArtifactLoads) {
  const Artifact artifact = Artifact::Load(FixtureV1("artifact.onnx"));
  ExpectTypesOfV1(artifact);
  EXPECT_EQ(artifact.signature().dims.at(0).declared_name, "batch size");
  EXPECT_EQ(artifact.signature().dims.at(0).fixed, 2);

  const SizedModel too_long = artifact.AtSizes({{"sequence", 9}, {"rows", 4}, {"columns", 5}});
  ASSERT_THAT(Findings(too_long), ElementsAre("requirement-violated"));
  EXPECT_EQ(too_long.diagnostics()[0].place.node, "add");
  EXPECT_THAT(Findings(artifact.AtSizes({{"sequence", 3}, {"rows", 4}, {"columns", 0}})),
              ElementsAre("assumption-violated"));
}

TEST(FormatV1, ArtifactCompilesWithItsStoredBindings) {
  ExpectTypesOfV1(Compiler().Compile(FixtureV1("artifact.onnx")));
}

TEST(FormatV1, SpecIsRead) {
  const Compiler compiler(Bindings::FromFile(FixtureV1("spec.json")));
  EXPECT_EQ(Messages(compiler), "");
  ExpectTypesOfV1(compiler.Compile(FixtureV1("model.onnxtxt")));
}

}  // namespace
}  // namespace bbc::test
