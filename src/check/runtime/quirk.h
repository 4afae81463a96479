#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "check/runtime/refusal.h"

namespace bbc::core {

// A node as a quirk sees it. What is not known reads so that no quirk applies.
class QuirkSite {
 public:
  QuirkSite(const RuntimeSubject& subject, const NodeGroup& group, NodeId node)
      : subject_(subject), group_(group), node_(subject.compilation.model.nodes[node]) {}

  int opset() const { return group_.opset; }
  std::int64_t Int(std::string_view name, std::int64_t fallback = 0) const;
  std::span<const std::int64_t> Ints(std::string_view name) const;
  std::string_view String(std::string_view name) const;

  bool Has(Port port) const { return static_cast<bool>(ValueAt(port)); }
  ElementType TypeOf(Port port) const;
  const Shape& ShapeOf(Port port) const;
  // Whether the input surely has more than one element.
  bool HasSeveral(int input) const;
  bool IsEmpty(Port port) const;
  std::vector<Element> StoredElements(int input) const;
  // The node that makes the input, if it is an `op` of ONNX's and nothing else reads its result.
  const Node* FusedWith(const Node& reader, int input, std::string_view op) const;
  const Node& node() const { return node_; }

 private:
  const Model& model() const { return subject_.compilation.model; }
  ValueId ValueAt(Port port) const;

  const RuntimeSubject& subject_;
  const NodeGroup& group_;
  const Node& node_;
};

enum class QuirkStage : std::uint8_t {
  kLoad,       // The kernel's constructor refuses it.
  kRun,        // Every run that reaches it fails.
  kOptimiser,  // It works only if the optimiser is turned down.
};

// What a release refuses although its tables have a kernel for it.
struct Quirk {
  std::string_view ops;  // Each between spaces.
  QuirkStage stage;
  bool (*applies)(const QuirkSite&);
  std::string_view what;  // Follows the op's name.
  std::string_view help;
  Release first = {0};
  Release last = {std::numeric_limits<int>::max()};
};

std::span<const Quirk> Quirks();

}  // namespace bbc::core
