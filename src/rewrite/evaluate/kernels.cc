#include "rewrite/evaluate/kernels.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace bbc::core::rewrite {

const Kernel* FindKernel(std::string_view op) {
  static constexpr auto kKernels = std::to_array<Kernel>({
      {" Flatten Identity Reshape Squeeze Unsqueeze ", RunView},
      {" Transpose ", RunTranspose},
      {" Expand ", RunExpand},
      {" Tile ", RunTile},
      {" Slice ", RunSlice},
      {" Split ", RunSplit},
      {" Concat ", RunConcat},
      {" Pad ", RunPad},
      {" ConstantOfShape ", RunConstantOfShape},
      {" Gather ", RunGather},
      {" GatherElements ", RunGatherElements},
      {" GatherND ", RunGatherND},
      {" ScatterND ", RunScatterND},
      {" Where ", RunWhere},
      {" Trilu ", RunTrilu},
      {" NonZero ", RunNonZero, true},
      {" Cast CastLike ", RunCast},
      {" Abs Ceil Floor Neg Not Reciprocal Relu Round Sign Sqrt ", RunUnary},
      {" Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mod Mul Or Pow Sub Xor ",
       RunBinary},
      {" Clip ", RunClip},
      {" Range ", RunRange, true},
      {" CumSum ", RunCumSum},
      {" ReduceMax ReduceMin ReduceProd ReduceSum ", RunReduce},
  });
  const std::string word = absl::StrCat(" ", op, " ");
  const auto* const found = std::ranges::find_if(
      kKernels, [&](const Kernel& kernel) { return absl::StrContains(kernel.ops, word); });
  return found == kKernels.end() ? nullptr : found;
}

std::optional<int> Call::Axis(std::int64_t fallback) const {
  const int rank = (*this)[0]->rank();
  const std::int64_t axis = site.Int("axis", fallback);
  if (axis < -rank || axis >= rank) return std::nullopt;
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// It wraps, which only the sizes of an empty tensor can make it do.
std::int64_t CountOf(const Ints& dims, std::size_t first, std::size_t end) {
  std::uint64_t count = 1;
  for (std::size_t axis = first; axis < std::min(end, dims.size()); ++axis) count *= dims[axis];
  return static_cast<std::int64_t>(count);
}

Ints StridesOf(const Ints& dims) {
  Ints strides(dims.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis) strides[axis] = CountOf(dims, axis + 1);
  return strides;
}

Computed Strided(const Dense& source, const Ints& dims, std::int64_t offset, const Ints& strides) {
  const std::int64_t width = source.width();
  std::string bytes(CountOf(dims) * width, '\0');
  Ints index(dims.size());
  for (std::size_t done = 0; done < bytes.size(); done += width) {
    if (offset < 0 || offset >= source.count()) return std::nullopt;
    std::memcpy(&bytes[done], &source.bytes()[offset * width], width);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < dims[axis]) break;
      offset -= strides[axis] * dims[axis];
      index[axis] = 0;
    }
  }
  return Dense::Owning(source.element(), dims, std::move(bytes));
}

Computed Stretched(const Dense& source, const Ints& dims) {
  if (source.dims() == dims) return source;
  if (source.dims().size() > dims.size()) return std::nullopt;
  const std::size_t added = dims.size() - source.dims().size();
  Ints strides = StridesOf(source.dims());
  strides.insert(strides.begin(), added, 0);
  for (std::size_t axis = added; axis < dims.size(); ++axis) {
    const std::int64_t size = source.dims()[axis - added];
    if (size != 1 && size != dims[axis]) return std::nullopt;
    if (size == 1) strides[axis] = 0;
  }
  return Strided(source, dims, 0, strides);
}

}  // namespace bbc::core::rewrite
