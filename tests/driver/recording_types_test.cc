#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "driver/recording_builder.h"

namespace bbc::recordings {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(RoleMethods, HaveTheirTrueTypes) {
  struct Row {
    std::string role;
    std::string node;
    std::map<std::string, std::string> types;
  };
  const std::string stored = "tensor.f16";
  const std::map<std::string, Slot> slots = {
      {"Model", ModelOf(stored)},
      {"Index", Binding("index", Role::kIndex, "vector", stored)},
      {"Aggregator", Binding("sum", Role::kAggregator, "element", stored)},
      {"Codec", CodecOf(stored, "tensor.u8")},
      {"DataSource", DataOf(stored)},
      {"PeerSelector", Binding("view", Role::kPeerSelector)}};
  for (const Row& row : std::vector<Row>{
           {"Model", "y = Forward(a)", {{"a", stored}, {"y", stored}}},
           {"Model", "y = Params()", {{"y", stored}}},
           {"Model", "y = ComputeLoss(a, b)", {{"b", stored}, {"y", "scalar.f32"}}},
           {"Model", "y = Backward(a)", {{"a", stored}, {"y", "trigger"}}},
           {"Model", "y = ApplyDelta(a)", {{"a", stored}, {"y", "trigger"}}},
           {"Model", "y = LoadParameters(a)", {{"a", stored}, {"y", "trigger"}}},
           {"Index", "y = Add(a)", {{"a", stored}, {"y", "scalar.u64"}}},
           {"Index", "y = Search<k=3>(a)", {{"a", stored}, {"y", "search_hits"}}},
           {"Index", "y = Remove(a)", {{"a", "scalar.u64"}, {"y", "trigger"}}},
           {"Index", "y = Train(a)", {{"a", stored}, {"y", "trigger"}}},
           {"Aggregator",
            "y = Contribute(a, b)",
            {{"a", stored}, {"b", "bytes"}, {"y", "trigger"}}},
           {"Aggregator", "y, z = Aggregate(a)", {{"a", "bytes"}, {"y", stored}, {"z", "bytes"}}},
           {"Codec", "y = Encode(a)", {{"a", stored}, {"y", "tensor.u8"}}},
           {"Codec", "y = Decode(a)", {{"a", "tensor.u8"}, {"y", stored}}},
           {"Codec", "y = Train(a)", {{"a", stored}, {"y", "trigger"}}},
           {"DataSource", "y, z = NextBatch()", {{"y", stored}, {"z", stored}}},
           {"DataSource", "y = Reset(a)", {{"y", "trigger"}}},
           {"DataSource", "y = OnDataLoaded()", {{"y", "trigger"}}},
           {"PeerSelector", "y = Sample<n=2>()", {{"y", "peer_id_vec"}}},
           {"PeerSelector", "y = CurrentView()", {{"y", "peer_id_vec"}}}}) {
    SCOPED_TRACE(row.node);
    Compiled compiled(Recording({"a", "b"}, {"y"}).Slot(row.role, 0, row.node).model(),
                      {slots.at(row.role)});
    for (const auto& [value, type] : row.types) EXPECT_EQ(compiled.TypeOf(value), type) << value;
    EXPECT_TRUE(compiled.RecompilesToTheSameBytes()) << compiled.Said();
  }
}

TEST(RoleMethods, RefuseNodesThatDoNotFit) {
  for (const auto& [node, error] :
       std::map<std::string, std::string>{{"y = Serch<k=1>(a)", "unknown-method"},
                                          {"y = Forward(a)", "unknown-method"},
                                          {"y = Add(a, a)", "wrong-arity"},
                                          {"y, z = Add(a)", "wrong-arity"},
                                          {"y = Search(a)", "missing-attribute"},
                                          {"y = Search<k=-1>(a)", "invalid-attribute"},
                                          {"y = Search<k=1.5>(a)", "invalid-attribute"}}) {
    const Compiled compiled(Recording({"a"}, {"y"}).Slot("Index", 0, node).model(),
                            {Binding("index", Role::kIndex, "vector", "tensor.f32")});
    EXPECT_THAT(compiled.Names(), ElementsAre(error)) << node;
  }
}

TEST(RoleMethods, TheSpecMayDescribeMore) {
  const Compiled compiled(
      Recording({}, {"y"})
          .Slot("Model", 0, "p = Params()")
          .Slot("Model", 0, "y = Prune(p)")
          .model(),
      {ModelOf("tensor.f16")},
      R"json({"ops": [{"domain": "ai.bytesandbrains.role.model", "name": "Prune",
                       "signature": "(T[...]) -> T[...]"}]})json");
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("y"), "tensor.f16");
}

