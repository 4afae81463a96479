// Every release must pass this as it stands. tests/fixtures/v2/artifact.onnx is what the first one
// with this format made of the model and spec beside it: never write it again.

#include <filesystem>
#include <string_view>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;

std::filesystem::path FixtureV2(std::string_view name) {
  return std::filesystem::path(BBC_SOURCE_DIR) / "tests/fixtures/v2" / name;
}

// The artifact withholds the shapes of `x`, `twice` and `turned`.
void ExpectTypesOfV2(const TypedModel& model) {
  ASSERT_TRUE(model.ok()) << Messages(model);
  EXPECT_EQ(ValueNamed(model, "x").text, "f32[2, sequence]");
  EXPECT_EQ(ValueNamed(model, "twice").text, "f32[2, 2*sequence]");
  EXPECT_EQ(model.signature().dims.at(0).declared_name, "batch size");
  EXPECT_EQ(model.signature().dims.at(0).fixed, 2);

  const SizedModel sized = model.AtShapes({{"x", {2, 3}}, {"grid", {4, 5}}});
  EXPECT_THAT(sized.shape("wide"), Optional(ElementsAre(2, 12))) << Messages(sized);
  EXPECT_THAT(sized.shape("turned"), Optional(ElementsAre(5, 4)));
  EXPECT_FALSE(model.AtShapes({{"x", {3, 3}}, {"grid", {4, 5}}}).ok());
}

TEST(FormatV2, ArtifactLoads) { ExpectTypesOfV2(Artifact::Load(FixtureV2("artifact.onnx"))); }

TEST(FormatV2, ArtifactCompilesWithItsStoredBindings) {
  const Result result = Compiler().Compile(FixtureV2("artifact.onnx"));
  ExpectTypesOfV2(Artifact::LoadBytes(BytesOf(result)));
}

TEST(FormatV2, SpecIsRead) {
  const Compiler compiler(Bindings::FromFile(FixtureV2("spec.json")));
  EXPECT_EQ(Messages(compiler), "");
  ExpectTypesOfV2(compiler.Compile(FixtureV2("model.onnxtxt")));
}

}  // namespace
}  // namespace bbc::test
