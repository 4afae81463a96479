#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bbc/export.h"
#include "bbc/inspection.h"
#include "bbc/simplification.h"
#include "bbc/typed_model.h"
#include "bbc/write_options.h"

namespace bbc {

// What one compilation found. After an error, it still holds all that could be derived.
class BBC_API Result : public TypedModel {
 public:
  // Facts that are no fault, such as why a model is not simplified or gets no passport.
  std::vector<std::string> notes() const;
  // If the model is an artifact: the bindings in it that were applied, as "dims.sequence = 1..128".
  std::vector<std::string> stored_bindings() const;
  // Nothing unless the compiler simplifies, and got that far.
  std::optional<Simplification> simplification() const;

  Inspection Inspect() const;
  // The plan for the bound ranges if there is one, and else that at the inspection's sample sizes.
  ArenaPlan InspectArena() const;
  // Why a value has its type and shape. The value itself comes first.
  std::vector<ChainLink> Explain(std::size_t value) const;
  // A spec.json with the model's slots, dims and unknown ops. Nothing if no model was loaded.
  std::optional<std::string> StartingSpec() const;

  // Neither gives anything after an error. A failure of their own is added to diagnostics(), which
  // copies share, so no other thread may be reading those. A write that failed may be tried again.

  // External weights keep their locations, and are not copied.
  std::optional<std::string> ArtifactBytes();
  // Writes the model to `path`, and its external weights to `path`.data. If that fails, the files
  // that were there stay.
  bool WriteArtifact(const std::filesystem::path& path, const Progress& progress = nullptr,
                     const WriteOptions& options = {});

 private:
  friend class Compiler;
  explicit Result(std::shared_ptr<core::ModelState> state) : TypedModel(std::move(state)) {}
};

}  // namespace bbc