TEST(RoleMethods, AProtocolsOpsHaveTheTypesThatTheyClaim) {
  Recording program({"x"}, {"y"});
  program.Slot("Protocol", 0, "y, z = Gossip(x)").Denote("y", "bb.peer_id");
  program.node().set_domain("acme.gossip");
  const Compiled compiled(program.model(), {Binding("gossip", Role::kProtocol)});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("y"), "peer_id");
  EXPECT_EQ(compiled.TypeOf("z"), "bytes");
}

Recording BatchIntoModel() {
  Recording program({}, {"y"});
  program.Slot("DataSource", 0, "batch, labels = NextBatch()");
  program.Slot("Model", 1, "y = Forward(batch)").Slot("Model", 1, "weights = Params()");
  return program;
}

TEST(SlotPorts, OneUseSettlesAnOpenPortForTheWholeSlot) {
  for (const char* open : {"", "tensor"}) {
    EXPECT_EQ(
        Compiled(BatchIntoModel().model(), {DataOf("tensor.f16"), ModelOf(open)}).TypeOf("weights"),
        "tensor.f16");
    EXPECT_EQ(
        Compiled(BatchIntoModel().model(), {DataOf(open), ModelOf("tensor.f64")}).TypeOf("labels"),
        "tensor.f64");
  }
}

TEST(SlotPorts, AConflictNamesBothBindings) {
  const Compiled compiled(BatchIntoModel().model(), {ModelOf("tensor.f32")}, R"({"slots": [
    {"name": "data", "role": "DataSource", "component": "Files", "storage": {"sample": "tensor.f16"}}]})");
  EXPECT_THAT(compiled.Names(), ElementsAre("type-mismatch"));
  EXPECT_THAT(compiled.Said(), HasSubstr("port `sample` of slot `data` (spec.json:2)"));
  EXPECT_THAT(compiled.Said(), HasSubstr("port `tensor` of slot `model`"));
}

TEST(StrictTypes, AnOpenPortIsOneErrorUnlessPermissive) {
  Recording program({"x"}, {"y"});
  program.Op("syscall", "v = PassThrough(x)")
      .Slot("Model", 0, "y = Forward(v)")
      .Slot("Model", 0, "p = Params()");
  const Compiled strict(program.model(), {ModelOf("")});
  EXPECT_THAT(strict.Names(), ElementsAre("unresolved-type"));
  EXPECT_THAT(strict.Said(), HasSubstr("nothing settles port `tensor` of slot `model`"));
  Compiled permissive(program.model(), {ModelOf("tensor")}, "{}", true);
  EXPECT_EQ(permissive.TypeOf("y"), "tensor");
  EXPECT_TRUE(permissive.RecompilesToTheSameBytes());
}

