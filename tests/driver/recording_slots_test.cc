#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/recording_builder.h"

namespace bbc::recordings {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Recording ForwardOnly() {
  Recording program({"x"}, {"y"});
  program.Slot("Model", 0, "y = Forward(x)");
  return program;
}

Recording TwoModels() {
  Recording program({"a", "b"}, {"x", "y"});
  program.Slot("Model", 0, "x = Forward(a)").Slot("Model", 1, "y = Forward(b)");
  return program;
}

Slot ModelAt(const std::string& name, const std::string& type, std::optional<std::uint32_t> id) {
  return Binding(name, Role::kModel, "tensor", type, id);
}

TEST(SlotMetadata, EachFaultHasItsOwnErrorAndNoConsequence) {
  struct Fault {
    std::string key;
    std::optional<std::string> value;
    std::string error;
  };
  for (const Fault& fault : std::vector<Fault>{{"required_trait", std::nullopt, "missing-trait"},
                                               {"required_trait", "CodexRuntime", "unknown-role"},
                                               {"required_trait", "Codec", "unknown-role"},
                                               {"slot_id", std::nullopt, "missing-slot-id"},
                                               {"slot_id", "-1", "invalid-slot-id"},
                                               {"slot_id", "1x", "invalid-slot-id"},
                                               {"slot_id", "", "invalid-slot-id"},
                                               {"slot_id", "4294967296", "invalid-slot-id"},
                                               {"codec.port", std::nullopt, "missing-codec-port"},
                                               {"codec.port", "side", "invalid-codec-port"},
                                               {"codec.port", "in", "invalid-codec-port"}}) {
    Recording program({"x"}, {"y"});
    program.Slot("Codec", 0, "v = Encode(x)").Meta(fault.key, fault.value);
    program.Op("syscall", "y = PassThrough(v)");
    EXPECT_THAT(Compiled(program.model(), {CodecOf("tensor.f32", "tensor.u8")}).Names(),
                ElementsAre(fault.error));
  }
}

TEST(SlotMetadata, AnOpThatOnlyAComponentRunsNeedsASlot) {
  for (const char* role : {"Model", "Backend"}) {
    Recording program({"x"}, {"y"});
    program.Slot(role, 0, "y = Relu(x)").Meta("required_trait", {}).Meta("slot_id", {});
    EXPECT_THAT(Compiled(program.model(), {}).Names(), ElementsAre("missing-slot"));
  }
}

TEST(SlotMetadata, OnlyVersionOneOfTheDialectIsRead) {
  Recording program = ForwardOnly();
  for (const char* accepted : {"1", "next"}) {
    Recording::Set(*program.model().mutable_metadata_props(), "ir_version", accepted);
    EXPECT_THAT(Compiled(program.model(), {ModelOf("tensor.f32")}).Names(), IsEmpty());
  }
  Recording::Set(*program.model().mutable_metadata_props(), "ir_version", "2");
  EXPECT_THAT(Compiled(program.model(), {ModelOf("tensor.f32")}).Names(),
              ElementsAre("dialect-version"));
}

TEST(SlotLookup, IdsTellTheSlotsOfOneRoleApart) {
  const Compiled compiled(TwoModels().model(),
                          {ModelAt("half", "tensor.f16", 1), ModelAt("full", "tensor.f32", 0)});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("x"), "tensor.f32");
  EXPECT_EQ(compiled.TypeOf("b"), "tensor.f16");
}

TEST(SlotLookup, RefusesToGuess) {
  const Slot first = ModelAt("first", "tensor.f32", std::nullopt);
  const Slot second = ModelAt("second", "tensor.f32", std::nullopt);
  EXPECT_THAT(Compiled(TwoModels().model(), {first}).Names(), ElementsAre("ambiguous-role"));
  const Compiled two_bindings(ForwardOnly().model(), {first, second});
  EXPECT_THAT(two_bindings.Names(), ElementsAre("ambiguous-role"));
  EXPECT_THAT(two_bindings.Said(), HasSubstr("no `slot_id` for `first` and `second`"));
  const Compiled one_id(ForwardOnly().model(),
                        {ModelAt("a", "tensor.f32", 0), ModelAt("b", "tensor.f16", 0)});
  EXPECT_THAT(one_id.Names(), ElementsAre("ambiguous-role"));
  EXPECT_THAT(one_id.Said(), HasSubstr("the same `slot_id` for `a` and `b`"));
}

TEST(SlotLookup, AWrongIdIsNotAMissingBinding) {
  const Compiled wrong_id(ForwardOnly().model(), {ModelAt("model", "tensor.f32", 7)});
  EXPECT_THAT(wrong_id.Names(), ElementsAre("unknown-slot"));
  EXPECT_THAT(wrong_id.Said(), HasSubstr("`model` has id 7"));
  EXPECT_THAT(Compiled(ForwardOnly().model(), {}).Names(), ElementsAre("unbound-slot"));
}

TEST(SlotLookup, TheBootstrapAndWhatItCallsNumberTheirOwnSlots) {
  Recording program({}, {"y"});
  program.Slot("DataSource", 0, "v0, v1 = NextBatch()").Slot("Model", 1, "y = Forward(v0)");
  program.Function("Main__bootstrap", {}, {}).Op("module", "v0 = Child__bootstrap()");
  program.Function("Child__bootstrap", {}, {"p"}).Slot("Model", 0, "p = Params()");
  for (const auto id : {std::optional<std::uint32_t>(), std::optional<std::uint32_t>(1)}) {
    Compiled compiled(program.model(), {DataOf("tensor.f16"), ModelAt("model", "tensor.f16", id)});
    EXPECT_THAT(compiled.Names(), IsEmpty());
    EXPECT_EQ(compiled.TypeOf("v0", "Main__bootstrap"), "tensor.f16");
    EXPECT_EQ(compiled.Metadata()[Dialect("binding.Main.model")], "Model|Stub|1");
  }
}

