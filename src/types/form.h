#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "types/element_type.h"

namespace bbc::core {

enum class Container : std::uint8_t { kNone, kSequence, kOptional, kMap, kSparse };

// The containers around a value's lattice type, outermost first: seq(map(i64, f32)) is a sequence
// and a map around f32. A plain value has none.
class Form {
 public:
  constexpr Form() = default;  // Plain.
  static constexpr Form Unknown() {
    Form form;
    form.known_ = false;
    return form;
  }

  constexpr bool known() const { return known_; }
  constexpr bool plain() const { return *this == Form(); }
  constexpr Container outermost() const { return layers_[0]; }
  constexpr ElementType map_key() const { return map_key_; }

  // Unknown past four layers, or with a map inside a map: no op takes either.
  Form Inside(Container container, ElementType map_key = ElementType::kUndefined) const;
  // Without the outermost container.
  Form Inner() const;

  // "seq(f32[2])" for the innermost text "f32[2]".
  std::string Around(std::string_view innermost) const;

  constexpr bool operator==(const Form&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Form& form) {
    return H::combine(std::move(state), form.layers_[0], form.layers_[1]);
  }

 private:
  std::array<Container, 4> layers_{};
  ElementType map_key_ = ElementType::kUndefined;
  bool known_ = true;
};

}  // namespace bbc::core
