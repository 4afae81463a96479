#include "ops/kernels.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <span>

#include "ops/catalogue.h"
#include "ops/table.h"

namespace bbc::core {
namespace {

constexpr GeneratedTable kKernelTable(
#include "ops/generated/kernels.inc"
);
constexpr GeneratedTable kFunctionTable(
#include "ops/generated/functions.inc"
);

std::vector<std::pair<std::string_view, AllowedTypes>> TakeConstraints(GeneratedRow& row) {
  std::vector<std::pair<std::string_view, AllowedTypes>> constraints;
  for (const std::string_view word : row.TakeWords()) {
    const std::size_t equals = word.find('=');
    constraints.emplace_back(word.substr(0, equals), TableTypes(word.substr(equals + 1)));
  }
  return constraints;
}

bool MayBe(const PortType& port, const TypeSet& types, std::span<const Form> forms) {
  if (!port.present || port.element == ElementType::kUndefined || !port.form.known()) return true;
  return types.Contains(TensorType(port.element)) && std::ranges::count(forms, port.form) > 0;
}

const PortSchema& FormalAt(const std::vector<PortSchema>& formals, std::size_t index) {
  return formals[std::min(index, formals.size() - 1)];
}

bool IsHalf(const PortType& port) { return port.element == ElementType::kF16 && port.form.plain(); }

NodeTypes WithSingles(NodeTypes types) {
  for (std::vector<PortType>* ports : {&types.inputs, &types.outputs}) {
    for (PortType& port : *ports) port.element = IsHalf(port) ? ElementType::kF32 : port.element;
  }
  return types;
}

}  // namespace

RuntimeOp::RuntimeOp(Release release, std::string_view domain, std::string_view name, int opset)
    : schema_(FindSchema(release, domain, name, opset)) {
  if (!schema_) return;
  const int version = schema_->since_version;
  for (GeneratedRow& row : kKernelTable.RowsOf(domain, name)) {
    const int first = row.TakeNumber();
    const int last = row.TakeNumber();
    // A kernel with no last version is for its first alone.
    const bool spans = first < version && version <= last && last < std::numeric_limits<int>::max();
    if (row.IsOf(release) && (first == version || spans)) kernels_.push_back(TakeConstraints(row));
  }
  for (GeneratedRow& row : kFunctionTable.RowsOf(domain, name)) {
    const int first = row.TakeNumber();
    const int last = row.TakeNumber();
    const int inputs = row.TakeNumber();
    if (!row.IsOf(release) || opset < first || opset > last) continue;
    refused_functions_.emplace_back(inputs, TakeConstraints(row));
  }
}

bool RuntimeOp::Takes(const NodeTypes& types) const {
  if (!exists() || !FitsSchema(types)) return false;
  if (HasKernel(types)) return true;
  if (schema()->has_function) return !RefusesFunction(types);
  return std::ranges::any_of(types.inputs, IsHalf) && HasKernel(WithSingles(types));
}

bool RuntimeOp::FitsSchema(const NodeTypes& types) const {
  for (std::size_t i = 0; i < types.inputs.size() && !schema()->inputs.empty(); ++i) {
    const PortSchema& formal = FormalAt(schema()->inputs, i);
    if (!MayBe(types.inputs[i], formal.types, formal.forms)) return false;
  }
  return true;
}

bool RuntimeOp::HasKernel(const NodeTypes& types) const {
  const auto holds = [&](const Constraints::value_type& constraint) {
    const PortType* port = PortNamed(constraint.first, types);
    return port == nullptr || MayBe(*port, constraint.second.types, constraint.second.forms);
  };
  return std::ranges::any_of(
      kernels_, [&](const Constraints& kernel) { return std::ranges::all_of(kernel, holds); });
}

// A function was tried with the fewest inputs and with all. In between, both must have failed.
bool RuntimeOp::RefusesFunction(const NodeTypes& types) const {
  const auto holds = [&](const Constraints::value_type& constraint) {
    const PortType* port = PortNamed(constraint.first, types);
    return port == nullptr || constraint.second.types.Contains(TensorType(port->element));
  };
  const auto refuses_with = [&](int inputs) {
    return std::ranges::any_of(refused_functions_, [&](const auto& row) {
      return row.first == inputs && std::ranges::all_of(row.second, holds);
    });
  };
  const auto given = std::ranges::count(types.inputs, true, &PortType::present);
  const int fewest = schema()->min_inputs;
  const int all = static_cast<int>(schema()->inputs.size());
  if (given <= fewest) return refuses_with(fewest);
  return refuses_with(all) && (given >= all || refuses_with(fewest));
}

const PortType* RuntimeOp::PortNamed(std::string_view name, const NodeTypes& types) const {
  for (const auto& [ports, formals] :
       {std::pair(&types.inputs, &schema()->inputs), {&types.outputs, &schema()->outputs}}) {
    for (std::size_t i = 0; i < ports->size() && !formals->empty(); ++i) {
      const PortSchema& formal = FormalAt(*formals, i);
      // A name that is a variable's is not also a port's.
      const bool is_named =
          formal.variable_name == name || (formal.variable_name.empty() && formal.name == name);
      if ((*ports)[i].present && is_named) return &(*ports)[i];
    }
  }
  return nullptr;
}

bool RunsOp(Release release, std::string_view domain, std::string_view name, int opset,
            ElementType type) {
  const RuntimeOp op(release, domain, name, opset);
  if (!op.exists() || opset > NewestOpset(release, domain).value_or(0)) return false;
  std::vector<PortSchema> ports = op.schema()->inputs;
  ports.insert(ports.end(), op.schema()->outputs.begin(), op.schema()->outputs.end());
  auto main =
      std::ranges::find_if(ports, [](const PortSchema& port) { return !port.types.only(); });
  if (main == ports.end()) main = ports.begin();
  if (main == ports.end() || !main->types.Contains(TensorType(type))) return false;
  const auto type_of = [&](const PortSchema& port) {
    const bool is_main =
        port.variable < 0 ? port.name == main->name : port.variable == main->variable;
    return PortType{.present = !port.optional, .element = is_main ? type : ElementType::kUndefined};
  };
  NodeTypes types;
  std::ranges::transform(op.schema()->inputs, std::back_inserter(types.inputs), type_of);
  std::ranges::transform(op.schema()->outputs, std::back_inserter(types.outputs), type_of);
  return op.Takes(types);
}

}  // namespace bbc::core
