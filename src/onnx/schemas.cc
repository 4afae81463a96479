#include "onnx/schemas.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "absl/strings/str_split.h"
#include "onnx/common/version.h"
#include "onnx/defs/parser.h"
#include "onnx/libonnx_schema.h"

namespace onnx {
#define BBC_SCHEMA(family, version, name) \
  class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(family, version, name);
#include "schema_list.inc"
#undef BBC_SCHEMA
}  // namespace onnx

namespace bbc::core {
namespace {

struct SchemaFactory {
  std::string_view family;  // libonnx's name for the domain; the preview domains share one.
  std::string_view name;
  int version;
  onnx::OpSchema (*make)();
};

constexpr auto kSchemaFactories = std::to_array<SchemaFactory>({
#define BBC_SCHEMA(family, version, name) \
  {#family, #name, version,               \
   &onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(family, version, name)>},
#include "schema_list.inc"
#undef BBC_SCHEMA
});

ElementType ElementNamed(std::string_view name) {
  return ElementTypeFromCode(onnx::PrimitiveTypeNameMap::Lookup(std::string(name)))
      .value_or(ElementType::kUndefined);
}

// libonnx exports types only as text: "seq(map(int64,tensor(float)))".
void AllowType(std::string_view text, PortSchema& port) {
  const std::vector<std::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar("(), "), absl::SkipEmpty());
  Form form;
  for (std::size_t i = words.size() - 1; i-- > 0;) {
    if (words[i] == "seq") form = form.Inside(Container::kSequence);
    if (words[i] == "optional") form = form.Inside(Container::kOptional);
    if (words[i] == "sparse_tensor") form = form.Inside(Container::kSparse);
    if (words[i] == "map") form = form.Inside(Container::kMap, ElementNamed(words[i + 1]));
  }
  const ElementType element = ElementNamed(words.back());
  if (element != ElementType::kUndefined) port.types.Insert(TensorType(element));
  if (std::ranges::find(port.forms, form) == port.forms.end()) port.forms.push_back(form);
}

PortSchema ConvertPort(const onnx::OpSchema& schema,
                       const onnx::OpSchema::FormalParameter& formal) {
  PortSchema port{.name = formal.GetName(),
                  .optional = formal.GetOption() == onnx::OpSchema::Optional,
                  .variadic = formal.GetOption() == onnx::OpSchema::Variadic};
  const auto& variables = schema.typeConstraintParams();
  const auto variable = std::ranges::find(variables, formal.GetTypeStr(),
                                          &onnx::OpSchema::TypeConstraintParam::type_param_str);
  if (variable != variables.end() && (!port.variadic || formal.GetIsHomogeneous())) {
    port.variable = static_cast<int>(variable - variables.begin());
  }
  // The set is ordered by address, and messages list the forms.
  std::vector<onnx::DataType> types(formal.GetTypes().begin(), formal.GetTypes().end());
  std::ranges::sort(types, [](onnx::DataType a, onnx::DataType b) { return *a > *b; });
  for (const onnx::DataType type : types) AllowType(*type, port);
  return port;
}

Schema ConvertSchema(const onnx::OpSchema& source) {
  Schema schema{.since_version = source.since_version(),
                .deprecated = source.deprecated(),
                .min_inputs = source.min_input(),
                .max_inputs = source.max_input(),
                .min_outputs = source.min_output(),
                .max_outputs = source.max_output(),
                // libonnx has no accessor for this, and sets it for one op.
                .any_attributes = source.Name() == "LayerNormalization"};
  for (const auto& formal : source.inputs()) schema.inputs.push_back(ConvertPort(source, formal));
  for (const auto& formal : source.outputs()) schema.outputs.push_back(ConvertPort(source, formal));
  for (const auto& [name, attribute] : source.attributes()) {
    schema.attributes.push_back({.name = name,
                                 .kind = static_cast<AttributeKind>(attribute.type),
                                 .required = attribute.required});
  }
  std::ranges::sort(schema.attributes, {}, &AttributeSchema::name);
  return schema;
}

struct BuiltSchema {
  explicit BuiltSchema(const SchemaFactory& factory) : libonnx(factory.make()) {
    libonnx.Finalize();
    schema = ConvertSchema(libonnx);
  }
  onnx::OpSchema libonnx;
  Schema schema;
};

// A constant that is computed at its first use.
const BuiltSchema& BuildOnce(const SchemaFactory& factory) {
  static std::array<std::once_flag, kSchemaFactories.size()> once;
  static std::array<std::unique_ptr<const BuiltSchema>, kSchemaFactories.size()> built;
  const std::size_t index = &factory - kSchemaFactories.data();
  std::call_once(once[index], [&] { built[index] = std::make_unique<BuiltSchema>(factory); });
  return *built[index];
}

std::string_view DomainOfFactory(const SchemaFactory& factory) {
  if (factory.family == "Onnx") return onnx::ONNX_DOMAIN;
  if (factory.family == "OnnxML") return onnx::AI_ONNX_ML_DOMAIN;
  return BuildOnce(factory).libonnx.domain();
}

const SchemaFactory* FindFactory(std::string_view domain, std::string_view name, int opset) {
  const SchemaFactory* newest = nullptr;
  for (const SchemaFactory& factory : kSchemaFactories) {
    if (factory.name != name || factory.version > opset) continue;
    if (newest != nullptr && newest->version > factory.version) continue;
    if (DomainOfFactory(factory) == domain) newest = &factory;
  }
  return newest;
}

}  // namespace

std::string_view OnnxVersion() { return onnx::LAST_RELEASE_VERSION; }

int NewestIrVersion() { return onnx::IR_VERSION; }

std::optional<int> NewestOpset(std::string_view domain) {
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto range = ranges.find(std::string(domain));
  return range == ranges.end() ? std::nullopt : std::optional(range->second.second);
}

std::vector<StandardOp> StandardOps() {
  std::vector<std::tuple<std::string_view, std::string_view, int>> versions;
  versions.reserve(kSchemaFactories.size());
  for (const SchemaFactory& factory : kSchemaFactories) {
    versions.emplace_back(DomainOfFactory(factory), factory.name, factory.version);
  }
  std::ranges::sort(versions);
  std::vector<StandardOp> ops;
  for (const auto& [domain, name, version] : versions) {
    if (ops.empty() || ops.back().domain != domain || ops.back().name != name) {
      ops.push_back({.domain = domain, .name = name});
    }
    ops.back().versions.push_back(version);
  }
  return ops;
}

const Schema* FindSchema(std::string_view domain, std::string_view name, int opset) {
  const SchemaFactory* factory = FindFactory(domain, name, opset);
  return factory == nullptr ? nullptr : &BuildOnce(*factory).schema;
}

int FirstOpsetOf(std::string_view domain, std::string_view name) {
  int first = 0;
  for (const SchemaFactory* factory = FindFactory(domain, name, std::numeric_limits<int>::max());
       factory != nullptr; factory = FindFactory(domain, name, first - 1)) {
    first = factory->version;
  }
  return first;
}

const onnx::OpSchema* LibonnxSchemaOf(const Op& op) {
  if (op.schema == nullptr) return nullptr;
  const SchemaFactory* factory = FindFactory(op.domain, op.name, op.schema->since_version);
  return factory == nullptr ? nullptr : &BuildOnce(*factory).libonnx;
}

}  // namespace bbc::core
