#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "check/sizes/promised_sizes.h"
#include "solve/solution.h"

namespace bbc::core {

// Help lines for bound sizes that break a requirement. The sizes that one offers meet every
// requirement on their dim, where the other dims are as bound or as earlier lines advise.
class SizeAdvice {
 public:
  SizeAdvice(const Solution& solution, PromisedSizes promised);

  // `sizes` break the requirement.
  std::string HelpFor(Cond requirement, const Witness& sizes);

 private:
  std::optional<std::string> HelpForDerived(SymbolId symbol, Cond requirement);
  std::optional<std::string> HelpForFree(SymbolId symbol, std::int64_t size);
  Cond AllThatIsAskedOf(SymbolId symbol) const;
  // Binds the dim to the range from now on, if that breaks no requirement on `dim`.
  bool Adopt(SymbolId symbol, Dim dim, const SizeRange& range);

  DimEnv& env_;
  PromisedSizes promised_;
  std::vector<Cond> needs_;
  std::map<SymbolId, std::string> given_;
};

}  // namespace bbc::core
