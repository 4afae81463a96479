#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "types/element_type.h"
#include "types/shape.h"

namespace bbc::core {

// All elements of a tensor, laid out as ONNX's raw data. Copies share them.
class Dense {
 public:
  // Whether each element takes whole bytes, and a fixed number of them.
  static bool Holds(ElementType element) { return BitWidth(element) >= 8; }

  // `bytes` must outlive this and its copies.
  static Dense Viewing(ElementType element, Ints dims, std::string_view bytes);
  static Dense Owning(ElementType element, Ints dims, std::string bytes);
  // For an integer type, which keeps the low bits, or bool.
  static Dense OfInts(ElementType element, Ints dims, std::span<const std::int64_t> values);
  // For f16, f32 or f64, to the nearest of which each is rounded.
  static Dense OfReals(ElementType element, Ints dims, std::span<const double> values);

  ElementType element() const { return element_; }
  const Ints& dims() const { return dims_; }
  int rank() const { return static_cast<int>(dims_.size()); }
  std::string_view bytes() const { return bytes_; }
  std::int64_t width() const { return width_; }  // Of an element, in bytes.
  std::int64_t count() const { return std::ssize(bytes_) / width_; }

  // For the types of OfInts and of OfReals. A u64 past the range of i64 wraps.
  std::int64_t IntAt(std::int64_t position) const;
  double RealAt(std::int64_t position) const;
  Ints AllInts() const;

  // `dims` has as many elements.
  Dense Reshaped(Ints dims) const;

 private:
  Dense() = default;

  template <typename Stored>
  Stored At(std::int64_t position) const {
    Stored stored{};
    std::memcpy(&stored, bytes_.data() + (position * width_), sizeof stored);
    return stored;
  }

  ElementType element_ = ElementType::kUndefined;
  std::int64_t width_ = 1;
  Ints dims_;
  std::string_view bytes_;
  std::shared_ptr<const std::string> owner_;
};

}  // namespace bbc::core
