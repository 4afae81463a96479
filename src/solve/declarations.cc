#include "solve/declarations.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "diag/checks/solve.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/engine/solver.h"
#include "solve/explain/provenance.h"

namespace bbc::core {
namespace {

// The type of the spec's own that a declaration denotes, else the element type that it has.
TypeSet DenotedOr(ElementType element, const Lattice& lattice, const DeclaredType* declared) {
  if (declared == nullptr || declared->denotation.empty()) return element;
  const TypeId denoted = lattice.FindByDenotation(declared->denotation);
  return denoted && IsCustomTensor(lattice, denoted) ? TypeSet(denoted) : TypeSet(element);
}

TypeSet TypesOfWeight(const Solver& solver, ValueId weight, ElementType element) {
  if (const auto given = solver.problem.inputs.find(weight); given != solver.problem.inputs.end()) {
    return given->second.types;
  }
  return DenotedOr(element, solver.lattice, solver.model.values[weight].declared);
}

// ONNX can declare none of these types, so a declared element type only says what carries them.
bool NeedsCarrier(const Lattice& lattice, const TypeSet& types) {
  return NonOnnxTypesAmong(lattice, types) == types;
}

TypeSet TypesOfInput(const Solver& solver, ValueId input) {
  const Lattice& lattice = solver.lattice;
  if (const auto given = solver.problem.inputs.find(input); given != solver.problem.inputs.end()) {
    return given->second.types;
  }
  return DeclaredInputTypes(solver.model, lattice, input);
}

// A declared size is taken only if it is a number or a formula of the inputs' sizes.
Dim AdoptDim(Solver& solver, const DeclaredDim& declared) {
  if (declared.size) return *declared.size >= 0 ? Dim(*declared.size) : Dim();
  if (IsPlaceholderDim(declared.name)) return {};
  if (const auto fixed = solver.problem.fixed_dims.find(declared.name);
      fixed != solver.problem.fixed_dims.end()) {
    return fixed->second;
  }
  const Dim formula = InputFormula(solver.solution, declared.name);
  return formula.constant().value_or(0) < 0 ? Dim() : formula;
}

void ReportFalseDeclaration(Solver& solver, const Frame& frame, ValueId id) {
  const Value& value = solver.model.values[id];
  const Form form = frame[id].fact->form;
  const std::string derived = form.Around(solver.lattice.Describe(solver.TypesOf(frame, id)));
  const std::string declared = value.declared->form.Around(NameOf(value.declared->element));
  solver.solution.type_conflicts.push_back({.declared = id,
                                            .origin = solver.types.Origin(frame[id].type),
                                            .has = ElementOf(solver.TypesOf(frame, id).only()),
                                            .wanted = value.declared->element});
  solver.findings.ReportOnce(
      checks::kDeclaredTypeMismatch, derived + " " + declared,
      [&] {
        std::string message =
            fmt::format("`{}` is declared as {}, but it is {}", value.name, declared, derived);
        std::string help =
            fmt::format("declare it as {} or, if {} is meant, correct where its type comes from",
                        derived, declared);
        if (!value.producer) {
          return Diagnostic{.message = std::move(message),
                            .place = PlaceOf(solver.model, id),
                            .help = std::move(help)};
        }
        Diagnostic diagnostic =
            DiagnosticAt(solver.model, value.producer, std::move(message), std::move(help),
                         [&](ValueId operand) {
                           return DescribeType(solver.lattice, solver.TypesOf(frame, operand),
                                               *frame[operand].fact);
                         });
        diagnostic.place.value = value.name;
        const Failure::Side side{.value = id, .type = frame[id].type};
        if (form.plain()) diagnostic.notes = TraceTypes(solver, frame, {&side, 1});
        return diagnostic;
      },
      Subject::kValue);
}

}  // namespace

bool IsPlaceholderDim(std::string_view name) {
  name = absl::StripAsciiWhitespace(name);
  return std::ranges::all_of(name, absl::ascii_ispunct) || name == "-1" ||
         absl::EqualsIgnoreCase(name, "None") || absl::EqualsIgnoreCase(name, "null");
}

TypeSet NonOnnxTypesAmong(const Lattice& lattice, const TypeSet& types) {
  TypeSet custom;
  for (const TypeId type : lattice.ids()) {
    if (types.Contains(type) && ElementOf(type) == ElementType::kUndefined) custom.Insert(type);
  }
  return custom;
}

bool IsCustomTensor(const Lattice& lattice, TypeId type) {
  return ElementOf(type) == ElementType::kUndefined && !lattice[type].abstract &&
         lattice.IsSubtype(type, lattice.Find("tensor"));
}

TypeSet DeclaredInputTypes(const Model& model, const Lattice& lattice, ValueId input) {
  const DeclaredType* declared = model.values[input].declared;
  if (declared == nullptr) return lattice.Leaves(kAnyType);
  if (model.conventions.has_shapes && declared->element != ElementType::kUndefined) {
    return DenotedOr(declared->element, lattice, declared);
  }
  const TypeId denoted = lattice.FindByDenotation(declared->denotation);
  const std::string_view placeholder = model.conventions.unknown_input_type;
  const bool is_known = denoted && denoted != lattice.Find(placeholder);
  return lattice.Leaves(is_known ? denoted : kAnyType);
}

InputFacts SeedInputs(Solver& solver, Frame& frame) {
  InputFacts stated = MakeInputFacts(solver, solver.model.GraphOf(frame.body).inputs);
  const Solution& solution = solver.solution;
  for (const auto& [input, fact] : stated) {
    frame[input] = {.fact = WithBoundDims(solution, fact),
                    .type = solver.types.New(TypesOfInput(solver, input), {.value = input})};
  }
  std::erase_if(stated, [&](const auto& each) { return frame[each.first].fact == each.second; });
  return stated;
}

void SeedWeight(Solver& solver, Frame& frame, ValueId weight) {
  const Value& value = solver.model.values[weight];
  if (value.kind != ValueKind::kWeight || !value.tensor) return;
  const Tensor& tensor = solver.model.tensors[value.tensor];
  ValueState& state = frame[weight];
  state.fact =
      solver.solution.facts->Intern({.shape = Shape::Of(tensor.dims), .stored = value.tensor});
  state.reached = !solver.scopes.current().dead;
  if (!state.type && tensor.element != ElementType::kUndefined) {
    state.type = solver.types.New(TypesOfWeight(solver, weight, tensor.element), {.value = weight});
  }
}

void AdoptDeclaration(RuleContext& context, int output) {
  Solver& solver = context.solver();
  const ValueId value = context.ValueAt(Out(output));
  // A function's declarations may be those of one call only.
  if (!value || context.frame().body != solver.model.main) return;
  const DeclaredType* declared = solver.model.values[value].declared;
  if (declared == nullptr || declared->element == ElementType::kUndefined) return;
  const TypeSet types = DenotedOr(declared->element, solver.lattice, declared);
  // Any other declaration is a carrier or is false, which CheckDeclaredTypes tells apart.
  if (!(context.Types(Out(output)) & types).empty()) {
    context.Equate(Out(output), solver.types.New(types, {.value = value}));
  }
  Fact fact{.form = declared->form};
  const bool stale = !solver.problem.believes_declared_shapes ||
                     std::ranges::any_of(solver.problem.inputs, [](const auto& given) {
                       return given.second.replaces_shape;
                     });
  // Tools write an empty shape both for a scalar and for a shape that they do not know.
  if (declared->shape && !declared->shape->empty() && !stale) {
    Dims sizes;
    for (const DeclaredDim& dim : *declared->shape) sizes.push_back(AdoptDim(solver, dim));
    fact.shape = std::move(sizes);
    solver.solution.believed_shapes = true;
  }
  context.SetOutput(output, std::move(fact));
  solver.Remark(remarks::kDeclarationUsed, context.node_id(), [&] {
    return RemarkArgs{
        {"type", DescribeType(solver.lattice, context.Types(Out(output)), context.Output(output))}};
  });
}

void CheckDeclaredTypes(Solver& solver, Frame& frame) {
  for (const ValueId id : frame.ids) {
    const Value& value = solver.model.values[id];
    if (value.declared == nullptr || value.declared->element == ElementType::kUndefined ||
        value.kind == ValueKind::kBroken || frame[id].poisoned ||
        solver.problem.inputs.contains(id)) {
      continue;
    }
    const Form form = frame[id].fact->form;
    const Form declared_form = value.declared->form;
    // Runtimes wrap, unwrap and densify values at the edges of a graph by themselves.
    const auto is_strict = [](Form each) {
      return each.known() && each.outermost() != Container::kOptional &&
             each.outermost() != Container::kSparse;
    };
    const bool forms_differ = is_strict(form) && is_strict(declared_form) && form != declared_form;
    const TypeVar type = solver.TypeOf(frame, id);
    if (forms_differ || (!solver.types.Narrow(type, value.declared->element, {.value = id}) &&
                         !NeedsCarrier(solver.lattice, solver.types.Types(type)))) {
      ReportFalseDeclaration(solver, frame, id);
    } else if (!form.known()) {
      frame[id].fact = solver.solution.facts->Intern({.form = declared_form});
    }
  }
}

}  // namespace bbc::core
