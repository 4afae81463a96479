#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "driver/recording_builder.h"

namespace bbc::recordings {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Over the inputs a, b and c. The result is y.
Recording OnBackend(const std::vector<std::string>& nodes) {
  Recording program({"a", "b", "c"}, {"y", "a", "b", "c"});
  for (const std::string& node : nodes) program.Slot("Backend", 0, node);
  return program;
}

TEST(BackendOps, TakeTheStorageTypeInTheirRecordedForms) {
  for (const char* node : {"y = Add(a, b)",
                           "y = Pow(a, b)",
                           "y = Identity(a)",
                           "y = MatMul(a, b)",
                           "y = Dot(a, b)",
                           "y = Gemm<alpha=1.0, transA=0>(a, b)",
                           "y = ReduceMean<keepdims=1, axes=[0]>(a)",
                           "y = Reshape<dims=[2, -1]>(a)",
                           "y = Slice<starts=[0], ends=[1]>(a)",
                           "y = Transpose(a)",
                           "y = Squeeze(a)",
                           "y = Unsqueeze<axes=[0]>(a)",
                           "y = Concat<axis=0>(a, b, c)",
                           "x, y = Split<axis=0, split=[1, 2]>(a)",
                           "y = Gelu(a)",
                           "y = Softmax<axis=1>(a)",
                           "y = Gather<axis=0>(a, b)",
                           "y = Scatter<axis=0>(a, b, c)",
                           "y = Where(b, a, c)",
                           "y = BatchNormalization(a, b, b, c, c)",
                           "y = LayerNormalization<axis=1>(a, b)",
                           "y = Conv<kernel_shape=[3], group=1>(a, b)",
                           "y = MaxPool<kernel_shape=[2]>(a)"}) {
    Compiled compiled(OnBackend({node}).model(), {BackendOf("tensor.f64")});
    EXPECT_EQ(compiled.TypeOf("a"), "tensor.f64") << node;
    EXPECT_EQ(compiled.TypeOf("y"), "tensor.f64") << node;
    EXPECT_TRUE(compiled.RecompilesToTheSameBytes()) << node << compiled.Said();
  }
  EXPECT_EQ(
      Compiled(OnBackend({"y = Ones<dims=[2]>()"}).model(), {BackendOf("tensor.f16")}).TypeOf("y"),
      "tensor.f16");
}

TEST(BackendOps, KeepLogicalTypes) {
  const Compiled compiled(
      OnBackend({"mask = Less(a, a)", "ints = Cast<to=6>(a)", "sum = Add(b, ints)",
                 "picked = Gather(a, c)", "y = Where(mask, sum, sum)"})
          .model(),
      {BackendOf("tensor.f16")});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("a"), "tensor.f16");
  EXPECT_EQ(compiled.TypeOf("mask"), "tensor.bool");
  EXPECT_EQ(compiled.TypeOf("b"), "tensor.i32");
  EXPECT_EQ(compiled.TypeOf("c"), "tensor.i64");
  EXPECT_EQ(compiled.TypeOf("y"), "tensor.i32");
}

TEST(BackendOps, RefuseWhatCannotRun) {
  for (const auto& [node, error] :
       std::map<std::string, std::string>{{"y = Frobnicate(a)", "unknown-method"},
                                          {"y = Add(a)", "wrong-arity"},
                                          {"y = Dot(a)", "wrong-arity"},
                                          {"y = Reshape(a)", "missing-attribute"},
                                          {"y = Cast(a)", "missing-attribute"},
                                          {"y = Cast<to=0>(a)", "invalid-attribute"},
                                          {"y = Sqrt(a)", "type-not-allowed"}}) {
    EXPECT_THAT(Compiled(OnBackend({node}).model(), {BackendOf("tensor.i32")}).Names(),
                ElementsAre(error))
        << node;
  }
}

