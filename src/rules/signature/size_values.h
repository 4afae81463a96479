#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rules/signature/signature.h"
#include "solve/rule.h"

namespace bbc::core {

// A user's signature is all that bbc knows of the op, so a `$` that cannot be read is an error,
// and an output without a shape keeps the declared one.
enum class SignatureAuthor : std::uint8_t { kBuiltin, kUser };

// "`weight`"
std::string QuotedInput(const RuleContext& context, int input);

// What the dims of a signature come to at one node. Arithmetic that cannot be done fails the node.
class SizeValues {
 public:
  SizeValues(const Signature& signature, SignatureAuthor author, RuleContext& context);

  // Unknown until an input gives it a value.
  Dim& variable(int index) { return variables_[index]; }
  // Gives `h` its value where an input's dim is `3*h` or `h + 1`, by undoing the arithmetic. Tells
  // whether it did.
  bool SolveFor(SizeTermId term, Dim value);

  Dim ValueOf(SizeTermId term);
  // The dims that a term other than `...` gives an output. Nothing if their number is unknown.
  std::optional<Dims> OutputDims(SizeTermId term);

 private:
  using Kind = SizeTerm::Kind;

  bool IsUnbound(SizeTermId term) const;
  void RequireMultiple(SizeTermId term, Dim value, Dim factor);
  void RequireNotNegative(SizeTermId term, Dim value);
  Dim Divisor(SizeTermId term);
  Dim ValueOfOperation(const SizeTerm& size);
  std::optional<Dims> OperandSizes(int input) const;
  Dim OperandSize(int input) const;
  Dims AttributeSizes(const std::string& name) const;

  const Signature& signature_;
  SignatureAuthor author_;
  RuleContext& context_;
  Dims variables_;
};

}  // namespace bbc::core
