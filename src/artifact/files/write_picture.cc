#include "artifact/files/write_picture.h"

#include <cstddef>
#include <string>
#include <system_error>

#include "artifact/files/destination.h"
#include "artifact/files/interrupts.h"
#include "artifact/files/refusal.h"
#include "artifact/files/staged_file.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/file.h"
#include "onnx/format/model_source.h"

namespace bbc::core {
namespace {

bool IsEmptyOrSvg(const std::filesystem::path& path) {
  constexpr std::size_t kPrologueBytes = 1024;
  const std::string start = InputFile(path).Read(0, kPrologueBytes);
  return start.empty() || (start.starts_with('<') && start.find("<svg") != std::string::npos);
}

}  // namespace

void WritePicture(const Model& model, std::string_view svg, const std::filesystem::path& path,
                  Findings& findings) {
  std::string reason;
  try {
    const HeldInterrupts interrupts;
    const Destination destination(path);
    const Occupants occupants = InspectOccupants(destination, SourceOf(model), false);
    if (occupants.model && !IsEmptyOrSvg(destination.model)) {
      throw WriteRefusal{"it exists, and is no SVG file"};
    }
    StagedFile file(destination.model, ModeFor(destination, SourceOf(model), occupants));
    file.Write(svg);
    file.Finish();
    file.Commit();
    return;
  } catch (const WriteRefusal& refusal) {
    reason = refusal.reason;
  } catch (const std::system_error& error) {
    reason = ReasonOf(error.code());
  }
  findings.Report(checks::kCannotWrite,
                  {.message = fmt::format("cannot write `{}`: {}", path.string(), reason),
                   .place = {.file = path.string()},
                   .help = "nothing was changed; give the picture another path"});
}

}  // namespace bbc::core
