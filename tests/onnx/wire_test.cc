// Holds the loader against protobuf's generated parser.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bbc/compiler.h"
#include "gmock/gmock.h"
#include "onnx/defs/parser.h"
#include "onnx/format/field_reader.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/messages.h"
#include "onnx/load.h"
#include "onnx/re_encoder.h"
#include "slots/dialect.h"

namespace bbc::testing {
namespace {

constexpr const char* kRichModel = R"(
<ir_version: 10, opset_import: ["": 21, "local": 1], metadata_props: ["author": "x"]>
g (float[N, 2, 3] x, bool c, seq(float[4]) s, optional(int64[M]) o, map(int64, float[1]) m)
  => (float[N, 6] y, float[?, ?] z, int64 n, bool h, float[2, 3] d)
  <int64[2] shape = {0, -1}, int32[2] pads = {1, 300}, float[2] scales = {1, 2}, double[1] k = {2},
   float[N, 6] flat> {
  [first] flat = Reshape(x, shape)
  y = local.F<alpha = 0.5>(flat)
  turned = Transpose<perm = [1, 0]>(flat)
  size = Cast<to = 7>(pads)
  z = If(c) <then_branch = a () => (float[?, ?] p) { p = Tile(turned, size) },
             else_branch = b () => (float[?, ?] q) {
               up = Constant<value_floats = [1.0, 2.0]>()
               q = Resize<mode = "nearest">(turned, , up) }>
  n = SequenceLength(s)
  none = Optional<type = float[5]>()
  h = OptionalHasElement(none)
  one = Constant<value = float[1] {1}>()
  d = Add(sparse, one)
}
<domain: "local", opset_import: ["": 21]>
F <alpha: float = 0.1> (a) => (b) { b = LeakyRelu<alpha: float = @alpha>(a) }
)";

std::string RichModel() {
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, kRichModel);
  EXPECT_TRUE(status.IsOK()) << status.ErrorMessage();
  onnx::SparseTensorProto& sparse = *model.mutable_graph()->add_sparse_initializer();
  EXPECT_TRUE(onnx::OnnxParser::Parse(*sparse.mutable_values(), "float[1] sparse = {1}").IsOK());
  EXPECT_TRUE(onnx::OnnxParser::Parse(*sparse.mutable_indices(), "int64[1] i = {5}").IsOK());
  sparse.add_dims(2);
  sparse.add_dims(3);
  sparse.mutable_values()->set_data_location(onnx::TensorProto::DEFAULT);
  onnx::GraphProto& training = *model.add_training_info()->mutable_algorithm();
  EXPECT_TRUE(onnx::OnnxParser::Parse(training, "t () => (u) { u = Neg(k) }").IsOK());
  auto& sharding = *model.mutable_graph()->mutable_node(0)->add_device_configurations();
  sharding.add_sharding_spec()->add_device(1);
  return model.SerializeAsString();
}

// As the generated parser reads it.
std::optional<std::string> KnownFieldsOf(const std::string& bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) return std::nullopt;
  model.DiscardUnknownFields();
  return model.SerializeAsString();
}

// The messages of the diagnostics, and the artifact.
std::pair<std::vector<std::string>, std::optional<std::string>> OutcomeOf(
    const std::string& bytes) {
  static const Compiler compiler = CompilerBuilder().Build();
  Result result = compiler.CompileBytes(bytes);
  const std::optional<std::string> artifact = result.ArtifactBytes();
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : result.diagnostics()) messages.push_back(diagnostic.message);
  return {messages, artifact ? KnownFieldsOf(*artifact) : std::nullopt};
}

bool Loads(const std::string& bytes) {
  core::Findings findings;
  return core::LoadModelBytes(bytes, "no-such-folder/model.onnx", findings, core::NewestRelease(),
                              core::dialect::kDialect) != nullptr;
}

std::string ReEncoded(const std::string& model, unsigned seed) {
  return ReEncoder(seed, 2 + static_cast<int>(seed % 7 * 5), seed % 2 == 0)
      .Encode(*onnx::ModelProto::descriptor(), model);
}

TEST(Wire, EveryEncodingGivesTheSameDiagnosticsAndArtifact) {
  const std::string model = RichModel();
  const auto expected = OutcomeOf(model);
  ASSERT_TRUE(expected.second) << ::testing::PrintToString(expected.first);
  for (unsigned seed = 0; seed < 200; ++seed) {
    const std::string bytes = ReEncoded(model, seed);
    ASSERT_EQ(KnownFieldsOf(bytes), model) << "the test's own encoder, at seed " << seed;
    ASSERT_EQ(OutcomeOf(bytes), expected) << "seed " << seed;
  }
}

