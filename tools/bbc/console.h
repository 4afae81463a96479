#pragma once

#include <string_view>

#include "bbc/report.h"
#include "bbc/result.h"

namespace bbc::cli {

// Throws std::system_error if the text cannot be written.
void PrintToStdout(std::string_view text);
void PrintToStderr(std::string_view text);

// Text, in colour if stderr is a terminal and the user has not turned colour off.
Format StderrFormat();

// On a terminal, draws a bar once copying has taken a second, and erases it at the end.
Progress ProgressBar();

}  // namespace bbc::cli
