#include "types/contents.h"

namespace bbc::core {

Contents MapDims(Contents contents, const DimMapper& mapper) {
  for (Element& element : contents.elements) {
    if (auto* dim = std::get_if<Dim>(&element)) {
      *dim = mapper.dim(*dim);
    } else if (auto* condition = std::get_if<Cond>(&element)) {
      *condition = mapper.cond(*condition);
    } else if (auto* ratio = std::get_if<Ratio>(&element)) {
      ratio->numerator = mapper.dim(ratio->numerator);
      ratio->denominator = mapper.dim(ratio->denominator);
    }
  }
  contents.least = mapper.dim(contents.least);
  contents.greatest = mapper.dim(contents.greatest);
  return contents;
}

Contents Join(const Contents& a, const Contents& b) {
  Contents common;
  if (a.least == b.least) common.least = a.least;
  if (a.greatest == b.greatest) common.greatest = a.greatest;
  if (a.uniform != b.uniform || a.elements.size() != b.elements.size()) return common;
  bool any_agree = false;
  for (std::size_t i = 0; i < a.elements.size(); ++i) {
    const bool agree = a.elements[i] == b.elements[i];
    common.elements.push_back(agree ? a.elements[i] : Element());
    any_agree |= agree;
  }
  if (any_agree) {
    common.uniform = a.uniform;
  } else {
    common.elements.clear();
  }
  return common;
}

}  // namespace bbc::core