TEST(BackendOps, TheSpecMayWidenThemOrAddATypeOfItsOwn) {
  const onnx::ModelProto program = OnBackend({"y = Sqrt(a)"}).model();
  const Compiled widened(program, {BackendOf("tensor.i32")}, R"({"ops": [{"name": "Sqrt",
      "signature": "(T[...]) -> T[...]", "where": {"T": ["tensor.i32"]}}]})");
  EXPECT_THAT(widened.Names(), IsEmpty());
  EXPECT_EQ(widened.TypeOf("y"), "tensor.i32");
  const Compiled custom(program, {BackendOf("tensor.q4")},
                        R"({"types": [{"id": "tensor.q4", "parent": "tensor"}]})");
  EXPECT_EQ(custom.TypeOf("y"), "tensor.q4");
}

TEST(BackendOps, AnOperandFromAnotherSlotMustHaveTheStorageType) {
  // The Cast would let the Add run at f16, and the operand comes by a call and a bundle.
  Recording program({"x"}, {"y"});
  program.Slot("DataSource", 0, "batch, labels = NextBatch()")
      .Op("composite", "both = Bundle(labels, batch)");
  program.Op("module", "part = Second(both)");
  program.Slot("Backend", 1, "half = Cast<to=10>(x)").Slot("Backend", 1, "y = Add(half, part)");
  program.Function("Second", {"pair"}, {"second"})
      .Op("composite", "first, second = Unbundle(pair)");
  EXPECT_THAT(Compiled(program.model(), {DataOf("tensor.f16"), BackendOf("tensor.f16")}).Names(),
              IsEmpty());
  EXPECT_THAT(Compiled(program.model(), {DataOf("tensor.f16"), BackendOf("tensor.f32")}).Names(),
              ElementsAre("type-mismatch"));
}

TEST(BackendOps, AResultLeavesInTheStorageTypeAndSettlesIt) {
  for (const char* node : {"v = Relu(a)", "v = Constant<value=float[1] {1}>()"}) {
    Recording program = OnBackend({node, "zeros = Zeros<dims=[1]>()"});
    program.Slot("Model", 1, "y = Forward(v)");
    EXPECT_THAT(Compiled(program.model(), {BackendOf("tensor.f32"), ModelOf("tensor.f16")}).Names(),
                ElementsAre("type-mismatch"));
    EXPECT_EQ(
        Compiled(program.model(), {BackendOf("tensor"), ModelOf("tensor.f16")}).TypeOf("zeros"),
        "tensor.f16");
  }
}

TEST(BackendOps, SubgraphsRunOnTheSameBackend) {
  const Compiled compiled(
      OnBackend({"y = If<then_branch = t () => (u) { u = Reshape<dims=[1]>(b) },"
                 "else_branch = e () => (v) { v = Neg(c) }>(a)"})
          .model(),
      {BackendOf("tensor.f64")});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("a"), "tensor.bool");
  EXPECT_EQ(compiled.TypeOf("y"), "tensor.f64");

  const Compiled loop(OnBackend({"y = Loop<body = l (i, go, state) => (on, next) {"
                                 "on = Identity(go) next = Add(state, c) }>(a, , b)"})
                          .model(),
                      {BackendOf("tensor.f64")});
  EXPECT_THAT(loop.Names(), IsEmpty());
  EXPECT_EQ(loop.TypeOf("a"), "tensor.i64");
  EXPECT_EQ(loop.TypeOf("y"), "tensor.f64");
}

TEST(BackendConstants, AreConvertedLast) {
  Compiled compiled(OnBackend({"table = Constant<value=float[2] {1.5, 2}>()",
                               "at = Constant<value=int32[1] {1}>()", "y = Gather(table, at)"})
                        .model(),
                    {BackendOf("tensor.f64")});
  EXPECT_EQ(compiled.TypeOf("table"), "tensor.f64");
  EXPECT_EQ(compiled.TypeOf("at"), "tensor.i32");
  const onnx::ModelProto artifact = compiled.Artifact();
  EXPECT_EQ(artifact.functions(0).node(0).attribute(0).t().data_type(), onnx::TensorProto::DOUBLE);
  EXPECT_EQ(artifact.functions(0).node(1).attribute(0).t().data_type(), onnx::TensorProto::INT32);
  EXPECT_TRUE(compiled.RecompilesToTheSameBytes());
}

