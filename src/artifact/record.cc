#include "artifact/record.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "bbc/artifact.pb.h"
#include "diag/checks/driver.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

using RecordMessage = proto::ArtifactRecord;

void EncodeOrigin(const ArtifactRecord::Origin& origin, RecordMessage::Origin& out) {
  out.set_function(origin.function);
  out.set_node(origin.node);
  out.set_op(origin.op);
  out.set_output(origin.output);
}

ArtifactRecord::Origin DecodeOrigin(const RecordMessage::Origin& origin) {
  return {origin.function(), origin.node(), origin.op(), origin.output()};
}

void EncodeCondition(const ArtifactRecord::Condition& condition, RecordMessage::Condition& out) {
  out.set_text(condition.text);
  EncodeOrigin(condition.origin, *out.mutable_origin());
}

ArtifactRecord::Condition DecodeCondition(const RecordMessage::Condition& condition) {
  return {.text = condition.text(), .origin = DecodeOrigin(condition.origin())};
}

ArtifactRecord DecodeRecord(const RecordMessage& message) {
  ArtifactRecord record{.format = static_cast<int>(message.format_version()),
                        .bindings = message.bindings(),
                        .permissive = message.permissive()};
  for (const auto& entry : message.requirements()) {
    record.requirements.push_back(DecodeCondition(entry));
  }
  for (const auto& entry : message.assumptions()) {
    record.assumptions.push_back(DecodeCondition(entry));
  }
  for (const auto& dim : message.input_dims()) {
    record.input_dims.push_back({dim.name(), dim.declared_name(), dim.input(), dim.axis(),
                                 dim.has_fixed() ? std::optional(dim.fixed()) : std::nullopt});
  }
  for (const auto& dim : message.data_dims()) {
    record.data_dims.push_back({dim.name(), dim.min(), dim.max()});
  }
  for (const auto& range : message.element_ranges()) {
    record.element_ranges.push_back(
        {range.input(), range.min(), range.max(), DecodeOrigin(range.origin())});
  }
  for (const auto& name : message.declared_ranks()) {
    record.declared_ranks.push_back({name.function(), name.value(), name.depth()});
  }
  std::ranges::sort(record.declared_ranks);
  record.simplified = message.simplified();
  record.promised_ranges.assign(message.promised_ranges().begin(), message.promised_ranges().end());
  const RecordMessage::SizeTensors& sizes = message.size_tensors();
  record.size_tensors = {sizes.names_crc(),
                         {sizes.lists().begin(), sizes.lists().end()},
                         {sizes.list_of_result().begin(), sizes.list_of_result().end()}};
  return record;
}

void ReportNewerRecord(const Model& model, std::uint32_t version, Findings& findings) {
  findings.Report(
      checks::kArtifactTooNew,
      {.message = fmt::format("this artifact has format version {}, and this bbc reads up to {}",
                              version, kArtifactFormat),
       .place = {.file = model.file},
       .help = "use a newer bbc, or compile the original model with this one"});
}

}  // namespace

// The message has no maps, so protobuf writes equal messages as equal bytes.
std::string EncodeRecord(const ArtifactRecord& record) {
  RecordMessage message;
  message.set_format_version(kArtifactFormat);
  for (const auto& entry : record.requirements) EncodeCondition(entry, *message.add_requirements());
  for (const auto& entry : record.assumptions) EncodeCondition(entry, *message.add_assumptions());
  for (const auto& dim : record.input_dims) {
    RecordMessage::InputDim& out = *message.add_input_dims();
    out.set_name(dim.name);
    out.set_declared_name(dim.declared_name);
    out.set_input(dim.input);
    out.set_axis(dim.axis);
    if (dim.fixed) out.set_fixed(*dim.fixed);
  }
  for (const auto& dim : record.data_dims) {
    RecordMessage::DataDim& out = *message.add_data_dims();
    out.set_name(dim.name);
    out.set_min(dim.min);
    out.set_max(dim.max);
  }
  for (const auto& range : record.element_ranges) {
    RecordMessage::ElementRange& out = *message.add_element_ranges();
    out.set_input(range.input);
    out.set_min(range.min);
    out.set_max(range.max);
    EncodeOrigin(range.origin, *out.mutable_origin());
  }
  for (const auto& name : record.declared_ranks) {
    RecordMessage::ValueName& out = *message.add_declared_ranks();
    out.set_function(name.function);
    out.set_value(name.value);
    out.set_depth(name.depth);
  }
  if (const auto& [crc, lists, list_of_result] = record.size_tensors; !lists.empty()) {
    RecordMessage::SizeTensors& out = *message.mutable_size_tensors();
    out.set_names_crc(crc);
    out.mutable_lists()->Assign(lists.begin(), lists.end());
    out.mutable_list_of_result()->Assign(list_of_result.begin(), list_of_result.end());
  }
  message.set_bindings(record.bindings);
  message.set_permissive(record.permissive);
  message.set_simplified(record.simplified);
  for (const std::string& range : record.promised_ranges) message.add_promised_ranges(range);
  return absl::Base64Escape(message.SerializeAsString());
}

std::optional<ArtifactRecord> ReadRecord(const Model& model, Findings& findings) {
  const std::optional<std::string_view> text = FindMetadata(model.metadata, kRecordKey);
  if (!text) return std::nullopt;

  std::string bytes;
  proto::ArtifactVersion version;
  const bool versioned = absl::Base64Unescape(*text, &bytes) && version.ParseFromString(bytes) &&
                         version.format_version() > 0;
  if (versioned && version.format_version() > kArtifactFormat) {
    ReportNewerRecord(model, version.format_version(), findings);
    return std::nullopt;
  }
  RecordMessage message;
  if (!versioned || !message.ParseFromString(bytes)) {
    ReportDamagedRecord(model, "it cannot be decoded", findings);
    return std::nullopt;
  }
  return DecodeRecord(message);
}

void ReportDamagedRecord(const Model& model, std::string_view fault, Findings& findings) {
  findings.Report(
      checks::kDamagedArtifact,
      {.message = fmt::format("the metadata entry `{}` is damaged: {}", kRecordKey, fault),
       .place = {.file = model.file},
       .help = "compile the original model again, or remove the entry and compile this one"});
}

}  // namespace bbc::core
