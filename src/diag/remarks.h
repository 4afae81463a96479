#pragma once

#include <span>
#include <string_view>

#include "bbc/observer.h"

namespace bbc::core {

// One word of a pass's vocabulary. All are listed in diag/remark_names.h.
struct RemarkName {
  std::string_view pass;
  RemarkKind kind;
  std::string_view name;
  std::string_view keys;  // Its arguments, separated by commas.
  std::string_view meaning;
};

struct RemarkBody {
  Place place;
  RemarkArgs args;
};

// The handle that the pass manager gives a pass, bound to that pass's name.
class Remarks {
 public:
  Remarks() = default;
  Remarks(std::string_view pass, std::span<Observer* const> listeners)
      : pass_(pass), listeners_(listeners) {}

  bool wanted() const { return !listeners_.empty(); }

  // `build` returns a RemarkBody, and runs only if someone listens.
  template <typename Build>
  void Emit(const RemarkName& name, const Build& build) const {
    if (wanted()) Deliver(name, build());
  }

 private:
  void Deliver(const RemarkName& name, RemarkBody body) const;

  std::string_view pass_;
  std::span<Observer* const> listeners_;
};

}  // namespace bbc::core
