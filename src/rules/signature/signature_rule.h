#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solve/registry.h"
#include "solve/rule.h"
#include "types/lattice.h"

// Rules written as signatures, such as "(T[..., k], T[k, n], T[n]?) -> (T[..., 2*n], i64[])".
// docs/bindings.md has the whole notation:
//
//   T  tensor.f32  f32  tensor   a type variable (capitalised), a lattice id, its short name
//   T[a, b]  T[]  T              a shape, a scalar, any shape (on an output: unknown)
//   T[n]?  T[n]*  T[n]+          optional; on the last port, any number or at least one
//   n  3  _                      a dim variable, a number, any size (on an output: unknown)
//   ...                          any number of dims, once in a shape, the same in every shape
//   + - * // % min max broadcast arithmetic; on an input it is a requirement
//   @heads  @group=1             an integer attribute, and one with a default
//   $1  $1...                    the value of input 1 (from 0): as one dim, as a run of dims
namespace bbc::core {

// The lattice ids that each type variable of a signature may take. Without an entry: any type.
using TypeBounds = std::map<std::string, std::vector<std::string>>;

// A built-in rule. Several signatures are overloads, of which the first that fits counts. A size
// that `$` cannot read stays unknown. A mistake in a signature throws std::invalid_argument.
Rule SignatureRule(std::initializer_list<std::string_view> signatures,
                   const TypeBounds& where = {});

// One entry of spec.json's `ops`.
struct SignatureText {
  std::string_view signature;
  const TypeBounds* where = nullptr;
};

struct SignatureMistake {
  std::size_t entry = 0;   // Index among the signatures that were given.
  std::size_t offset = 0;  // In its text.
  std::string message;
  std::string help;
};

// Gives an op these overloads. If it has a rule, they take only the nodes which that rule refuses.
// A signature with a mistake is left out, and added to `mistakes`.
RulePatch SignaturePatch(std::span<const SignatureText> signatures, const Lattice& lattice,
                         std::vector<SignatureMistake>& mistakes);

}  // namespace bbc::core
