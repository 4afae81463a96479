#include <new>

#include "bbc/rule.h"
#include "dims/dim.h"
#include "driver/pipeline/rule_bridge.h"

namespace bbc {
namespace {

// Without memory the result is unknown, which is never false.
Size CombineSizes(core::Dim (*operation)(core::Dim, core::Dim), Size a, Size b) {
  using core::RuleBridge;
  try {
    return RuleBridge::ToSize(operation(RuleBridge::ToDim(a), RuleBridge::ToDim(b)));
  } catch (const std::bad_alloc&) {
    return {};
  }
}

}  // namespace

std::optional<std::int64_t> Size::constant() const {
  return core::RuleBridge::ToDim(*this).constant();
}

Size operator+(Size a, Size b) { return CombineSizes(core::operator+, a, b); }
Size operator-(Size a, Size b) { return CombineSizes(core::operator-, a, b); }
Size operator*(Size a, Size b) { return CombineSizes(core::operator*, a, b); }
Size operator/(Size a, Size b) { return CombineSizes(core::FloorDiv, a, b); }
Size operator%(Size a, Size b) { return CombineSizes(core::Mod, a, b); }
Size Min(Size a, Size b) { return CombineSizes(core::Min, a, b); }
Size Max(Size a, Size b) { return CombineSizes(core::Max, a, b); }

}  // namespace bbc
