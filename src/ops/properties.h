#pragma once

#include <cstdint>
#include <string_view>

namespace bbc::core {

// What generic code may need to know of an op, so that it tests no op's name.
enum class OpProperty : std::uint8_t {
  kPure,         // Its results depend on its operands alone, and it has no other effect. This says
                 // nothing of the nodes in its subgraphs.
  kRandom,       // Two nodes with the same operands may give different results.
  kConstant,     // Its result is written in its attributes.
  kView,         // Output 0 has the bytes of input 0, in the same order.
  kRearranges,   // Output 0 has each element of input 0 and no other, unless it is empty.
  kSelects,      // The data decides how many elements it keeps.
  kConverts,     // Output 0 is input 0 in another element type: a view, if the type is the same.
  kDropsOut,     // A view, unless it trains.
  kReadsShape,   // It reads the shape of input 0, and none of its elements.
  kBroadcasts,   // It pairs the elements of its operands by broadcasting.
  kCommutative,  // The order of two operands does not matter.
  kQuantizes,    // One of a pair that runtimes look for in order to fuse what is between.
  // ONNX Runtime runs it in place if input 0 and output 0 are declared alike, and may then be
  // wrong.
  kUnsafeInPlace,
  kConcatenates,  // Output 0 is its operands, end to end along one axis.
};

// How an op multiplies tensors, which decides how its multiply-adds are counted.
enum class ProductKind : std::uint8_t {
  kNone,
  kMatrix,                 // Each element of output 0 sums over one axis of input 0.
  kConvolution,            // Each element of output 0 meets one filter of the weight.
  kTransposedConvolution,  // Each element of input 0 does.
  kRecurrence,             // Each position of input 0 meets all of inputs 1 and 2.
  kAttention,              // Of a query, a key and a value in inputs 0 to 2.
  kProjectedAttention,     // Input 1 projects input 0 to those three.
  kEinsum,
  kIrregular,  // It multiplies in a way that bbc has no formula for.
};

class OpProperties {
 public:
  constexpr void Add(OpProperty property) { bits_ |= Bit(property); }
  constexpr bool Has(OpProperty property) const { return (bits_ & Bit(property)) != 0; }

  ProductKind product = ProductKind::kNone;

 private:
  static constexpr std::uint32_t Bit(OpProperty property) {
    return std::uint32_t{1} << static_cast<unsigned>(property);
  }
  std::uint32_t bits_ = 0;
};

// For an op of the catalogue.
OpProperties PropertiesOf(std::string_view domain, std::string_view name);

}  // namespace bbc::core
