#pragma once

#include "dims/env.h"

namespace bbc::core {

// What the environment learns while this lives is forgotten afterwards.
class LearningScope {
 public:
  explicit LearningScope(DimEnv& env) : env_(env) { env_.Push(); }
  ~LearningScope() { env_.Pop(); }
  LearningScope(const LearningScope&) = delete;
  LearningScope& operator=(const LearningScope&) = delete;

 private:
  DimEnv& env_;
};

}  // namespace bbc::core
