#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "bbc/diagnostic.h"
#include "ir/model.h"

// Turns ids into the words and places that diagnostics show.
namespace bbc::core {

Place PlaceOf(const Model& model, NodeId node);
Place PlaceOf(const Model& model, ValueId value);
Place PlaceOf(const Model& model, BodyId body);

// "Add", or "com.microsoft.Gelu".
std::string QualifiedName(const Op& op);
// "Add `add_1`" or, for a node without a name, "the Add that makes `y`".
std::string NameNode(const Model& model, NodeId node);

// Gives a value's type as text, or an empty string.
using TypeText = absl::FunctionRef<std::string(ValueId)>;
// "y = Add(a: f32[2], b: f32[2])"
std::string NodeText(const Model& model, NodeId node, TypeText type_text);

std::optional<ExportedFrom> ExportedFromOf(const Node& node);

// A diagnostic with its place, excerpt and Python origin filled in.
Diagnostic DiagnosticAt(const Model& model, NodeId node, std::string message, std::string help);
Diagnostic DiagnosticAt(const Model& model, NodeId node, std::string message, std::string help,
                        TypeText type_text);

}  // namespace bbc::core
