#include "onnx/loader/type_table.h"

#include <array>

#include "base/limits.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/declared_type.h"

namespace bbc::core {

const DeclaredType* TypeTable::Intern(std::string_view encoded, FaultSite site) {
  if (encoded.empty()) return nullptr;
  const DeclaredType*& interned = types_[encoded];
  if (interned != nullptr) return interned;
  DecodedType decoded = DecodeType(encoded);
  if (decoded.dims && decoded.dims->size() <= kMaxRank) {
    decoded.type.shape = loading_.source.Keep(*decoded.dims);
  } else if (decoded.dims) {
    const std::size_t rank = decoded.dims->size();
    loading_.faults.Add(checks::kLimitExceeded, site, "declared rank", [&] {
      return FaultText{
          fmt::format("a shape is declared with {} dims, and the limit is {}", rank, kMaxRank),
          "merge or drop some of its dims"};
    });
  }
  interned = loading_.source.Keep(std::array{decoded.type}).data();
  return interned;
}

}  // namespace bbc::core
