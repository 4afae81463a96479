#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "bbc/planning.h"
#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "diag/findings.h"
#include "query/memory/buffers.h"
#include "query/memory/size_limits.h"

// How much memory values take.
namespace bbc::core {

// Whether its shape would give its size: not so for strings, sequences and custom types.
bool IsFlat(const SolvedValue& value);
// Nothing for strings, and on overflow.
std::optional<std::int64_t> PackedBytes(ElementType element, std::span<const std::int64_t> dims);

std::uint64_t WeightBytes(const Model& model, std::optional<ElementType> only = std::nullopt);

using KindBytes = IdVector<KindId, std::optional<std::int64_t>>;

// The most that each kind can take within the limits. What overflows is reported.
KindBytes MostBytes(const Compilation& compilation, const MemoryLayout& layout, SizeLimits& limits,
                    Findings& findings);

struct LivePeak {
  std::int64_t bytes = 0;
  std::size_t step = 0;
  std::size_t unsized_buffers = 0;
};

// A sum that overflows is reported.
LivePeak PeakOf(const Model& model, const MemoryLayout& layout, const KindBytes& bytes,
                Findings& findings);
// That of the buffers whose size follows from the input sizes. What overflows is reported.
LivePeak PeakAt(const Compilation& compilation, const MemoryLayout& layout, const InputSizes& sizes,
                Findings& findings);
Place PlaceOfStep(const Model& model, std::size_t step);

}  // namespace bbc::core
