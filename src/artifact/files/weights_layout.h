#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "onnx/emitter/rope.h"
#include "onnx/format/model_source.h"
#include "onnx/format/weight_files.h"

// Decides where an artifact's external tensors point. It looks only at the encoded artifact, so a
// tensor that an earlier step dropped takes no room.
namespace bbc::core {

// Bytes of a source's file that go into the artifact's.
struct Extent {
  const WeightFile* file = nullptr;
  std::uint64_t from = 0;
  std::uint64_t length = 0;
  std::uint64_t to = 0;
  std::string_view computed;  // With no file: the bytes that a rewrite made.
};

struct WeightsLayout {
  Rope model;                   // Borrows from the rope that it was made from.
  std::vector<Extent> extents;  // By `to`. With none, the artifact has no file of weights.

  std::uint64_t DataSize() const {
    return extents.empty() ? 0 : extents.back().to + extents.back().length;
  }
};

// Packs the ranges in use into one file at `location`, in the order of their first use.
WeightsLayout OwnWeights(const Rope& model, const ModelSource& source, const std::string& location);

// Points from `folder` at the files themselves. Throws WriteRefusal if one is outside it. Only
// the weights that a rewrite computed go to `location`.
WeightsLayout ShareWeights(const Rope& model, const ModelSource& source,
                           const std::filesystem::path& folder, const std::string& location);

}  // namespace bbc::core
