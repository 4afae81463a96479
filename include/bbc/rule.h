#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/export.h"

// Type rules in C++, for what a signature in spec.json cannot say.
namespace bbc {

namespace core {
struct DimNode;
class RuleBridge;
}  // namespace core

// A symbolic size, valid during one call of a rule. Arithmetic on an unknown gives an unknown.
class BBC_API Size {
 public:
  Size() = default;  // Unknown.
  Size(std::int64_t value) : offset_(value), known_(true) {}

  bool known() const { return known_; }
  std::optional<std::int64_t> constant() const;

 private:
  friend class core::RuleBridge;

  const core::DimNode* node_ = nullptr;
  std::int64_t offset_ = 0;
  bool known_ = false;
};

BBC_API Size operator+(Size a, Size b);
BBC_API Size operator-(Size a, Size b);
BBC_API Size operator*(Size a, Size b);
BBC_API Size operator/(Size a, Size b);  // Rounds down, as Python's //.
BBC_API Size operator%(Size a, Size b);
BBC_API Size Min(Size a, Size b);
BBC_API Size Max(Size a, Size b);

using Shape = std::vector<Size>;

// A rule's view of one node. Ports that the node lacks read as unknown, and writes to them are
// dropped. Once the node has failed, further calls do nothing.
class BBC_API NodeContext {
 public:
  NodeContext(const NodeContext&) = delete;
  NodeContext& operator=(const NodeContext&) = delete;

  int opset() const;
  int input_count() const;
  int output_count() const;
  bool HasInput(int input) const;

  // An attribute of another kind fails the node.
  std::optional<std::int64_t> Int(std::string_view attribute) const;
  std::optional<float> Float(std::string_view attribute) const;
  std::optional<std::string> String(std::string_view attribute) const;
  std::optional<std::vector<std::int64_t>> Ints(std::string_view attribute) const;

  // The lowest lattice node that covers what the input may still be. If that is abstract, the
  // rule runs again when more is known.
  std::string InputType(int input) const;
  // Each fails the node unless the port can be one of `types`, which are lattice ids.
  void RequireInputType(int input, const std::vector<std::string>& types);
  void SetOutputType(int output, std::string_view type);
  void RequireSameType(int input, int other_input);
  // An input that is a sequence, optional or map makes the output one too. The types and shapes of
  // such a port are those of the tensors inside.
  void CopyType(int input, int output);

  // Nothing if the rank is unknown.
  std::optional<Shape> InputShape(int input) const;
  // The elements of a small integer input, such as a shape, if their number is known.
  std::optional<std::vector<Size>> InputElements(int input) const;
  void SetOutputShape(int output, const Shape& shape);
  // A size that only data decides, between inclusive bounds. `max` may be unknown.
  Size DataDependent(std::string_view name, Size min, Size max);

  // What is false fails the node. What depends on input sizes becomes a requirement of the model.
  // `what` names the sizes in the message: "the inner dims".
  void RequireEqual(Size a, Size b, std::string_view what);
  void RequireAtMost(Size a, Size b, std::string_view what);

  void Fail(std::string_view message, std::string_view help = "");
  bool failed() const;
  // Whether `rule` would type this node without failing. Nothing that it does is kept.
  bool Accepts(const std::function<void(NodeContext&)>& rule);

 private:
  friend class core::RuleBridge;
  explicit NodeContext(core::RuleBridge& bridge) : bridge_(bridge) {}

  core::RuleBridge& bridge_;
};

// Types one node. It may run more than once for a node, and on many threads.
using Rule = std::function<void(NodeContext& node)>;
// `previous` is the rule that was in force; it fails the node if the op had none.
using RuleWrapper = std::function<void(NodeContext& node, const Rule& previous)>;

}  // namespace bbc
