// Replays every input on which a fuzz target once failed.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "fuzz/targets.h"
#include "gtest/gtest.h"

namespace bbc::fuzz {
namespace {

TEST(FuzzFindings, StayFixed) {
  const std::filesystem::path findings = BBC_SOURCE_DIR "/tests/fuzz/findings";
  int replayed = 0;
  for (const Target& target : kTargets) {
    if (!std::filesystem::exists(findings / target.name)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(findings / target.name)) {
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string input(std::istreambuf_iterator<char>(file), {});
      EXPECT_NO_THROW(target.run(input)) << entry.path();
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace bbc::fuzz
