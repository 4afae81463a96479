#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diag/findings.h"
#include "ir/model.h"

namespace bbc::core {

inline constexpr int kArtifactFormat = 2;
inline constexpr int kFirstFormatThatWithholds = 2;
inline constexpr std::string_view kRecordKey = "bbc.artifact";

// proto/artifact.proto as plain data.
struct ArtifactRecord {
  struct Origin {
    std::string function;
    std::string node;
    std::string op;
    std::string output;
  };
  struct Condition {
    std::string text;
    Origin origin;
  };
  struct InputDim {
    std::string name;
    std::string declared_name;
    std::string input;
    int axis = 0;
    std::optional<std::int64_t> fixed;
  };
  struct DataDim {
    std::string name;
    std::string min;
    std::string max;
  };
  struct ElementRange {
    std::string input;
    std::string min;
    std::string max;
    Origin origin;
  };
  struct ValueName {
    std::string function;
    std::string value;
    std::uint32_t depth = 0;

    auto operator<=>(const ValueName&) const = default;
  };
  struct SizeTensors {
    std::uint32_t names_crc = 0;
    std::vector<std::string> lists;
    std::vector<std::uint32_t> list_of_result;
  };

  int format = 0;  // The version that it was read from.
  std::vector<Condition> requirements;
  std::vector<Condition> assumptions;
  std::vector<InputDim> input_dims;
  std::vector<DataDim> data_dims;
  std::vector<ElementRange> element_ranges;
  std::string bindings;
  bool permissive = false;
  std::vector<ValueName> declared_ranks;  // Sorted.
  bool simplified = false;
  std::vector<std::string> promised_ranges;
  SizeTensors size_tensors;
};

// The value for kRecordKey. Equal records give equal text.
std::string EncodeRecord(const ArtifactRecord& record);

// Nothing if the model has no record, or has one that is damaged or too new, which is reported.
std::optional<ArtifactRecord> ReadRecord(const Model& model, Findings& findings);

void ReportDamagedRecord(const Model& model, std::string_view fault, Findings& findings);

}  // namespace bbc::core