TEST(BackendConstants, MustFit) {
  const auto names = [](const std::string& value, const std::string& storage) {
    return Compiled(OnBackend({"y = Constant<value=" + value + ">()"}).model(),
                    {BackendOf(storage)})
        .Names();
  };
  EXPECT_THAT(names("float[2] {0, 255}", "tensor.u8"), IsEmpty());
  EXPECT_THAT(names("float[1] {0.1}", "tensor.f16"), IsEmpty());
  std::string many = "float[2000] {";
  for (int i = 0; i < 1999; ++i) many += "1, ";
  for (const auto& [value, storage] :
       std::map<std::string, std::string>{{"float[1] {256}", "tensor.u8"},
                                          {"int64[1] {-1}", "tensor.u8"},
                                          {"float[1] {1.5}", "tensor.i32"},
                                          {"float[1] {70000}", "tensor.f16"},
                                          {"string[1] {\"a\"}", "tensor.f32"},
                                          {many + "0.5}", "tensor.i64"}}) {
    EXPECT_THAT(names(value, storage), ElementsAre("constant-does-not-fit")) << storage;
  }
}

// Each node whose name is a trait goes on the slot of that role.
onnx::ModelProto GraphWithSlots(const std::string& graph) {
  const std::string text =
      R"(<ir_version: 10, opset_import: ["" : 21, "ai.bytesandbrains.role.model" : 1]>)" + graph;
  onnx::ModelProto model;
  EXPECT_TRUE(onnx::OnnxParser::Parse(model, text.c_str()).IsOK());
  for (onnx::NodeProto& node : *model.mutable_graph()->mutable_node()) {
    if (node.name().empty()) continue;
    Recording::Set(*node.mutable_metadata_props(), "required_trait", node.name() + "Runtime");
    Recording::Set(*node.mutable_metadata_props(), "slot_id", node.name() == "Model" ? "1" : "0");
    node.clear_name();
  }
  return model;
}

TEST(SlotsInAGraph, BackendNodesKeepTheirShapesAndConditions) {
  onnx::ModelProto model = GraphWithSlots(R"(g (float[N, 6] x) => (y) {
    [Backend] bias = Constant<value=float[6] {1, 2, 3, 4, 5, 6}>()
    [Backend] target = Constant<value=int64[2] {-1, 3}>()
    [Backend] sum = Add(x, bias)
    [Backend] y = Reshape(sum, target)
  })");
  model.mutable_graph()->mutable_input(0)->mutable_type()->mutable_tensor_type()->clear_elem_type();
  Compiled compiled(model, {BackendOf("tensor.f16")});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.result().FindValue("y").value_or(Value()).text, "f16[2*N, 3]");
  EXPECT_EQ(compiled.TypeOf("target"), "tensor.i64");
  EXPECT_EQ(compiled.Artifact().graph().output(0).type().denotation(), Dialect("tensor.f16"));
  EXPECT_FALSE(compiled.Metadata().contains(Dialect("compiled")));
  EXPECT_TRUE(compiled.RecompilesToTheSameBytes());
  EXPECT_THAT(Compiled(model, {BackendOf("tensor")}).Names(), ElementsAre("unresolved-type"));
}

TEST(SlotsInAGraph, MethodsCheckOrdinaryOperands) {
  const onnx::ModelProto model = GraphWithSlots(R"(g (float[N] x) => (y) {
    v = Relu(x)
    [Model] y = ai.bytesandbrains.role.model.Forward(v)
  })");
  const Compiled settled(model, {ModelOf("")});
  EXPECT_THAT(settled.Names(), IsEmpty());
  EXPECT_EQ(settled.TypeOf("y"), "tensor.f32");
  EXPECT_THAT(Compiled(model, {ModelOf("tensor.f16")}).Names(), ElementsAre("type-mismatch"));
}

}  // namespace
}  // namespace bbc::recordings
