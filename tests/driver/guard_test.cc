#include <new>
#include <stdexcept>

#include "bbc/bbc.h"
#include "driver/pipeline/guard.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

TEST(DiagnosticLog, TurnsAFaultIntoADiagnostic) {
  core::DiagnosticLog log;
  EXPECT_FALSE(log.Run([](core::Findings&) { throw std::logic_error("a bug"); }));
  ASSERT_EQ(log.all().size(), 1U);
  EXPECT_EQ(log.all()[0].name, "internal-error");
  EXPECT_EQ(log.all()[0].message, "bbc failed: a bug");
  EXPECT_EQ(StatusOf(log.all()), Status::kCouldNotRun);
}

TEST(DiagnosticLog, BlamesMemoryAndNotTheProgram) {
  core::DiagnosticLog log;
  log.Run([](core::Findings&) { core::CallProgram("a", "b", [] { throw std::bad_alloc(); }); });
  ASSERT_EQ(log.all().size(), 1U);
  EXPECT_EQ(log.all()[0].name, "out-of-memory");
  EXPECT_FALSE(log.ok());
}

}  // namespace
}  // namespace bbc::test
