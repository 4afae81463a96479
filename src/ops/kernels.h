#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/release.h"
#include "ops/schema.h"

// What the CPU provider of a release of ONNX Runtime can run.
namespace bbc::core {

struct PortType {
  bool present = true;
  ElementType element = ElementType::kUndefined;  // kUndefined: not known, so any kernel may fit.
  Form form;

  bool operator==(const PortType&) const = default;
};

struct NodeTypes {
  std::vector<PortType> inputs;
  std::vector<PortType> outputs;
};

// An op as one release takes it in a model that imports `opset`.
class RuntimeOp {
 public:
  RuntimeOp(Release release, std::string_view domain, std::string_view name, int opset);

  // Null if the release has no such op at this opset. A deprecated one is refused too.
  const Schema* schema() const { return schema_ ? &*schema_ : nullptr; }
  bool exists() const { return schema_ && !schema_->deprecated; }
  // Whether it has a kernel or a function for any type at all.
  bool implemented() const { return exists() && (!kernels_.empty() || schema_->has_function); }
  // Whether such a node loads: by a kernel, by the op's function, or with each f16 as f32.
  bool Takes(const NodeTypes& types) const;

 private:
  // By the name of a type variable or of a port.
  using Constraints = std::vector<std::pair<std::string_view, AllowedTypes>>;

  bool FitsSchema(const NodeTypes& types) const;
  bool HasKernel(const NodeTypes& types) const;
  bool RefusesFunction(const NodeTypes& types) const;
  // The first port of the node that `name` stands for, or null.
  const PortType* PortNamed(std::string_view name, const NodeTypes& types) const;

  std::optional<Schema> schema_;
  std::vector<Constraints> kernels_;
  std::vector<std::pair<int, Constraints>> refused_functions_;  // With their number of inputs.
};

// Whether the release runs the op on tensors of `type`, which goes to the op's main type variable:
// T for Add, Where or Gather. The other ports may have any type that helps.
bool RunsOp(Release release, std::string_view domain, std::string_view name, int opset,
            ElementType type);

}  // namespace bbc::core
