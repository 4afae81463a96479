#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "ir/draft.h"
#include "ir/patch.h"
#include "rewrite/rewrite.h"

namespace bbc::core::rewrite {

class Repeats;
class SizeIndex;
class Evaluator;

// What all sites of one sweep share.
struct Scene {
  const Draft& draft;
  const RewriteHost& host;
  const Solution& solution;
  const Repeats& repeats;
  const SizeIndex& sizes;
  Evaluator& evaluator;
};

// The pattern applies in principle, but not here.
struct Missed {
  std::string_view reason;
};
// The default: the node is none of the pattern's business.
using Outcome = std::variant<std::monostate, Missed, Patch>;

inline constexpr std::string_view kWouldGrow = "the file would grow";

inline bool Proven(Cond condition) { return Prove(condition) == Truth::kYes; }
inline bool Same(Dim a, Dim b) { return a.known() && b.known() && (a == b || Proven(Eq(a, b))); }
bool Same(const Shape& a, const Shape& b);

// The elements of a constant, read when first asked for. Null for any other value.
const Dense* DataOf(const Draft& draft, const RewriteHost& host, ValueId value);

// A pattern's view of one node. Values that are absent read as unknown.
class Site {
 public:
  Site(const Scene& scene, NodeId id);

  const Scene& scene() const { return *scene_; }
  const Draft& draft() const { return scene_->draft; }
  NodeId id() const { return id_; }
  const DraftNode& node() const { return draft().nodes[id_]; }
  const Op& op() const { return *node().op; }
  int opset() const { return op().opset; }
  // The name of an op of ONNX's default domain whose version bbc knows and whose attributes are
  // all written out. Else empty.
  std::string_view kind() const { return kind_; }
  bool Is(OpProperty property) const { return !kind_.empty() && op().Is(property); }

  int input_count() const { return static_cast<int>(node().inputs.size()); }
  ValueId In(int index) const { return index < input_count() ? node().inputs[index] : ValueId(); }
  ValueId Out() const { return node().outputs[0]; }
  bool ReadsOnlyFirstOutput() const;
  // The node that makes an input in this graph, and the same if nothing else reads that input.
  std::optional<Site> Producer(int input) const;
  std::optional<Site> SoleProducer(int input) const;
  // Whether an operand comes from a quantisation op. Runtimes fuse such nodes as they stand.
  bool IsQuantized() const;

  std::int64_t Int(std::string_view attribute, std::int64_t fallback) const;
  float Float(std::string_view attribute, float fallback) const;
  std::string_view String(std::string_view attribute, std::string_view fallback) const;
  // Empty if it is absent.
  Ints IntList(std::string_view attribute) const;
  // The list that is an attribute before opset `input_since`, and an input from then on. Empty if
  // it is absent, and nothing if it is no constant.
  std::optional<Ints> List(std::string_view attribute, int input, int input_since) const;

  const Fact& FactOf(ValueId value) const;
  const Shape& ShapeOf(ValueId value) const { return FactOf(value).shape; }
  ElementType TypeOf(ValueId value) const;
  bool IsConstant(ValueId value) const;
  const Dense* Data(ValueId value) const { return DataOf(draft(), scene_->host, value); }
  // The elements of a small integer tensor, if their number is known. Some may be unknown.
  std::optional<Dims> Elements(ValueId value) const;
  // Whether each element of a small or uniform tensor is `number`, with its sign.
  bool IsAll(ValueId value, double number) const;

  Patch NewPatch() const { return Patch(draft().values.size()); }
  // `patch` with `result` in place of the first output.
  Patch Giving(ValueId result, Patch patch) const;
  Patch Giving(ValueId result) const { return Giving(result, NewPatch()); }
  Patch Giving(NewNode node, Patch patch) const;
  Patch Giving(NewNode node) const { return Giving(std::move(node), NewPatch()); }
  // This node again, to be changed.
  NewNode Copy() const { return {.op = op().name, .inputs = node().inputs, .like = id_}; }

  bool CanAdd(std::string_view op, ElementType type) const;
  // How many nodes fewer there would be.
  int Gain(const Patch& patch) const;
  // Whether there is room for that many bytes of new constants.
  bool Affords(std::int64_t bytes, const Patch& patch) const;

 private:
  const Scene* scene_;
  NodeId id_;
  std::string_view kind_;
};

}  // namespace bbc::core::rewrite
