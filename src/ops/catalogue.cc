#include "ops/catalogue.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "ops/table.h"

namespace bbc::core {
namespace {

constexpr GeneratedTable kSchemaTable(
#include "ops/generated/schemas.inc"
);

PortSchema ReadPort(std::string_view word, const std::vector<std::string_view>& variables) {
  const std::size_t name_end = word.find_first_of(":=");
  const std::size_t type_end = std::min(word.find_first_of("?*+"), word.size());
  const std::string_view marks = word.substr(type_end);
  std::string_view types = word.substr(name_end + 1, type_end - name_end - 1);
  PortSchema port{.name = word.substr(0, name_end),
                  .optional = absl::StrContains(marks, '?'),
                  .variadic = absl::StrContains(marks, '*')};
  for (std::size_t i = 0; i < variables.size() && word[name_end] == ':'; ++i) {
    const std::size_t equals = variables[i].find('=');
    if (variables[i].substr(0, equals) != types) continue;
    port.variable_name = std::exchange(types, variables[i].substr(equals + 1));
    if (!absl::StrContains(marks, '+')) port.variable = static_cast<int>(i);
    break;
  }
  AllowedTypes allowed = TableTypes(types);
  port.types = allowed.types;
  port.forms = std::move(allowed.forms);
  return port;
}

Schema ReadSchema(GeneratedRow row) {
  Schema schema{.since_version = row.TakeNumber()};
  const std::string_view flags = row.Take();
  schema.deprecated = absl::StrContains(flags, 'd');
  schema.has_function = absl::StrContains(flags, 'f');
  schema.any_attributes = absl::StrContains(flags, 'a');
  const std::vector<std::string_view> counts = row.TakeWords();
  schema.min_inputs = TableNumber(counts[0]);
  schema.max_inputs = TableNumber(counts[1]);
  schema.min_outputs = TableNumber(counts[2]);
  schema.max_outputs = TableNumber(counts[3]);
  const std::vector<std::string_view> variables = row.TakeWords();
  for (std::vector<PortSchema>* ports : {&schema.inputs, &schema.outputs}) {
    for (const std::string_view word : row.TakeWords()) ports->push_back(ReadPort(word, variables));
  }
  for (const std::string_view word : row.TakeWords()) {
    const std::size_t equals = word.find('=');
    schema.attributes.push_back(
        {.name = word.substr(0, equals),
         .kind = static_cast<AttributeKind>(TableNumber(word.substr(equals + 1))),
         .required = word.ends_with('!')});
  }
  return schema;
}

int VersionIn(GeneratedRow row) { return row.TakeNumber(); }

std::optional<Schema> SchemaIn(OpSource source, std::string_view domain, std::string_view name,
                               int opset) {
  std::optional<GeneratedRow> newest;
  bool standard = false;
  for (const GeneratedRow& row : kSchemaTable.RowsOf(domain, name)) {
    if (VersionIn(row) > opset) break;
    standard |= row.IsOf(std::nullopt);
    if (row.IsOf(source)) newest = row;
  }
  if (!newest) return std::nullopt;
  Schema schema = ReadSchema(*newest);
  schema.standard = standard;
  return schema;
}

std::vector<CatalogueOp> OpsOf(OpSource source) {
  std::vector<CatalogueOp> ops;
  for (const GeneratedRow& row : kSchemaTable.AllRows()) {
    if (!row.IsOf(source)) continue;
    const std::size_t colon = row.key().find(':');
    const CatalogueOp op{.domain = row.key().substr(0, colon), .name = row.key().substr(colon + 1)};
    if (ops.empty() || ops.back().domain != op.domain || ops.back().name != op.name) {
      ops.push_back(op);
    }
    ops.back().versions.push_back(VersionIn(row));
  }
  return ops;
}

}  // namespace

std::optional<Schema> FindSchema(std::string_view domain, std::string_view name, int opset) {
  return SchemaIn(std::nullopt, domain, name, opset);
}

std::optional<Schema> FindSchema(Release release, std::string_view domain, std::string_view name,
                                 int opset) {
  return SchemaIn(release, domain, name, opset);
}

int FirstOpsetOf(std::string_view domain, std::string_view name) {
  for (const GeneratedRow& row : kSchemaTable.RowsOf(domain, name)) {
    if (row.IsOf(std::nullopt)) return VersionIn(row);
  }
  return 0;
}

std::vector<CatalogueOp> StandardOps() { return OpsOf(std::nullopt); }

std::vector<CatalogueOp> RuntimeOps() {
  std::vector<CatalogueOp> ops = OpsOf(NewestRelease());
  std::erase_if(ops, [](const CatalogueOp& op) { return FirstOpsetOf(op.domain, op.name) > 0; });
  return ops;
}

}  // namespace bbc::core
