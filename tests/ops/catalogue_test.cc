#include "ops/catalogue.h"

#include <optional>

#include "gtest/gtest.h"
#include "ops/bodies.h"
#include "ops/kernels.h"
#include "ops/properties.h"

namespace bbc::core {
namespace {

int VersionOf(const std::optional<Schema>& schema) { return schema ? schema->since_version : 0; }

TEST(Catalogue, FindsEveryVersionOfEveryOp) {
  for (const CatalogueOp& op : StandardOps()) {
    EXPECT_EQ(FirstOpsetOf(op.domain, op.name), op.versions.front()) << op.name;
    EXPECT_FALSE(FindSchema(op.domain, op.name, op.versions.front() - 1)) << op.name;
    for (const int version : op.versions) {
      EXPECT_EQ(VersionOf(FindSchema(op.domain, op.name, version)), version) << op.name;
    }
  }
  for (const CatalogueOp& op : RuntimeOps()) {
    EXPECT_TRUE(FindSchema(NewestRelease(), op.domain, op.name, op.versions.front())) << op.name;
    EXPECT_FALSE(FindSchema(op.domain, op.name, 99)) << op.name;
  }
}

TEST(Catalogue, HasNoOpBesideARealOne) {
  for (const char* name : {"", "Ab", "Absx", "Abs|", "Abs\n", "~"}) {
    EXPECT_FALSE(FindSchema("", name, 21)) << name;
  }
  EXPECT_FALSE(FindSchema("~", "Abs", 21));
}

TEST(Catalogue, ReadsPortsAndAttributes) {
  const Schema gemm = FindSchema("", "Gemm", 17).value_or(Schema());
  ASSERT_EQ(gemm.inputs.size(), 3);
  EXPECT_TRUE(gemm.standard && gemm.inputs[2].optional && !gemm.inputs[1].optional);
  EXPECT_EQ(gemm.inputs[0].variable, gemm.outputs.at(0).variable);
  EXPECT_TRUE(gemm.inputs[0].types.Includes({ElementType::kF32, ElementType::kBF16}));
  EXPECT_EQ(gemm.attributes.at(0).name, "alpha");
  EXPECT_EQ(gemm.attributes.at(0).kind, AttributeKind::kFloat);

  const PortSchema state = FindSchema("", "Loop", 17).value_or(Schema()).inputs.at(2);
  EXPECT_TRUE(state.variadic);
  EXPECT_EQ(state.variable, -1);
  const PortSchema maps = FindSchema("ai.onnx.ml", "ZipMap", 1).value_or(Schema()).outputs.at(0);
  EXPECT_EQ(maps.forms.at(0).Around("f32"), "seq(map(string, f32))");
}

TEST(Catalogue, KeepsEachReleasesOwnSchemas) {
  const auto inputs_in = [](int minor) {
    return FindSchema({minor}, "com.microsoft", "GroupQueryAttention", 1)
        .value_or(Schema())
        .max_inputs;
  };
  EXPECT_EQ(inputs_in(16), 7);
  EXPECT_EQ(inputs_in(20), 9);
  EXPECT_EQ(inputs_in(26), 14);
  EXPECT_FALSE(FindSchema({20}, "", "LayerNormalization", 13).value_or(Schema()).standard);
  EXPECT_EQ(NewestOpset({31}, ""), 26);
  EXPECT_EQ(NewestIrVersion({17}), 9);
  EXPECT_EQ(NewestOpset({17}, "acme"), std::nullopt);
}

TEST(Catalogue, SaysWhatAReleaseRuns) {
  EXPECT_TRUE(RunsOp({32}, "", "Where", 17, ElementType::kF32));
  EXPECT_FALSE(RunsOp({32}, "", "Where", 17, ElementType::kBool));
  EXPECT_TRUE(RunsOp({32}, "", "Sin", 17, ElementType::kF16));
  EXPECT_TRUE(RunsOp({32}, "", "Not", 17, ElementType::kBool));
  EXPECT_TRUE(RunsOp({20}, "", "Mish", 18, ElementType::kF32));
  EXPECT_FALSE(RunsOp({32}, "", "Add", 6, ElementType::kF32));
  EXPECT_FALSE(RunsOp({20}, "", "Add", 22, ElementType::kF32));
  EXPECT_FALSE(RunsOp({32}, "", "Sin", 17, ElementType::kI32));
}

TEST(Catalogue, HasFixedBodiesOnly) {
  EXPECT_TRUE(FunctionBodyOf("", "Softsign", 22).ends_with("}"));
  EXPECT_EQ(FunctionBodyOf("", "Softmax", 13), "");
}

TEST(Catalogue, DeclaresPropertiesByWholeNameAndDomain) {
  EXPECT_TRUE(PropertiesOf("", "Less").Has(OpProperty::kBroadcasts));
  EXPECT_TRUE(PropertiesOf("", "Less").Has(OpProperty::kPure));
  EXPECT_FALSE(PropertiesOf("", "ConstantOfShape").Has(OpProperty::kConstant));
  EXPECT_FALSE(PropertiesOf("", "RandomNormalLike").Has(OpProperty::kPure));
  EXPECT_FALSE(PropertiesOf("com.microsoft", "Reshape").Has(OpProperty::kView));
}

}  // namespace
}  // namespace bbc::core
