#include "onnx/format/model_source.h"

#include <sys/stat.h>

#include <cstdint>
#include <utility>
#include <variant>

#include "base/checked.h"
#include "base/limits.h"
#include "onnx/format/conversion.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {
namespace {

Element NumberAsElement(const Number& number, ElementType type) {
  if (const auto* real = std::get_if<double>(&number)) return *real;
  if (const auto* large = std::get_if<std::uint64_t>(&number)) {
    return std::in_range<std::int64_t>(*large) ? Dim(static_cast<std::int64_t>(*large)) : Dim();
  }
  const std::int64_t integer = std::get<std::int64_t>(number);
  if (type == ElementType::kBool) return Cond(integer != 0);
  return Dim(integer);
}

}  // namespace

std::optional<std::vector<Element>> ModelSource::Read(const Tensor& tensor) const {
  const auto count = CheckedProduct(tensor.dims);
  if (tensor.sparse || !count || *count > kMaxKnownElements) return std::nullopt;
  const auto numbers = ReadNumbers(tensor.encoded, weight_files);
  if (!numbers) return std::nullopt;
  std::vector<Element> elements;
  elements.reserve(numbers->size());
  for (const Number& number : *numbers) elements.push_back(NumberAsElement(number, tensor.element));
  return elements;
}

std::optional<std::string> ModelSource::FirstMisfit(const Tensor& tensor, ElementType type) const {
  return FindMisfit(tensor, type, weight_files);
}

void ModelSource::ThrowIfChanged() const {
  if (mapping && mapping->file().HasChanged()) throw FileChanged{path};
  for (const auto& [location, file] : weight_files) {
    FileStatus now{};
    if (::stat(file.path.c_str(), &now) != 0 || !now.IsSameVersion(file.status)) {
      throw FileChanged{file.path};
    }
  }
}

}  // namespace bbc::core
