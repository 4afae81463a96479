#include "onnx/stored_data.h"

#include <string_view>

#include "onnx/format/model_source.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {

std::optional<std::string> CopyOfRawData(const Model& model, const Tensor& tensor) {
  const ModelSource& source = SourceOf(model);
  if (tensor.sparse || BitWidth(tensor.element) == 0) return std::nullopt;
  if (source.mapping && source.mapping->file().HasChanged()) return std::nullopt;
  std::string copy;
  const std::optional<std::string_view> raw =
      ReadRawData(DecodeTensor(tensor.encoded), tensor.encoded, source.weight_files, copy);
  if (!raw) return std::nullopt;
  if (copy.empty()) copy = *raw;
  return copy;
}

std::optional<std::string> CopyOfRawData(const Attribute& list) {
  const auto copy = [](auto numbers) {
    return std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
  };
  if (list.kind == AttributeKind::kInt || list.kind == AttributeKind::kInts) return copy(list.ints);
  if (list.kind == AttributeKind::kFloat || list.kind == AttributeKind::kFloats) {
    return copy(list.floats);
  }
  return std::nullopt;
}

}  // namespace bbc::core
