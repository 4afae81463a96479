// What a runtime does with bbc: it compiles a model once, and later plans memory for a request.
//   runtime model.onnxtxt model.typed.onnx 128

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <sstream>
#include <vector>

#include "bbc/bbc.h"

namespace {

int Refuse(const std::vector<bbc::Diagnostic>& diagnostics) {
  std::fputs(bbc::Render(diagnostics).c_str(), stderr);
  return 1;
}

int Compile(const char* model, const char* artifact) {
  const bbc::Compiler compiler(bbc::Bindings().SetDim("batch", 1));
  bbc::Result result = compiler.Compile(model);
  if (!result.WriteArtifact(artifact)) return Refuse(result.diagnostics());
  for (const bbc::Value& output : result.signature().outputs) {
    std::printf("%s: %s\n", bbc::Escape(output.name).c_str(), output.text.c_str());
  }
  for (const bbc::Condition& requirement : result.requirements()) {
    std::printf("requires %s\n", requirement.text.c_str());
  }
  return 0;
}

int Plan(const char* artifact, std::int64_t sequence) {
  const bbc::SizedModel sized = bbc::Artifact::Load(artifact).AtSizes({{"sequence", sequence}});
  if (!sized.ok()) return Refuse(sized.diagnostics());
  if (const std::optional<bbc::PeakMemory> peak = sized.peak_memory()) {
    std::printf("activations need %" PRIu64 " bytes\n", peak->bytes);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::int64_t sequence = 0;
  if (argc != 4 || !(std::istringstream(argv[3]) >> sequence)) {
    std::fprintf(stderr, "usage: runtime MODEL ARTIFACT SEQUENCE\n");
    return 2;
  }
  if (const int status = Compile(argv[1], argv[2]); status != 0) return status;
  return Plan(argv[2], sequence);
}
