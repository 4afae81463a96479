#pragma once

#include "onnx/loader/loading.h"
#include "onnx/loader/name_scope.h"
#include "onnx/loader/outline.h"
#include "onnx/loader/tensor_reader.h"
#include "onnx/loader/type_table.h"

namespace bbc::core {

// Reads what a graph has besides its nodes.
class GraphPorts {
 public:
  GraphPorts(Loading& loading, const GraphOutline& outline, NameScope& scope, TypeTable& types)
      : loading_(loading), model_(loading.model), outline_(outline), scope_(scope), types_(types) {}

  void ReadInputsAndWeights(TensorReader& tensors);  // Before the nodes.
  void ReadOutputsAndDeclarations();                 // After them.

 private:
  Graph& graph() { return model_.graphs[scope_.graph()]; }
  void AddWeight(const CheckedTensor& tensor);
  void CheckModelInput(ValueId input);
  void ReadQuantization(std::string_view annotation);

  Loading& loading_;
  Model& model_;
  const GraphOutline& outline_;
  NameScope& scope_;
  TypeTable& types_;
};

}  // namespace bbc::core
