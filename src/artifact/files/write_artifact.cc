#include "artifact/files/write_artifact.h"

#include <fcntl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

#include "artifact/files/destination.h"
#include "artifact/files/interrupts.h"
#include "artifact/files/refusal.h"
#include "artifact/files/replacement.h"
#include "artifact/files/staged_file.h"
#include "artifact/files/weights_layout.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/emitter/model_writer.h"
#include "onnx/load.h"

namespace bbc::core {
namespace {

// A larger range goes from file to file, so that its pages are never mapped.
constexpr std::size_t kLargestMappedCopy = std::size_t{1} << 18;

void StageModel(const Rope& model, const ModelSource& source, StagedFile& file,
                StagedFile::Advance advance) {
  std::uint64_t untold = 0;
  for (const Rope::Piece& piece : model.pieces()) {
    const auto offset = source.mapping && piece.borrowed.size() > kLargestMappedCopy
                            ? source.mapping->OffsetOf(piece.borrowed)
                            : std::nullopt;
    if (!source.mapping || !offset) {
      file.Write(piece.borrowed);
      untold += piece.borrowed.size();
    } else if (!file.Copy(source.mapping->file(), *offset, piece.borrowed.size(), advance)) {
      throw FileChanged{source.path};
    }
    file.Write(piece.written);
    untold += piece.written.size();
  }
  file.Finish();
  advance(untold);
}

// One source is open at a time, since a model may have a file for each tensor.
void StageData(const WeightsLayout& layout, StagedFile& file, StagedFile::Advance advance) {
  const WeightFile* opened = nullptr;
  std::optional<InputFile> input;
  for (const Extent& extent : layout.extents) {
    file.PadTo(extent.to);
    if (extent.file == nullptr) {
      file.Write(extent.computed);
      advance(extent.length);
      continue;
    }
    if (std::exchange(opened, extent.file) != extent.file || !input) input = extent.file->Open();
    if (!file.Copy(*input, extent.from, extent.length, advance)) {
      throw FileChanged{extent.file->path};
    }
  }
  file.Finish();
}

// Freeing a large file is slow. While it is open, that waits until the names are in order. And its
// cached pages can serve the new file, which otherwise needs as much memory again.
FileDescriptor PrepareToFree(const std::filesystem::path& path, bool is_replaced) {
  if (!is_replaced) return {};
  FileDescriptor file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  ::posix_fadvise(file.number(), 0, 0, POSIX_FADV_DONTNEED);
  return file;
}

WriteRefusal RefuseForeignData(const Destination& destination) {
  return {fmt::format("its weights would replace `{}`, which may belong to another model",
                      destination.data.filename().string()),
          "delete that file if nothing needs it, or choose another path with `-o`"};
}

void WriteFiles(const WeightsLayout& layout, const ModelSource& source,
                const Destination& destination, bool replace, const Progress& progress) {
  const HeldInterrupts interrupts;
  std::uint64_t total = layout.model.Size();
  for (const Extent& extent : layout.extents) total += extent.length;
  std::uint64_t done = 0;
  const auto advance = [&](std::uint64_t bytes) {
    interrupts.StopIfAsked();
    done += bytes;
    if (progress) progress(done, total);
  };
  const bool writes_data = !layout.extents.empty();

  // A first look, so that a refusal comes before the copying.
  FileDescriptor lock = LockFolder(destination.folder, interrupts);
  Occupants occupants = InspectOccupants(destination, source, writes_data);
  lock = FileDescriptor();
  if (occupants.data_is_foreign && std::cmp_not_equal(occupants.data->st_size, layout.DataSize())) {
    throw RefuseForeignData(destination);
  }
  const std::array old_files = {PrepareToFree(destination.model, occupants.model.has_value()),
                                PrepareToFree(destination.data, occupants.data.has_value())};

  const mode_t mode = ModeFor(destination, source, occupants);
  StagedFile model(destination.model, mode);
  StageModel(layout.model, source, model, advance);
  std::optional<StagedFile> data;
  if (writes_data) StageData(layout, data.emplace(destination.data, mode), advance);
  source.ThrowIfChanged();

  const FileDescriptor final_lock = LockFolder(destination.folder, interrupts);
  occupants = InspectOccupants(destination, source, writes_data);
  const auto stop_if_asked = [&](std::uint64_t) { interrupts.StopIfAsked(); };
  const auto data_differs = [&] {
    return data && occupants.data && !data->EqualsTarget(stop_if_asked);
  };
  if (!replace && occupants.model && (!model.EqualsTarget(stop_if_asked) || data_differs())) {
    throw WriteRefusal{"it may be the artifact of another model, which gets the same name",
                       "name the artifact with `-o`"};
  }
  if (occupants.data_is_foreign && data_differs()) throw RefuseForeignData(destination);
  interrupts.StopIfAsked();
  ReplaceOccupants(destination, occupants, model, data ? &*data : nullptr);
}

WeightsLayout LayOutWeights(const Rope& model, const ModelSource& source,
                            const Destination& destination, bool share) {
  return share ? ShareWeights(model, source, destination.folder, destination.data.filename())
               : OwnWeights(model, source, destination.data.filename());
}

WriteRefusal ExplainWriteError(std::error_code error) {
  if (error == std::errc::no_such_file_or_directory) {
    return {"its folder does not exist", "create the folder, or choose another path with `-o`"};
  }
  return {ReasonOf(error),
          "nothing was changed; remove the cause, or choose another path with `-o`"};
}

}  // namespace

bool WriteArtifactFiles(const Emission& emission, const std::filesystem::path& path,
                        const WriteOptions& options, const Progress& progress, Findings& findings) {
  const ModelSource& source = SourceOf(emission.model);
  WriteRefusal refusal;
  try {
    source.ThrowIfChanged();
    const Destination destination(path);
    Rope model = WriteModel(emission, ComputedWeights::kExternal);
    const WeightsLayout layout =
        source.weight_files.empty()
            ? WeightsLayout{.model = std::move(model)}
            : LayOutWeights(model, source, destination, options.share_weights);
    if (!FitsProtobuf(layout.model, emission.model, findings)) return false;
    WriteFiles(layout, source, destination, options.replace, progress);
    return true;
  } catch (const FileChanged& changed) {
    ReportChange(changed, findings);
    return false;
  } catch (const WriteRefusal& refused) {
    refusal = refused;
  } catch (const std::system_error& error) {
    if (ReportIfChanged(emission.model, findings)) return false;
    refusal = ExplainWriteError(error.code());
  }
  findings.Report(checks::kCannotWrite,
                  {.message = fmt::format("cannot write `{}`: {}", path.string(), refusal.reason),
                   .place = {.file = path.string()},
                   .help = std::move(refusal.help)});
  return false;
}

}  // namespace bbc::core