TEST(SlotDependencies, MustBeBoundInTheRightRoleWithoutCycles) {
  Slot model = ModelOf("tensor.f32");
  model.depends["compute"] = Role::kBackend;
  Slot backend = BackendOf("tensor.f32");
  const onnx::ModelProto program = ForwardOnly().model();
  EXPECT_THAT(Compiled(program, {model, backend}).Names(), IsEmpty());
  EXPECT_THAT(Compiled(program, {model}).Names(), ElementsAre("unbound-dependency"));
  EXPECT_THAT(Compiled(program, {model, Binding("compute", Role::kIndex)}).Names(),
              ElementsAre("dependency-role-mismatch"));
  backend.depends["model"] = Role::kModel;
  const Compiled cycle(program, {model, backend});
  EXPECT_THAT(cycle.Names(), ElementsAre("dependency-cycle"));
  EXPECT_THAT(cycle.Said(), HasSubstr("`model` and `compute`"));
  model.depends = {{"model", Role::kModel}};
  EXPECT_THAT(Compiled(program, {model}).Said(), HasSubstr("depends on itself"));
}

TEST(SlotDependencies, OnlyAProtocolNeedsNoUser) {
  const Compiled compiled(ForwardOnly().model(),
                          {ModelOf("tensor.f32"), Binding("spare", Role::kIndex),
                           Binding("discovery", Role::kProtocol)});
  EXPECT_THAT(compiled.Names(), ElementsAre("unused-binding"));
  EXPECT_THAT(compiled.Said(), HasSubstr("`spare`"));
  EXPECT_TRUE(compiled.result().ok());
}

TEST(SlotStamps, OneFunctionWithoutSendGetsThePassport) {
  Slot model = ModelOf("tensor.f32");
  model.depends["compute"] = Role::kBackend;
  Compiled compiled(ForwardOnly().model(), {model, BackendOf("tensor.f32")});
  auto metadata = compiled.Metadata();
  EXPECT_EQ(metadata[Dialect("compiled")], "v1");
  EXPECT_EQ(metadata[Dialect("binding.Main.model")], "Model|Stub|0");
  EXPECT_EQ(metadata[Dialect("binding.Main.compute")], "Backend|Stub|-1");
  EXPECT_THAT(compiled.result().notes(), IsEmpty());
  EXPECT_TRUE(compiled.RecompilesToTheSameBytes());

  metadata = Compiled(compiled.Artifact(), {ModelOf("tensor.f32")}).Metadata();
  EXPECT_FALSE(metadata.contains(Dialect("binding.Main.compute")));
}

TEST(SlotStamps, ANoteSaysWhyThePassportIsMissing) {
  const auto expect_note = [](Recording program, const std::vector<Slot>& slots, const char* why) {
    Compiled compiled(program.model(), slots);
    auto metadata = compiled.Metadata();
    EXPECT_FALSE(metadata.contains(Dialect("compiled")));
    EXPECT_THAT(metadata["bbc.no_passport"], HasSubstr(why));
    EXPECT_THAT(compiled.result().notes(), ElementsAre(HasSubstr(why)));
    EXPECT_THAT(compiled.Names(), IsEmpty());
    EXPECT_TRUE(compiled.RecompilesToTheSameBytes());
  };
  Slot model = ModelOf("tensor.f32");
  expect_note(Recording({"x", "to"}, {"y"}).Op("wire", "y, h = Send(x, to)"), {}, "Send");
  expect_note(ForwardOnly().Function("Main__bootstrap", {}, {}), {model}, "2 functions");
  expect_note(ForwardOnly().Slot("DataSource", 0, "a, b = NextBatch()"),
              {model, DataOf("tensor.f32")}, "share the id 0");
  model.component = "";
  expect_note(ForwardOnly(), {model}, "names no component");
}

TEST(SlotStamps, RefusesNamesThatTheRuntimeWouldMisread) {
  Slot model = ModelOf("tensor.f32");
  Recording dotted = ForwardOnly();
  dotted.function().set_name("app.Main");
  EXPECT_THAT(Compiled(dotted.model(), {model}).Names(), ElementsAre("unstampable-name"));
  model.component = "a|b";
  EXPECT_THAT(Compiled(ForwardOnly().model(), {model}).Names(), ElementsAre("unstampable-name"));
}

TEST(SlotScale, ManyNodesWithOneFaultGiveOneError) {
  constexpr int kNodes = 2000;
  Recording program({"v0"}, {});
  for (int i = 0; i < kNodes; ++i) {
    program.Slot("Model", 0,
                 "v" + std::to_string(i + 1) + " = Forward(v" + std::to_string(i) + ")");
  }
  EXPECT_EQ(Compiled(program.model(), {ModelOf("tensor.f16")}).TypeOf("v2000"), "tensor.f16");
  const Compiled open(program.model(), {ModelOf("tensor")});
  ASSERT_THAT(open.Names(), ElementsAre("unresolved-type"));
  EXPECT_EQ(open.result().diagnostics().front().count, kNodes + 1);
}

}  // namespace
}  // namespace bbc::recordings
