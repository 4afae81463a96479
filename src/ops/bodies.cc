#include "ops/bodies.h"

#include "ops/table.h"

namespace bbc::core {

std::string_view FunctionBodyOf(std::string_view domain, std::string_view name, int version) {
  static constexpr GeneratedTable kBodies(
#include "ops/generated/bodies.inc"
  );
  for (GeneratedRow& row : kBodies.RowsOf(domain, name)) {
    if (row.TakeNumber() != version) continue;
    row.Take();
    return row.Take();
  }
  return {};
}

}  // namespace bbc::core
