#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "ops/release.h"
#include "ops/schema.h"

// The generated tables are sorted lines of text, so they take no time to compile or to load, and a
// new release is a small diff. A line is `key|sources|field|...`, and a field holds words.
//
//   key       `domain:name`
//   sources   `onnx`, and ranges of releases: `16-19 22-`
//   types     a mask of element codes in hex, then any forms but the plain one alone: `1c02/t/s`.
//             A form names its containers from the outside: Sequence, Optional, sParse, Map with
//             the code of its key. `t` is the plain tensor.
//
//   schemas   version | Deprecated, Any attribute, Function | least and most inputs and outputs
//             | variables `T=types` | inputs | outputs | attributes `name=kind`, `!` if required
//             A port is `name:T` or `name=types`, then `?` if optional, `*` if variadic, and `+`
//             if its values need not have one type.
//   kernels   first version | last version | `T=types`
//   functions first opset | last opset | number of inputs | `T=types`, at which a release cannot
//             load the function that it has in place of a kernel
//   bodies    version | opset of the body | the function in ONNX text
//   limits    the newest version, under the keys `domain:opset` and `:ir`
namespace bbc::core {

// ONNX itself, or a release.
using OpSource = std::optional<Release>;

class GeneratedRow {
 public:
  explicit GeneratedRow(std::string_view line);

  std::string_view key() const { return key_; }
  bool IsOf(OpSource source) const;
  // The next field.
  std::string_view Take();
  std::vector<std::string_view> TakeWords();
  int TakeNumber();

 private:
  std::string_view rest_;
  std::string_view key_;
  std::string_view sources_;
};

class GeneratedTable {
 public:
  template <std::size_t N>
  // NOLINTNEXTLINE(*-avoid-c-arrays): the literal is too long to measure at compile time.
  explicit constexpr GeneratedTable(const char (&text)[N]) : text_(text, N - 1) {}

  std::vector<GeneratedRow> AllRows() const;
  // Those with the key `domain:name`.
  std::vector<GeneratedRow> RowsOf(std::string_view domain, std::string_view name) const;

 private:
  std::string_view text_;  // Each line follows a newline and ends in one.
};

// `*` is the greatest int.
int TableNumber(std::string_view word);
AllowedTypes TableTypes(std::string_view word);

}  // namespace bbc::core
