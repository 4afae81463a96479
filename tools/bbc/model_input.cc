#include "model_input.h"

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <system_error>

namespace bbc::cli {
namespace {

// Stops past protobuf's limit, for which the loader has the message.
std::string ReadStandardInput() {
  std::string bytes;
  std::array<char, std::size_t{1} << 16U> block{};
  while (std::feof(stdin) == 0 && bytes.size() <= std::numeric_limits<int>::max()) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
    if (std::ferror(stdin) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot read standard input");
    }
  }
  return bytes;
}

}  // namespace

std::string ShownName(std::string_view path) {
  return std::string(path == kStandardInput ? "<stdin>" : path);
}

Compiler CompilerForNamed(std::string_view path, const Settings& settings) {
  return CompilerFor(path == kStandardInput ? "" : path, settings);
}

Result CompileNamed(std::string_view path, const Compiler& compiler, const Observers& observers) {
  return path == kStandardInput
             ? compiler.CompileBytes(ReadStandardInput(), ShownName(path), observers)
             : compiler.Compile(path, observers);
}

Result CompileNamed(std::string_view path, const Settings& settings, const Observers& observers) {
  return CompileNamed(path, CompilerForNamed(path, settings), observers);
}

}  // namespace bbc::cli
