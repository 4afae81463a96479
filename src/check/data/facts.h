#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compilation/compilation.h"
#include "compilation/size_search.h"

// Questions that the checks of data share. All answers hold without assumptions.
namespace bbc::core {

// Empty unless it is an op of ONNX's default domain.
std::string_view OnnxOpName(const Model& model, NodeId node);
// No id if the node lacks it.
ValueId OperandOf(const Model& model, NodeId node, int input);
std::int64_t IntAttributeOf(const Node& node, std::string_view name, std::int64_t fallback);

const Fact& CertainFact(const Compilation& compilation, ValueId value);
ElementType CertainElementType(const Compilation& compilation, ValueId value);
// Whether the node can run, and follows from no error.
bool IsLiveNode(const Compilation& compilation, NodeId node);

// The known elements, or the one that all have. A weight is read only if it is small.
std::vector<Element> ElementsOf(const Compilation& compilation, ValueId value);

struct IntegerSpan {
  Dim min;
  Dim max;
};
// The least and the greatest element, each unknown if it is not known.
IntegerSpan SpanOfElements(const Compilation& compilation, ValueId value);
// The integers that a type holds without a gap, as far as int64 goes.
std::optional<IntegerSpan> IntegersOfType(ElementType type);

// Sizes within the user's bounds at which `condition` is false, whatever the dims that are not
// bound: the caller may never go far with those.
std::optional<NamedSizes> BreakingBoundSizes(const Compilation& compilation,
                                             const Solution& solution, Cond condition);

}  // namespace bbc::core