TEST(Wire, DamagedBytesLoadExactlyWhereProtobufParsesThem) {
  // A function, so that the model is not empty whatever becomes of its graph.
  const std::string start = core::BytesField(core::BytesTag(25), "");
  const std::string model = RichModel();
  std::map<bool, int> outcomes;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const std::string sound = ReEncoded(model, seed);
    std::mt19937 random(seed);
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = sound;
      char& byte = bytes[random() % bytes.size()];
      byte = static_cast<char>(byte ^ (trial % 2 == 0 ? 1U << (random() % 8) : random()));
      bytes.insert(0, start);
      const bool parses = KnownFieldsOf(bytes).has_value();
      ASSERT_EQ(Loads(bytes), parses) << "seed " << seed << ", trial " << trial;
      ++outcomes[parses];
    }
  }
  EXPECT_GT(std::min(outcomes[true], outcomes[false]), 500);
}

TEST(Wire, EdgesOfTheFormatAreProtobufs) {
  using namespace std::string_literals;
  const auto in_weight = [](int number, const std::string& run) {
    const auto field = [](int tag, const std::string& payload) {
      return core::BytesField(core::BytesTag(tag), payload);
    };
    return field(20, field(2, field(5, field(number, run))));
  };
  const auto groups = [](int depth) {
    return std::string(depth, '\x7b') + std::string(depth, '\x7c');
  };
  std::vector<std::string> tails = {"\xf8\x80\x80\x80\x00\x01"s,
                                    "\xf8\x80\x80\x80\x70\x01"s,
                                    "\xf8\x80\x80\x80\x80\x00\x01"s,
                                    "\x7a\x80\x80\x80\x80\x00"s,
                                    "\x7a\x80\x80\x80\x80\x10"s,
                                    "\x7a\x80\x80\x80\x80\x80\x00"s,
                                    "\x78" + std::string(9, '\xff') + "\x7f",
                                    "\x78" + std::string(10, '\xff') + "\x01",
                                    "\x7b",
                                    "\x7c",
                                    "\x7b\x74",
                                    "\x7e",
                                    "\x02\x00"s,
                                    groups(100),
                                    groups(101),
                                    in_weight(4, "12345"),
                                    in_weight(10, "1234"),
                                    in_weight(7, std::string(70'000, '\x01') + "\x80")};
  for (int before = 0; before < 9; ++before) {
    for (const int length : {9, 10, 17}) {
      tails.push_back(in_weight(
          7, std::string(before, '\x01') + std::string(length, '\x80') + std::string(9, '\x01')));
    }
  }
  const std::string model = RichModel();
  for (std::size_t i = 0; i < tails.size(); ++i) {
    EXPECT_EQ(Loads(model + tails[i]), KnownFieldsOf(model + tails[i]).has_value()) << i;
  }
}

core::FieldLayout::Holds HoldsOf(const google::protobuf::FieldDescriptor& field) {
  using core::FieldLayout;
  using google::protobuf::FieldDescriptor;
  if (field.message_type() != nullptr) {
    return field.is_repeated() ? FieldLayout::kMessages : FieldLayout::kOneMessage;
  }
  if (!field.is_packable()) return FieldLayout::kBytes;
  if (field.type() == FieldDescriptor::TYPE_FLOAT) return FieldLayout::kFloats;
  return field.type() == FieldDescriptor::TYPE_DOUBLE ? FieldLayout::kDoubles
                                                      : FieldLayout::kVarints;
}

TEST(Wire, TheTableOfMessagesIsOnnxProto) {
  using Pair = std::pair<const google::protobuf::Descriptor*, core::Message>;
  std::set<Pair> seen;
  for (std::vector<Pair> open = {{onnx::ModelProto::descriptor(), core::Message::kModel}};
       !open.empty();) {
    const auto [type, message] = open.back();
    open.pop_back();
    if (!seen.emplace(type, message).second) continue;
    for (int i = 0; i < type->field_count(); ++i) {
      const google::protobuf::FieldDescriptor& field = *type->field(i);
      const core::FieldLayout layout = core::LayoutOf(message, core::BytesTag(field.number()));
      EXPECT_EQ(layout.holds, HoldsOf(field)) << field.full_name();
      if (field.message_type() != nullptr) open.emplace_back(field.message_type(), layout.message);
    }
  }
}

}  // namespace
}  // namespace bbc::testing