TEST(StrictTypes, SaysThatAFunctionIsCalledAtTwoTypes) {
  Recording program({}, {"a", "b"});
  program.Slot("DataSource", 0, "batch, labels = NextBatch()").Slot("Model", 1, "p = Params()");
  program.Op("module", "a = Echo(batch)").Op("module", "b = Echo(p)");
  program.Function("Echo", {"x"}, {"y"}).Op("syscall", "y = PassThrough(x)");
  const std::vector<Slot> slots = {DataOf("tensor.f16"), ModelOf("tensor.f32")};
  const Compiled strict(program.model(), slots);
  EXPECT_THAT(strict.Names(), ElementsAre("unresolved-type"));
  EXPECT_THAT(strict.Said(), HasSubstr("`Echo` is called with different types for `x`"));
  EXPECT_EQ(Compiled(program.model(), slots, "{}", true).TypeOf("b", "Main"), "tensor.f32");
}

TEST(StrictTypes, NamesAnUnknownDenotationOrOp) {
  Recording program({}, {"y"});
  program.Op("syscall", "y = Constant<value=int64[1] {0}>()").Denote("y", "acme.ticket");
  EXPECT_THAT(Compiled(program.model(), {}).Said(),
              HasSubstr("no type has the denotation `acme.ticket`"));
  EXPECT_EQ(
      Compiled(program.model(), {}, R"({"types": [{"id": "ticket", "denotation": "acme.ticket"}]})")
          .TypeOf("y"),
      "ticket");

  const Compiled foreign(Recording({}, {"y"}).Op("protocol.gossip", "y = Push()").model(), {});
  EXPECT_THAT(foreign.Names(), ElementsAre("unknown-op", "unresolved-type"));
}

TEST(DialectOps, HaveTheirTypes) {
  struct Row {
    std::string domain;
    std::string node;
    std::map<std::string, std::string> types;
  };
  for (const Row& row : std::vector<Row>{
           {"syscall", "y = PassThrough(p)", {{"y", "tensor.f16"}}},
           {"syscall", "y = Gate(p, a)", {{"y", "tensor.f16"}}},
           {"syscall", "y, z = Tee(p)", {{"y", "tensor.f16"}, {"z", "tensor.f16"}}},
           {"syscall", "y = GateDispatch(p, a, b)", {{"a", "bytes"}, {"y", "trigger"}}},
           {"syscall", "y = After<delay_ns=5>(a)", {{"y", "trigger"}}},
           {"syscall", "y = RngU64()", {{"y", "scalar.u64"}}},
           {"syscall", "y = Clock()", {{"y", "bytes"}}},
           {"wire",
            "y, z = Send(p, a)",
            {{"a", "peer_id_vec"}, {"y", "tensor.f16"}, {"z", "wire_req_id"}}},
           {"composite", "y = Bundle(p, a)", {{"y", "composite"}}},
           {"composite", "y, z = Unbundle(a)", {{"a", "composite"}, {"y", "bytes"}}},
           {"address_book",
            "y = InsertMany(a, b)",
            {{"a", "peer_id"}, {"b", "address_vec"}, {"y", "trigger"}}},
           {"address_book", "y = Insert(a, b)", {{"b", "multiaddress"}}},
           {"address_book", "y = Lookup(a)", {{"a", "peer_id"}, {"y", "address_vec"}}},
           {"protocol.global_registry", "y = Announce(a)", {{"a", "peer_id"}, {"y", "trigger"}}},
           {"protocol.global_registry", "y = CurrentView()", {{"y", "peer_id_vec"}}}}) {
    SCOPED_TRACE(row.node);
    Recording program({"a", "b"}, {"y"});
    program.Slot("Model", 0, "p = Params()").Op(row.domain, row.node);
    Compiled compiled(program.model(), {ModelOf("tensor.f16")});
    for (const auto& [value, type] : row.types) EXPECT_EQ(compiled.TypeOf(value), type) << value;
    EXPECT_TRUE(compiled.RecompilesToTheSameBytes()) << compiled.Said();
  }
}

