#include "onnx/format/loans.h"

#include <utility>

#include "onnx/format/field_reader.h"
#include "onnx/format/field_writer.h"

namespace bbc::core {
namespace {

// A stub is this one field, which no valid node or tensor is.
constexpr std::uint32_t kLoanTag = VarintTag(2047);

}  // namespace

std::string Loans::Lend(std::string_view message) {
  std::string stub;
  PutInteger(stub, kLoanTag, lent_.size());
  lent_.push_back(message);
  return stub;
}

std::optional<std::size_t> Loans::NumberOf(std::string_view message) const {
  FieldReader field(message);
  if (lent_.empty() || !field.Next() || field.tag() != kLoanTag ||
      field.encoded().size() != message.size()) {
    return std::nullopt;
  }
  return field.integer();
}

std::string_view Loans::Keep(std::string message, bool outside) {
  const std::string_view kept = kept_.emplace_back(std::move(message));
  if (outside) outside_.insert(kept.data());
  return kept;
}

}  // namespace bbc::core
