#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "dims/dim.h"
#include "dims/env.h"

namespace bbc::core {

// Lets examples be written as text, over sizes named by single capitals.
class SizesFixture : public testing::Test {
 protected:
  SizesFixture() {
    for (const char* name : {"B", "S", "T", "P", "H", "W"}) env_.NewSymbol({.name = name});
  }

  Dim D(std::string_view text) {
    const std::optional<Dim> dim = env_.ParseDim(text);
    EXPECT_TRUE(dim) << text;
    return dim.value_or(Dim());
  }

  Cond C(std::string_view text) {
    const std::optional<Cond> condition = env_.ParseCond(text);
    EXPECT_TRUE(condition) << text;
    return condition.value_or(Cond());
  }

  std::string Spelled(std::string_view text) { return ToString(D(text)); }
  void Learn(std::string_view text) { env_.Learn(C(text)); }

  // The parts of the plainest form, separated by semicolons.
  static std::string Plainest(Cond condition) {
    std::vector<std::string> parts;
    for (const Cond part : PlainestForm(condition)) parts.push_back(ToString(part));
    return absl::StrJoin(parts, "; ");
  }
  std::string Plainest(std::string_view text) { return Plainest(C(text)); }

  // As the solver does.
  void Require(Cond condition) {
    for (const Cond part : PlainestForm(condition)) env_.Learn(part);
  }

  DimEnv env_;
};

}  // namespace bbc::core