TEST(DialectOps, RefuseNodesThatDoNotFit) {
  for (const auto& [domain, node, error] : std::vector<std::array<std::string, 3>>{
           {"syscall", "y = PassThru(p)", "unknown-method"},
           {"syscall", "y = PassThrough(p, p)", "wrong-arity"},
           {"syscall", "y = Tee<fanout=3>(p)", "wrong-arity"},
           {"syscall", "y = Constant()", "missing-attribute"},
           {"syscall", "y = Constant<value=1>()", "invalid-attribute"},
           {"syscall", "y = Interval<period_ns=\"1s\">()", "invalid-attribute"},
           {"syscall", "y = AppEmit(p)", "type-not-allowed"},
           {"wire", "y, z = Send(p, p)", "type-not-allowed"},
           {"composite", "y = Bundle()", "wrong-arity"},
           {"composite", "y = Unbundle(p)", "type-not-allowed"}}) {
    Recording program({}, {"y"});
    program.Slot("Model", 0, "p = Params()").Op(domain, node);
    EXPECT_THAT(Compiled(program.model(), {ModelOf("tensor.f32")}).Names(), ElementsAre(error))
        << node;
  }
}

// A bundle within a bundle, sent, and opened in another function.
Recording NestedBundles(const std::string& unbundle) {
  Recording program({"x", "to"}, {"y"});
  program.Slot("DataSource", 0, "batch, labels = NextBatch()");
  program.Op("composite", "inner = Bundle(batch, x)").Op("composite", "outer = Bundle(inner)");
  program.Op("wire", "sent, handle = Send(outer, to)").Op("module", "y = Open(sent)");
  program.Function("Open", {"parcel"}, {"first"}).Op("composite", "pair = Unbundle(parcel)");
  program.Op("composite", unbundle);
  return program;
}

TEST(Bundles, CarryTypesBothWays) {
  Recording program = NestedBundles("first, second = Unbundle(pair)");
  program.Op("address_book", "found = Lookup(second)");
  Compiled compiled(program.model(), {DataOf("tensor.f16")});
  EXPECT_THAT(compiled.Names(), IsEmpty());
  EXPECT_EQ(compiled.TypeOf("y", "Main"), "tensor.f16");
  EXPECT_EQ(compiled.TypeOf("x", "Main"), "peer_id");
  EXPECT_TRUE(compiled.RecompilesToTheSameBytes());
}

TEST(Bundles, MustBeOpenedAsTheyWerePacked) {
  EXPECT_THAT(
      Compiled(NestedBundles("first = Unbundle(pair)").model(), {DataOf("tensor.f16")}).Names(),
      ElementsAre("bundle-mismatch"));
  Recording claim = NestedBundles("first, second = Unbundle(pair)");
  claim.Denote("first", Dialect("tensor.f32"));
  EXPECT_THAT(Compiled(claim.model(), {DataOf("tensor.f16")}).Said(),
              HasSubstr("bundled as f16, and is unbundled as f32"));

  Recording count = NestedBundles("first, second = Unbundle<count=3>(pair)");
  count.node().mutable_attribute(0)->set_name(Dialect("composite.child_count"));
  EXPECT_THAT(Compiled(count.model(), {DataOf("tensor.f16")}).Names(),
              ElementsAre("bundle-mismatch"));
}

TEST(Wire, AHandBuiltRecvMustMatchItsSend) {
  Recording program({"to"}, {"y"});
  program.Slot("DataSource", 0, "batch, labels = NextBatch()")
      .Op("wire", "sent, handle = Send(batch, to)");
  program.Op("wire", "got = Recv()").Meta("synthesized_from_send", "sent");
  program.Slot("Model", 1, "y = Forward(got)");
  EXPECT_THAT(Compiled(program.model(), {DataOf("tensor.f32"), ModelOf("tensor.f32")}).Names(),
              IsEmpty());
  EXPECT_THAT(Compiled(program.model(), {DataOf("tensor.u8"), ModelOf("tensor.f32")}).Said(),
              HasSubstr("`sent` is sent as u8, and received as f32"));
}

}  // namespace
}  // namespace bbc::recordings
