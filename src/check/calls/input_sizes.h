#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// The inputs of the entry points.
std::map<std::string_view, ValueId> InputsByName(const Model& model);

// Numbers for the input dims of a solved model. What is wrong with them is reported.
class InputSizes {
 public:
  using Shapes = std::map<std::string, std::vector<std::int64_t>>;

  static InputSizes FromDims(const Compilation& compilation,
                             const std::map<std::string, std::int64_t>& dims, Findings& findings);
  static InputSizes FromShapes(const Compilation& compilation, const Shapes& shapes,
                               Findings& findings);

  // Reports only what the model or its bindings refuse. Dims may stay without a size, and what the
  // derived shapes assume does not matter.
  static void CheckCall(const Compilation& compilation, const Shapes& shapes, Findings& findings);

  // Nothing unless every dim follows from the sizes.
  std::optional<std::vector<std::int64_t>> ShapeOf(const SolvedValue& value) const;
  std::optional<std::int64_t> SizeOf(SymbolId id) const { return sizes_[id.index()]; }
  std::optional<std::int64_t> SizeOf(Dim dim) const;

 private:
  InputSizes(const Compilation& compilation, const Check& refusal);

  void SetDim(const InputDim& dim, std::int64_t size, Findings& findings);
  void SetShapes(const Shapes& shapes, Findings& findings);
  void CheckShape(ValueId input, std::span<const std::int64_t> given, Findings& findings) const;
  void DeriveDims();
  void CheckBounds(Findings& findings) const;
  void CheckBound(SymbolId symbol, const DimSpec& bound, Findings& findings) const;
  void CheckDataDim(SymbolId symbol, Findings& findings) const;
  void CheckComplete(Findings& findings) const;
  void CheckAssumptions(Findings& findings) const;
  void CheckRequirements(Findings& findings) const;
  std::optional<Diagnostic> Violation(const SizeCondition& entry, std::string_view subject,
                                      std::string_view help) const;
  std::string DescribeSizes(std::span<const SymbolId> symbols) const;
  void Refuse(std::string message, std::string help, Findings& findings) const;

  const Compilation& compilation_;
  const Check& refusal_;
  const DimEnv& env_;
  std::vector<std::optional<std::int64_t>> sizes_;       // By symbol.
  std::map<SymbolId, std::vector<std::string>> givers_;  // The inputs whose shapes gave the size.
};

}  // namespace bbc::core
