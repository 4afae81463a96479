#include "onnx/emit.h"

#include <deque>
#include <system_error>

#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/emitter/destination.h"
#include "onnx/emitter/model_writer.h"
#include "onnx/emitter/staged_file.h"
#include "onnx/format/field_reader.h"
#include "onnx/format/model_source.h"

namespace bbc::core {
namespace {

// A larger range goes from file to file, so that its pages are never mapped.
constexpr std::size_t kLargestMappedCopy = std::size_t{1} << 18;

bool FitsProtobuf(const Rope& artifact, const Model& model, Findings& findings) {
  if (artifact.Size() <= kMaxMessageBytes) return true;
  findings.Report(
      checks::kLimitExceeded,
      {.message = "with its types, the model would pass 2 GiB, which no protobuf reader accepts",
       .place = {.file = model.file},
       .help = "save the model with `save_as_external_data=True`, and compile that"});
  return false;
}

void WriteFiles(const Rope& artifact, const ModelSource& source, const Destination& destination,
                const CopyProgress& progress) {
  std::uint64_t total = artifact.Size();
  for (const auto& copy : destination.weights) total += std::filesystem::file_size(copy.from);
  std::uint64_t done = 0;
  const auto advance = [&](std::uint64_t bytes) {
    done += bytes;
    if (progress) progress(done, total);
  };

  std::deque<StagedFile> files;
  StagedFile& model_file = files.emplace_front(destination.artifact);
  for (const Rope::Piece& piece : artifact.pieces()) {
    const auto offset = source.mapping && piece.borrowed.size() > kLargestMappedCopy
                            ? source.mapping->OffsetOf(piece.borrowed)
                            : std::nullopt;
    if (source.mapping && offset) {
      model_file.Copy(source.mapping->file(), *offset, piece.borrowed.size(), advance);
    } else {
      model_file.Write(piece.borrowed);
      done += piece.borrowed.size();
    }
    model_file.Write(piece.written);
    done += piece.written.size();
  }
  model_file.Finish();
  for (const auto& copy : destination.weights) {
    std::filesystem::create_directories(copy.to.parent_path());
    const InputFile weights(copy.from);
    files.emplace_front(copy.to).Copy(weights, 0, weights.size(), advance);
    files.front().Finish();
  }
  // Nothing is replaced until all is on the disk, and the model comes last.
  advance(0);
  for (StagedFile& file : files) file.Commit();
}

FaultText ExplainWriteError(std::error_code error) {
  if (error == std::errc::no_such_file_or_directory) {
    return {"its folder does not exist", "create the folder, or choose another path with `-o`"};
  }
  return {ReasonOf(error),
          "nothing was changed; remove the cause, or choose another path with `-o`"};
}

}  // namespace

std::optional<std::string> EmitBytes(const Emission& emission, Findings& findings) {
  const Rope artifact = WriteModel(emission);
  if (!FitsProtobuf(artifact, emission.model, findings)) return std::nullopt;
  std::string bytes;
  bytes.reserve(artifact.Size());
  for (const Rope::Piece& piece : artifact.pieces()) bytes.append(piece.borrowed) += piece.written;
  return bytes;
}

bool EmitFile(const Emission& emission, const std::filesystem::path& path,
              const CopyProgress& progress, Findings& findings) {
  const ModelSource& source = SourceOf(emission.model);
  FaultText fault;
  try {
    const Destination destination = PlanDestination(source, path);
    if (!destination.refusal) {
      const Rope artifact = WriteModel(emission, destination.weights_prefix);
      if (!FitsProtobuf(artifact, emission.model, findings)) return false;
      WriteFiles(artifact, source, destination, progress);
      return true;
    }
    fault = *destination.refusal;
  } catch (const std::system_error& error) {
    fault = ExplainWriteError(error.code());
  }
  findings.Report(checks::kCannotWrite,
                  {.message = fmt::format("cannot write `{}`: {}", path.string(), fault.message),
                   .place = {.file = path.string()},
                   .help = std::move(fault.help)});
  return false;
}

}  // namespace bbc::core
