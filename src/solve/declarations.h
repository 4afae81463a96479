#pragma once

#include "solve/engine/frame.h"
#include "solve/input_dims.h"
#include "solve/rule.h"

// Where the solver takes the file's word for a type, and where it checks it.
namespace bbc::core {

// Exporters and people write `?`, `-1`, `None` or `null` for a size that they do not name: two of
// them need not be equal.
bool IsPlaceholderDim(std::string_view name);

TypeSet NonOnnxTypesAmong(const Lattice& lattice, const TypeSet& types);
// A leaf below `tensor` that is none of ONNX's element types. A model holds it in one of those.
bool IsCustomTensor(const Lattice& lattice, TypeId type);

// What the file says that an input of an entry point may be.
TypeSet DeclaredInputTypes(const Model& model, const Lattice& lattice, ValueId input);

// The inputs of an entry point: their types, and a symbol for each of their dims. Gives the
// facts of those that have a derived dim, with its name where the solver sees its formula.
InputFacts SeedInputs(Solver& solver, Frame& frame);
void SeedWeight(Solver& solver, Frame& frame, ValueId weight);

// For an output of which nothing could be derived.
void AdoptDeclaration(RuleContext& context, int output);

// After solving, so that no declaration can confirm itself. A type left open takes the declared
// one.
void CheckDeclaredTypes(Solver& solver, Frame& frame);

}  // namespace bbc::core
