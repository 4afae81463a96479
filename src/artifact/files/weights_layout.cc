#include "artifact/files/weights_layout.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <system_error>
#include <tuple>

#include "artifact/files/refusal.h"
#include "fmt/format.h"
#include "onnx/emitter/relocation.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {
namespace {

// A runtime can map what starts at a page, and on Windows at a multiple of 64 KiB. Smaller tensors
// get less, so that padding never outweighs them by much.
std::uint64_t AlignmentFor(std::uint64_t length) {
  constexpr std::uint64_t kCacheLine = 64;
  constexpr std::uint64_t kPage = 4096;
  constexpr std::uint64_t kWindowsGranule = 65536;
  if (length >= 16 * kWindowsGranule) return kWindowsGranule;
  if (length >= kPage) return kPage;
  return length == 0 ? 1 : kCacheLine;
}

void Append(Extent& extent, WeightsLayout& layout) {
  const std::uint64_t alignment = AlignmentFor(extent.length);
  extent.to = (layout.DataSize() + alignment - 1) / alignment * alignment;
  layout.extents.push_back(extent);
}

bool IsComputed(const DataRange& range) { return range.location.empty(); }

DataRange AppendComputed(const DataRange& range, const ModelSource& source,
                         const std::string& location, WeightsLayout& layout) {
  const std::string_view data = DecodeTensor(source.loans[range.offset]).raw;
  Extent extent{.length = data.size(), .computed = data};
  Append(extent, layout);
  return {location, extent.to, extent.length};
}

std::vector<Extent> RangesInUse(const Rope& model, const WeightFiles& files) {
  std::vector<Extent> uses;
  RelocateTensors(model, [&](const DataRange& range) -> std::optional<DataRange> {
    if (IsComputed(range)) return std::nullopt;
    const WeightFile& file = files.at(range.location);
    uses.push_back({.file = &file,
                    .from = range.offset,
                    .length = range.length.value_or(file.status.st_size - range.offset)});
    return std::nullopt;
  });
  return uses;
}

// Ranges that overlap, as tied weights do, become one extent, so no byte is copied twice.
std::vector<Extent> JoinOverlaps(const std::vector<Extent>& uses,
                                 std::vector<std::size_t>& extent_of_use) {
  std::vector<std::size_t> order(uses.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tie(uses[i].file->path.native(), uses[i].from, uses[i].length);
  });
  std::vector<Extent> joined;
  extent_of_use.resize(uses.size());
  for (const std::size_t i : order) {
    const Extent& use = uses[i];
    if (joined.empty() || joined.back().file->path.native() != use.file->path.native() ||
        joined.back().from + joined.back().length <= use.from) {
      joined.push_back(use);
    }
    Extent& extent = joined.back();
    extent.length = std::max(extent.length, use.from + use.length - extent.from);
    extent_of_use[i] = joined.size() - 1;
  }
  return joined;
}

}  // namespace

WeightsLayout OwnWeights(const Rope& model, const ModelSource& source,
                         const std::string& location) {
  const std::vector<Extent> uses = RangesInUse(model, source.weight_files);
  std::vector<std::size_t> extent_of_use;
  std::vector<Extent> joined = JoinOverlaps(uses, extent_of_use);
  std::vector<bool> placed(joined.size());
  WeightsLayout layout;
  std::size_t next = 0;
  layout.model = RelocateTensors(model, [&](const DataRange& range) -> std::optional<DataRange> {
    if (IsComputed(range)) return AppendComputed(range, source, location, layout);
    const Extent& use = uses[next];
    const std::size_t index = extent_of_use[next++];
    Extent& extent = joined[index];
    if (!placed[index]) Append(extent, layout);
    placed[index] = true;
    return DataRange{location, extent.to + (use.from - extent.from), use.length};
  });
  return layout;
}

WeightsLayout ShareWeights(const Rope& model, const ModelSource& source,
                           const std::filesystem::path& folder, const std::string& location) {
  std::map<std::string, std::string> moved;
  for (const auto& [spelled, file] : source.weight_files) {
    if (!IsInsideFolder(file.path, folder)) {
      throw WriteRefusal{
          fmt::format("it cannot share `{}`, since runtimes read no weights outside its folder",
                      file.path.string()),
          "write it into the folder of those weights, or leave out `--share-weights`"};
    }
    if (std::error_code missing;
        std::filesystem::canonical(folder / spelled, missing) != file.path) {
      moved[spelled] = file.path.lexically_relative(folder);
    }
  }
  WeightsLayout layout;
  layout.model = RelocateTensors(model, [&](const DataRange& range) -> std::optional<DataRange> {
    if (IsComputed(range)) return AppendComputed(range, source, location, layout);
    const auto shared = moved.find(range.location);
    if (shared == moved.end()) return std::nullopt;
    return DataRange{shared->second, range.offset, range.length};
  });
  return layout;
}

}  // namespace bbc::core
