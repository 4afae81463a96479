#include "artifact/shape_text.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/json.h"
#include "base/limits.h"
#include "diag/checks/driver.h"
#include "fmt/format.h"
#include "onnx/withheld_shapes.h"

namespace bbc::core {
namespace {

using RevealedShape = std::optional<std::span<const DeclaredDim>>;

RevealedShape ParseShapeText(std::string_view text, DeclarationStorage& storage) {
  const Json list = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!list.is_array() || list.size() > kMaxRank) return std::nullopt;
  std::vector<DeclaredDim> dims;
  for (const Json& dim : list) {
    if (dim.is_number_unsigned() && std::in_range<std::int64_t>(dim.get<std::uint64_t>())) {
      dims.push_back({.size = dim.get<std::int64_t>()});
    } else if (dim.is_string()) {
      dims.push_back({.name = storage.names.emplace_back(dim.get<std::string>())});
    } else if (dim.is_null()) {
      dims.emplace_back();
    } else {
      return std::nullopt;
    }
  }
  return storage.shapes.emplace_back(std::move(dims));
}

}  // namespace

std::string ShapeText(std::span<const PlannedDim> dims) {
  const auto to_json = [](const PlannedDim& dim) {
    if (dim.size) return Json(*dim.size);
    return dim.name.empty() ? Json() : Json(dim.name);
  };
  return JsonText(JsonList(dims, to_json), kOneLine);
}

void RevealWithheldShapes(Model& model, DeclarationStorage& storage, Findings& findings) {
  absl::flat_hash_map<std::string_view, RevealedShape> parsed;
  for (const auto& [id, text] : ReadWithheldShapes(model)) {
    Value& value = model.values[id];
    const auto [shape, is_new] = parsed.try_emplace(text);
    if (is_new) shape->second = ParseShapeText(text, storage);
    if (!shape->second) {
      findings.Report(
          checks::kDamagedArtifact,
          {.message = fmt::format("the `bbc.shape` of `{}` is no list of sizes", value.name),
           .place = {.file = model.file},
           .help = "compile the original model again"});
      return;
    }
    if (value.declared == nullptr) continue;
    DeclaredType& revealed = storage.types.emplace_back(*value.declared);
    revealed.shape = shape->second;
    value.written = std::exchange(value.declared, &revealed);
  }
}

}  // namespace bbc::core
