#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bbc::cli {

enum class Command : std::uint8_t {
  kHelp,
  kVersion,
  kCompile,
  kCheck,
  kInspect,
  kExplain,
  kDiff,
  kInit,
  kRules,
};

// The command line, as typed.
struct Arguments {
  Command command = Command::kHelp;
  std::string help;
  std::vector<std::string> paths;  // Exactly one, unless the command is `check`, `diff` or `rules`.
  std::string name;                // Of the value or rule to explain.
  std::string function;
  std::optional<std::string> output;
  bool share_weights = false;
  std::string format = "text";
  bool values = false;
  bool cost = false;
  std::optional<std::string> plot;

  std::optional<std::string> bindings;
  std::optional<std::string> target;
  std::vector<std::string> dims;
  std::vector<std::string> feeds;
  std::vector<std::string> levels;
  bool permissive = false;
  bool simplify = false;
  bool deny_warnings = false;

  std::optional<std::string> baseline;
  std::optional<std::string> write_baseline;
  bool force_exclude = false;

  std::vector<std::string> remarks;  // Filters; "all" for the bare flag.
  std::optional<std::string> remarks_file;
  bool timings = false;
};

// A command that cannot be carried out as typed. The message is not escaped yet.
class UsageError : public std::runtime_error {
 public:
  UsageError(const std::string& message, const std::string& help)
      : std::runtime_error(message + "; " + help) {}
};

// Throws UsageError.
Arguments ParseArguments(int argc, const char* const* argv);

}  // namespace bbc::cli
