#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "onnx/emit.h"

namespace bbc::core {

// Encodes what the solver found as ValueInfoProtos.
class TypeWriter {
 public:
  explicit TypeWriter(const Emission& emission);

  // Appends a field with the value's type, and with all else that its `old` entry has. Where
  // nothing is known, `old` stays as it is and the result is false.
  bool Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old);

 private:
  // Empty if the value has no type that ONNX can state.
  std::string_view TypeOf(ValueId value, std::string_view old_type);
  std::string Encode(ValueId value, std::string_view old_type) const;

  const Emission& emission_;
  IdVector<ValueId, bool> denoted_;
  absl::flat_hash_map<std::tuple<TypeId, const Fact*, bool, std::string_view>, std::string> types_;
  std::string entry_;
};

}  // namespace bbc::core
