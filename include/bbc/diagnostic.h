#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bbc/export.h"

// Strings here hold a model's names byte for byte. Escape them before display, as bbc/report.h
// does.
namespace bbc {

enum class Level : std::uint8_t { kOff, kWarning, kError };

// Where something was found. Fields that do not apply are empty or 0.
struct Place {
  std::string file;
  int line = 0;  // From 1, in a text file such as spec.json.
  int column = 0;
  std::vector<std::string> path;  // The calls and subgraphs that lead here, outermost first.
  std::string function;
  std::string node;
  std::optional<int> node_index;  // Position in its graph or function, from 0.
  std::string op;
  std::string value;
};

// The Python code that an exporter recorded for a node.
struct ExportedFrom {
  std::string file;
  int line = 0;
  std::string code;
  std::string module;
};

struct Diagnostic {
  std::string name;  // Stable, such as "requirement-violated".
  Level level = Level::kError;
  std::string message;
  Place place;
  std::string excerpt;       // The node with its operand types, or the line of text at fault.
  std::optional<int> caret;  // Byte offset of the fault in `excerpt`.
  std::optional<ExportedFrom> from;
  std::vector<std::string> notes;
  std::string help;
  int count = 1;  // How many places have this same fault; `place` is the first.
};

// Numbered as the exit codes of the CLI.
enum class Status : std::uint8_t {
  kOk,
  kErrors,       // The model or its bindings have errors.
  kCouldNotRun,  // A file could not be opened or written, or memory ran out.
};

BBC_API Status StatusOf(std::span<const Diagnostic> diagnostics);

}  // namespace bbc
