#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "bbc/export.h"
#include "bbc/typed_model.h"

namespace bbc {

// A model that bbc compiled earlier, read back without solving it again.
class BBC_API Artifact : public TypedModel {
 public:
  static Artifact Load(const std::filesystem::path& path);
  // `name` stands for the path: in diagnostics, and to find external weights.
  static Artifact LoadBytes(std::string bytes, const std::filesystem::path& name = "model.onnx");

 private:
  explicit Artifact(std::shared_ptr<core::ModelState> state) : TypedModel(std::move(state)) {}
};

}  // namespace bbc
