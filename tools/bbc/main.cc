#include <csignal>
#include <cstdlib>
#include <exception>
#include <system_error>

#include "arguments.h"
#include "bbc/report.h"
#include "bus_error.h"
#include "commands.h"
#include "console.h"

namespace bbc::cli {
namespace {

Status Run(const Arguments& arguments, KeptResult& kept) {
  switch (arguments.command) {
    case Command::kCompile:
      return CompileModel(arguments, kept);
    case Command::kCheck:
      return CheckModels(arguments, kept);
    case Command::kInspect:
      return Inspect(arguments, kept);
    case Command::kExplain:
      return Explain(arguments, kept);
    case Command::kDiff:
      return CompareModels(arguments, kept);
    case Command::kInit:
      return PrintStartingSpec(arguments, kept);
    case Command::kRules:
      return PrintRules(arguments);
    case Command::kVersion:
      return PrintVersions();
    case Command::kHelp:
      break;
  }
  PrintToStdout(arguments.help);
  return Status::kOk;
}

Status RunOrComplain(int argc, const char* const* argv, KeptResult& kept) {
  try {
    return Run(ParseArguments(argc, argv), kept);
  } catch (const std::exception& error) {
    // A reader that stops early, as `head` does, needs no message.
    const auto* failure = dynamic_cast<const std::system_error*>(&error);
    if (failure == nullptr || failure->code() != std::errc::broken_pipe) {
      PrintToStderr("error: " + Escape(error.what()) + "\n");
    }
    return Status::kCouldNotRun;
  }
}

}  // namespace
}  // namespace bbc::cli

int main(int argc, char** argv) {
  // A closed pipe or a file size limit becomes a failed write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  bbc::cli::ReportBusErrors();
  bbc::cli::KeptResult kept;
  // All output has been flushed, and the kernel frees a large model faster than destructors do.
  std::_Exit(static_cast<int>(bbc::cli::RunOrComplain(argc, argv, kept)));
}
