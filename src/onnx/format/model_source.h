#pragma once

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ir/model.h"
#include "onnx/format/file.h"
#include "onnx/format/loans.h"
#include "onnx/format/weight_files.h"
#include "ops/release.h"

namespace bbc::core {

// All that a loaded model's views point into, and what the emitter needs to write it back.
struct ModelSource final : ModelStorage {
  std::optional<std::vector<Element>> Read(const Tensor& tensor) const override;
  std::optional<std::string> FirstMisfit(const Tensor& tensor, ElementType type) const override;
  bool IsOutside(const Tensor& tensor) const override {
    return tensor.external || loans.IsOutside(tensor.encoded);
  }

  // Throws FileChanged if the model or its weights were rewritten since they were opened.
  void ThrowIfChanged() const;

  // A copy that lives as long as the model.
  template <typename Range>
  auto Keep(const Range& items) {
    using Item = std::remove_cvref_t<decltype(*std::begin(items))>;
    static_assert(std::is_trivially_destructible_v<Item>);
    if (std::empty(items)) return std::span<Item>();
    auto* copy = static_cast<Item*>(arena.allocate(std::size(items) * sizeof(Item), alignof(Item)));
    std::uninitialized_copy(std::begin(items), std::end(items), copy);
    return std::span<Item>(copy, std::size(items));
  }

  std::filesystem::path path;
  Release release = NewestRelease();  // Whose schemas ONNX Runtime's own ops have.
  Dialect dialect;
  std::shared_ptr<const MappedFile> mapping;
  std::string buffer;        // In place of the mapping's bytes.
  std::string_view encoded;  // The ModelProto.
  std::pmr::monotonic_buffer_resource arena;

  IdVector<GraphId, std::string_view> encoded_graphs;  // A GraphProto or a FunctionProto.
  WeightFiles weight_files;
  Loans loans;  // Only a rebuilt model has any.
};

// Whether the graph is encoded as a FunctionProto.
inline bool IsFunctionBody(const Model& model, GraphId graph) {
  return !model.graphs[graph].owner && model.graphs[graph].body != model.main;
}

// Every Model comes from the loader.
inline const ModelSource& SourceOf(const Model& model) {
  return static_cast<const ModelSource&>(*model.storage);
}

}  // namespace bbc::core
