#include "onnx/emit.h"

#include "diag/checks/load.h"
#include "onnx/emitter/model_writer.h"
#include "onnx/format/field_reader.h"
#include "onnx/load.h"

namespace bbc::core {

bool FitsProtobuf(const Rope& artifact, const Model& model, Findings& findings) {
  if (artifact.Size() <= kMaxMessageBytes) return true;
  findings.Report(
      checks::kLimitExceeded,
      {.message = "with its types, the model would pass 2 GiB, which no protobuf reader accepts",
       .place = {.file = model.file},
       .help = "save the model with `save_as_external_data=True`, and compile that"});
  return false;
}

std::optional<std::string> EmitBytes(const Emission& emission, Findings& findings) {
  if (ReportIfChanged(emission.model, findings)) return std::nullopt;
  const Rope artifact = WriteModel(emission);
  if (!FitsProtobuf(artifact, emission.model, findings)) return std::nullopt;
  std::string bytes;
  bytes.reserve(artifact.Size());
  for (const Rope::Piece& piece : artifact.pieces()) bytes.append(piece.borrowed) += piece.written;
  if (ReportIfChanged(emission.model, findings)) return std::nullopt;
  return bytes;
}

}  // namespace bbc::core
