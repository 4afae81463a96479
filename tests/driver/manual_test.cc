#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

std::string SourceWithoutSpaces(const std::filesystem::path& path) {
  std::ostringstream file;
  file << std::ifstream(BBC_SOURCE_DIR / path).rdbuf();
  std::string text = file.str();
  std::erase_if(text, absl::ascii_isspace);
  return text;
}

TEST(LibraryManual, ShowsOnlyCodeThatIsCompiled) {
  std::string compiled = SourceWithoutSpaces("examples/runtime/main.cc");
  for (const char* file : {"bindings_test.cc", "rule_test.cc"}) {
    compiled += SourceWithoutSpaces(std::filesystem::path("tests/driver") / file);
  }
  const std::vector<std::string> parts =
      absl::StrSplit(SourceWithoutSpaces("docs/library.md"), "```cpp");
  ASSERT_GT(parts.size(), 1U);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string code = parts[i].substr(0, parts[i].find("```"));
    EXPECT_NE(compiled.find(code), std::string::npos) << code;
  }
}

}  // namespace
}  // namespace bbc::test
