#include "onnx/format/messages.h"

#include <cstddef>

namespace bbc::core {

constexpr FieldLayouts kFieldLayouts = [] {
  using enum Message;
  FieldLayouts table{};
  const auto run = [&](Message in, int number, FieldLayout::Holds holds) {
    table[static_cast<std::size_t>(in)][number] = {.holds = holds};
  };
  const auto one = [&](Message in, int number, Message held) {
    table[static_cast<std::size_t>(in)][number] = {FieldLayout::kOneMessage, held};
  };
  const auto many = [&](Message in, int number, Message held) {
    table[static_cast<std::size_t>(in)][number] = {FieldLayout::kMessages, held};
  };
  one(kModel, 7, kGraph);
  for (const int number : {8, 14, 26}) many(kModel, number, kFlat);
  many(kModel, 20, kTraining);
  many(kModel, 25, kFunction);

  for (const int number : {1, 2}) one(kTraining, number, kGraph);
  for (const int number : {3, 4}) many(kTraining, number, kFlat);

  many(kFunction, 7, kNode);
  for (const int number : {9, 14}) many(kFunction, number, kFlat);
  many(kFunction, 11, kAttribute);
  many(kFunction, 12, kValueInfo);

  many(kGraph, 1, kNode);
  many(kGraph, 5, kTensor);
  for (const int number : {11, 12, 13}) many(kGraph, number, kValueInfo);
  many(kGraph, 14, kAnnotation);
  many(kGraph, 15, kSparseTensor);
  many(kGraph, 16, kFlat);
  many(kAnnotation, 2, kFlat);

  many(kNode, 5, kAttribute);
  many(kNode, 9, kFlat);
  many(kNode, 10, kDeviceUse);
  many(kDeviceUse, 2, kSharding);
  run(kSharding, 2, FieldLayout::kVarints);
  many(kSharding, 3, kDeviceGroup);
  many(kSharding, 4, kShardedDim);
  run(kDeviceGroup, 2, FieldLayout::kVarints);
  many(kShardedDim, 2, kFlat);

  one(kAttribute, 5, kTensor);
  one(kAttribute, 6, kGraph);
  run(kAttribute, 7, FieldLayout::kFloats);
  run(kAttribute, 8, FieldLayout::kVarints);
  many(kAttribute, 10, kTensor);
  many(kAttribute, 11, kGraph);
  one(kAttribute, 14, kType);
  many(kAttribute, 15, kType);
  one(kAttribute, 22, kSparseTensor);
  many(kAttribute, 23, kSparseTensor);

  for (const int number : {1, 5, 7, 11}) run(kTensor, number, FieldLayout::kVarints);
  one(kTensor, 3, kFlat);
  run(kTensor, 4, FieldLayout::kFloats);
  run(kTensor, 10, FieldLayout::kDoubles);
  for (const int number : {13, 16}) many(kTensor, number, kFlat);
  for (const int number : {1, 2}) one(kSparseTensor, number, kTensor);
  run(kSparseTensor, 3, FieldLayout::kVarints);

  one(kValueInfo, 2, kType);
  many(kValueInfo, 4, kFlat);
  for (const int number : {1, 8}) one(kType, number, kTensorType);
  for (const int number : {4, 9}) one(kType, number, kContainerType);
  one(kType, 5, kMapType);
  one(kType, 7, kFlat);
  one(kTensorType, 2, kShape);
  one(kContainerType, 1, kType);
  one(kMapType, 2, kType);
  many(kShape, 1, kFlat);
  return table;
}();

}  // namespace bbc::core
