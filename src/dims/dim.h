#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

// Symbolic integers and conditions on them. Both are small handles to expressions that a DimEnv
// interns and outlives. Construction normalises, using what that DimEnv has learned so far.
// Nothing here throws: an unknown operand, an overflow, a division by zero or an expression past
// the size cap gives "unknown".
namespace bbc::core {

struct DimNode;
struct CondNode;

// An integer: a size, or an element of a small tensor (so it may be negative).
class Dim {
 public:
  constexpr Dim() = default;  // Unknown.
  constexpr Dim(std::int64_t value) : offset_(value), known_(true) {}
  constexpr Dim(const DimNode* node, std::int64_t offset)
      : node_(node), offset_(offset), known_(true) {}

  constexpr bool known() const { return known_; }
  constexpr std::optional<std::int64_t> constant() const {
    return known_ && node_ == nullptr ? std::optional(offset_) : std::nullopt;
  }
  // The value is node() + offset(). For src/dims only.
  constexpr const DimNode* node() const { return node_; }
  constexpr std::int64_t offset() const { return offset_; }

  // The same expression. Two unknowns compare equal: to ask about values, use Eq.
  constexpr bool operator==(const Dim&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Dim& dim) {
    return H::combine(std::move(state), dim.node_, dim.offset_, dim.known_);
  }

 private:
  const DimNode* node_ = nullptr;
  std::int64_t offset_ = 0;
  bool known_ = false;
};

enum class Truth : std::uint8_t { kNo, kYes, kUnknown };

// A condition: true, false, a formula over dims, or unknown.
class Cond {
 public:
  constexpr Cond() = default;  // Unknown.
  constexpr explicit Cond(bool value) : truth_(value ? Truth::kYes : Truth::kNo) {}
  constexpr explicit Cond(const CondNode* node) : node_(node) {}

  // What construction could prove; Prove() asks again with what has been learned since.
  constexpr bool is_true() const { return truth_ == Truth::kYes; }
  constexpr bool is_false() const { return truth_ == Truth::kNo; }
  constexpr bool known() const { return node_ != nullptr || truth_ != Truth::kUnknown; }
  constexpr const CondNode* node() const { return node_; }

  constexpr bool operator==(const Cond&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Cond& cond) {
    return H::combine(std::move(state), cond.node_, cond.truth_);
  }

 private:
  const CondNode* node_ = nullptr;
  Truth truth_ = Truth::kUnknown;
};

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator-(Dim a);
Dim operator*(Dim a, Dim b);
// Division and remainder are simplified for the sizes at which the divisor is not 0.
Dim FloorDiv(Dim a, Dim b);
Dim CeilDiv(Dim a, Dim b);
Dim TruncDiv(Dim a, Dim b);  // As ONNX's integer Div.
Dim Mod(Dim a, Dim b);       // As Python's %.
Dim Min(Dim a, Dim b);
Dim Max(Dim a, Dim b);
// `b` if `a` is 1, else `a`; simplified for the sizes at which CanBroadcast(a, b) holds.
Dim Broadcast(Dim a, Dim b);
// Unknown where the choice cannot be written with the operators above.
Dim Select(Cond condition, Dim if_true, Dim if_false);
Dim Product(std::span<const Dim> factors);

Cond Eq(Dim a, Dim b);
Cond Ne(Dim a, Dim b);
Cond Lt(Dim a, Dim b);
Cond Le(Dim a, Dim b);
Cond Gt(Dim a, Dim b);
Cond Ge(Dim a, Dim b);
Cond CanBroadcast(Dim a, Dim b);  // a == b or a == 1 or b == 1
Cond And(Cond a, Cond b);
Cond Or(Cond a, Cond b);
Cond Not(Cond a);
Truth Prove(Cond condition);

// Bounds that a dim never leaves. They need not be tight.
struct Interval {
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  bool operator==(const Interval&) const = default;
};
Interval Bounds(Dim dim);

// When a value becomes known, earliest first.
enum class DimStage : std::uint8_t {
  kConstant,
  kInput,    // Once the sizes of the inputs are.
  kData,     // Only from data.
  kUnknown,  // It is unknown, or holds a symbol for a size that bbc could not derive.
};
// Whether it broadcasts or divides by a formula. Proofs presume that this works, so they say
// nothing of such a dim at sizes where its node does not run.
bool HasPrecondition(Dim dim);
DimStage StageOf(Dim dim);
DimStage StageOf(Cond condition);

// Rebuilt with what has been learned since it was made.
Dim Simplify(Dim dim);
Cond Simplify(Cond condition);

// Python syntax, as a person would write it; "?" if unknown.
std::string ToString(Dim dim);
std::string ToString(Cond condition);

// For fmt.
inline std::string format_as(Dim dim) { return ToString(dim); }
inline std::string format_as(Cond condition) { return ToString(condition); }

}  // namespace bbc::core
