#pragma once

namespace bbc::cli {

// Models are mapped, so reading one that was cut short meanwhile raises SIGBUS. From now on, that
// ends the process with a message that names the file, and with Status::kCouldNotRun.
void ReportBusErrors();

}  // namespace bbc::cli
