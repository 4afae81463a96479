#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "gtest/gtest.h"

namespace bbc::test {

// Compares `text` with tests/report/snapshots/NAME. With BBC_UPDATE set, it rewrites that
// file first: read the diff before you commit it.
inline void ExpectSnapshot(const std::string& name, const std::string& text) {
  const std::string path = BBC_SOURCE_DIR "/tests/report/snapshots/" + name;
  if (std::getenv("BBC_UPDATE") != nullptr) std::ofstream(path) << text;
  std::ostringstream stored;
  stored << std::ifstream(path).rdbuf();
  EXPECT_EQ(text, stored.str()) << path;
}

}  // namespace bbc::test
