#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/dense.h"
#include "rewrite/site.h"

// The ops that bbc can run. Each gives the very bits that a runtime gives, or nothing: so none
// takes a NaN, calls a maths library, adds up floats, or computes in f16.
namespace bbc::core::rewrite {

struct Call {
  const Site& site;
  int output = 0;
  ElementType type = ElementType::kUndefined;  // Of that output,
  Ints dims;                                   // and its shape as it was solved.
  std::vector<std::optional<Dense>> operands;

  // Null if it is absent.
  const Dense* operator[](std::size_t index) const {
    return index < operands.size() && operands[index] ? &operands[index].value() : nullptr;
  }
  // The attribute `axis`, from the front. Nothing if input 0 has no such axis.
  std::optional<int> Axis(std::int64_t fallback) const;
};
using Computed = std::optional<Dense>;

struct Kernel {
  std::string_view ops;  // Each between spaces.
  Computed (*run)(const Call&);
  bool finds_shape = false;
};
// Null if there is none.
const Kernel* FindKernel(std::string_view op);

std::int64_t CountOf(const Ints& dims, std::size_t first = 0, std::size_t end = SIZE_MAX);
Ints StridesOf(const Ints& dims);
// The elements at `offset` plus a multiple of each stride. Nothing if one is out of bounds.
Computed Strided(const Dense& source, const Ints& dims, std::int64_t offset, const Ints& strides);
Computed Stretched(const Dense& source, const Ints& dims);

// layout.cc
Computed RunView(const Call& call);
Computed RunTranspose(const Call& call);
Computed RunExpand(const Call& call);
Computed RunTile(const Call& call);
Computed RunSlice(const Call& call);
Computed RunSplit(const Call& call);
Computed RunConcat(const Call& call);
Computed RunPad(const Call& call);
Computed RunConstantOfShape(const Call& call);

// indexing.cc
Computed RunGather(const Call& call);
Computed RunGatherElements(const Call& call);
Computed RunGatherND(const Call& call);
Computed RunScatterND(const Call& call);
Computed RunWhere(const Call& call);
Computed RunTrilu(const Call& call);
Computed RunNonZero(const Call& call);

// arithmetic.cc
Computed RunCast(const Call& call);
Computed RunUnary(const Call& call);
Computed RunBinary(const Call& call);
Computed RunClip(const Call& call);

// series.cc
Computed RunRange(const Call& call);
Computed RunCumSum(const Call& call);
Computed RunReduce(const Call& call);

}  // namespace bbc::core::rewrite
