#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dims/dim.h"
#include "dims/env.h"
#include "ir/model.h"
#include "solve/failure.h"
#include "solve/index_uses.h"
#include "types/fact.h"

namespace bbc::core {

// An input or output of the node being solved.
struct Port {
  bool output = false;
  int index = 0;
};
constexpr Port In(int index) { return {.output = false, .index = index}; }
constexpr Port Out(int index) { return {.output = true, .index = index}; }

class RuleContext;
class Solver;
struct Frame;

// Types one node. It may run more than once for a node, and on many threads: it keeps no state.
// A built-in rule is not run again for a node with the same attributes and operands.
using Rule = std::function<void(RuleContext&)>;

// A rule's view of one node. Ports that the node lacks are harmless: they read as unknown, and
// writes to them are dropped. An output that the rule does not set is unknown.
class RuleContext {
 public:
  RuleContext(Solver& solver, Frame& frame, NodeId node);

  // The node.

  const Model& model() const;
  const Lattice& lattice() const;
  const DimEnv& env() const;
  NodeId node_id() const { return node_id_; }
  const Node& node() const { return node_; }
  const Op& op() const { return op_; }
  int opset() const { return op_.opset; }
  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  int output_count() const { return static_cast<int>(node_.outputs.size()); }
  ValueId ValueAt(Port port) const;
  bool Has(Port port) const { return static_cast<bool>(ValueAt(port)); }

  // Attributes, with references to a call's attributes resolved. One of another kind fails.

  const Attribute* FindAttribute(std::string_view name) const;
  std::optional<std::int64_t> Int(std::string_view name) const;
  std::int64_t Int(std::string_view name, std::int64_t fallback) const;
  std::int64_t RequiredInt(std::string_view name) const;
  float Float(std::string_view name, float fallback) const;
  std::string_view String(std::string_view name, std::string_view fallback) const;
  std::optional<std::span<const std::int64_t>> IntList(std::string_view name) const;
  std::optional<std::span<const float>> FloatList(std::string_view name) const;

  // Lattice types. They flow both ways; a conflict fails the node. Where the op has a schema, its
  // constraints are applied before a built-in rule runs.

  TypeSet Types(Port port) const;
  // kUndefined unless the port is settled on one of ONNX's tensor types.
  ElementType ElementTypeOf(Port port) const;
  void Narrow(Port port, const TypeSet& allowed);
  void Equate(Port a, Port b);
  // The node is solved again when the type of one of its ports narrows.
  void Defer();

  // Shapes and contents. They flow forward.

  const Fact& Input(int index) const;
  const Shape& InputShape(int index) const { return Input(index).shape; }
  // Reads a stored tensor, so ask only when a shape may depend on the answer.
  const Contents& InputContents(int index) const;
  const Contents& ContentsOf(TensorId tensor) const;
  // The node that makes an input, and the facts of its operands. What the rule derives after asking
  // serves this node alone.
  NodeId ProducerOf(int input);
  const Fact& FactOf(ValueId value) const;
  // What has been set so far.
  const Fact& Output(int index) const;
  // Each unknown dim of a plain output gets a new symbol, so that later nodes can relate to it.
  void SetOutput(int index, Fact fact);
  void SetShape(int index, Shape shape);
  // The output is the same value as the input: type, shape and contents.
  void Forward(int input, int output);
  // For Fact::parts.
  const Fact* Intern(Fact fact);
  // Says why an output is unknown, for remarks and `bbc inspect`. `reason` must be a literal.
  void GiveUp(std::string_view reason);
  // The same, where ONNX's inference gives the outputs other shapes than a kernel does.
  void Dispute(std::string_view reason);
  // Says that ONNX's inference would refuse the node if it knew more of this input.
  void Tolerate(int input);

  // Sizes.

  // A size that only data decides, within inclusive bounds; `max` may be unknown.
  Dim DataDependent(std::string_view name, Dim min, Dim max);
  // The node fails unless `condition` holds. If it is false, `explain` says how; if undecided, it
  // becomes a requirement and is learned, so Simplify what was built before. Require only what
  // execution needs: a requirement that is too strong is a false alarm.
  void Require(Cond condition, absl::FunctionRef<Failure()> explain);
  // Records that the outputs' shapes rely on `condition`, and learns it. Refused, with false, if
  // it cannot hold or is not about input sizes alone.
  [[nodiscard]] bool Assume(Cond condition);
  // The node fails on an element of this input outside `min..max`. That requires nothing of sizes:
  // it tells which elements the model's inputs may hold.
  void UseAsIndices(int input, Dim min, Dim max);
  [[noreturn]] static void Fail(const Check& check, std::string message, std::string help = "");

  // Runs `rule`, undoes all that it did, and tells how it failed, if it did. `undecided` receives
  // the conditions that it required and that were not proven.
  std::optional<Failure> Trial(absl::FunctionRef<void(RuleContext&)> rule,
                               std::vector<Cond>* undecided = nullptr);

  bool in_trial() const { return in_trial_; }

  // Unknowns beyond this node: the ports of slots, and the parts of bundles.

  Operand OperandAt(Port port) const;
  // The variable for Problem::shared_types[index].
  TypeVar SharedType(int index) const;
  TypeSet Types(TypeVar type) const;
  void Equate(Port port, TypeVar type);
  // If the port is still open when all else is solved, it takes this type, where it can.
  // Those that name a variable are applied first.
  void DefaultTo(Port port, TypeVar type);
  void DefaultTo(Port port, TypeId leaf);

  // For the solver and solve/regions.h.
  bool deferred() const { return deferred_; }
  bool looked_past_operands() const { return looked_past_operands_; }
  std::string_view unknown_reason() const { return unknown_reason_; }
  const std::vector<IndexUse>& index_uses() const { return index_uses_; }
  Solver& solver() const { return solver_; }
  Frame& frame() const { return frame_; }

 private:
  const Attribute* FindAttribute(std::string_view name, AttributeKind kind) const;

  Solver& solver_;
  Frame& frame_;
  NodeId node_id_;
  const Node& node_;
  const Op& op_;
  bool in_trial_ = false;
  bool deferred_ = false;
  bool looked_past_operands_ = false;
  std::string_view unknown_reason_;
  std::vector<IndexUse> index_uses_;
};

}  // namespace bbc::core
