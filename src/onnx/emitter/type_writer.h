#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "ir/model.h"
#include "ir/plan.h"

namespace bbc::core {

// Encodes a plan's declarations as ValueInfoProtos.
class TypeWriter {
 public:
  TypeWriter(const Model& model, const Plan& plan)
      : model_(model), plan_(plan), fresh_(plan.declarations.size()) {}

  // Appends a field with the value's type, and with all else that its `old` entry has. Where the
  // plan declares nothing, `old` stays as it is and the result is false.
  bool Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old);
  // The same for an input or output of `graph`.
  bool WritePort(std::string& out, std::uint32_t tag, GraphId graph, ValueId value,
                 std::string_view old);

 private:
  struct Encoded {
    std::string type;
    std::string withheld;  // A field, or nothing.
  };
  void WriteFresh(std::string& out, std::uint32_t tag, ValueId value, DeclarationId declared);
  static Encoded Encode(const Declaration& declaration, std::string_view old_type);

  const Model& model_;
  const Plan& plan_;
  // By declaration and old type.
  absl::flat_hash_map<std::pair<DeclarationId, std::string_view>, Encoded> types_;
  // What follows the name where there is no old entry.
  IdVector<DeclarationId, std::string> fresh_;
  std::string entry_;
};

}  // namespace bbc::core
