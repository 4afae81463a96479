#include <cstddef>
#include <cstdlib>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "bbc/bbc.h"
#include "diag/remark_names.h"
#include "driver/pass_manager.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {

constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();
thread_local std::size_t allocations = 0;
thread_local std::size_t failing_allocation = kNever;

}  // namespace

// Not inlined, or GCC sees malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocations++ == failing_allocation ? nullptr : std::malloc(size == 0 ? 1 : size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace bbc::test {
namespace {

template <typename Work>
std::size_t AllocationsOf(const Work& work) {
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

TEST(Allocation, RemarksCostNoneWhenNobodyListens) {
  const auto emit_with = [](const Observers& observers) {
    return AllocationsOf([&] {
      core::RunPass("solve", observers, [](const core::Remarks& remarks) {
        remarks.Emit(core::remarks::kRequirement, [] {
          return core::RemarkBody{.args = {{"condition", std::string(100, 'x')}}};
        });
      });
    });
  };
  EXPECT_EQ(emit_with({}), 0U);
  EXPECT_EQ(emit_with({std::make_shared<Observer>()}), 0U);
  EXPECT_GT(emit_with({std::make_shared<RemarkCounter>()}), 0U);
}

TEST(Allocation, OfAChainOfRemarkedNodesDoesNotGrowWhenNobodyListens) {
  const auto propagate_chain = [](int length, bool listening) {
    struct Meter final : Observer {
      void BeforePass(std::string_view /*pass*/) override { before = allocations; }
      void AfterPass(std::string_view pass, std::chrono::nanoseconds /*elapsed*/) override {
        if (pass == "propagate") count = allocations - before;
      }
      bool WantsRemarks() const override { return wants; }
      bool wants = false;
      std::size_t before = 0;
      std::size_t count = 0;
    };
    std::string graph = "g (float[2] v0) => (v" + std::to_string(length) + ") {";
    for (int i = 0; i < length; ++i) {
      graph += " v" + std::to_string(i + 1) + " = Identity(v" + std::to_string(i) + ")";
    }
    const auto meter = std::make_shared<Meter>();
    meter->wants = listening;
    CompileGraph(graph + "}", Compiler(), {meter});
    return meter->count;
  };
  EXPECT_EQ(propagate_chain(500, false), propagate_chain(5, false));
  EXPECT_GE(propagate_chain(500, true), 500U);
}

TEST(Allocation, ThatFailsBecomesADiagnostic) {
  const std::string model = BytesOf(CompileGraph(kPositionsGraph));
  const std::filesystem::path name = "model.onnx";
  const Compiler compiler;
  const auto compile_failing_at = [&](std::size_t step) {
    std::string bytes = model;
    failing_allocation = step == kNever ? kNever : allocations + step;
    Result result = compiler.CompileBytes(std::move(bytes), name);
    const std::optional<std::string> artifact = result.ArtifactBytes();
    failing_allocation = kNever;
    if (artifact) {
      EXPECT_EQ(*artifact, model) << step;
    } else {
      EXPECT_THAT(Findings(result), testing::ElementsAre("out-of-memory")) << step;
    }
  };
  const std::size_t total = AllocationsOf([&] { compile_failing_at(kNever); });
  for (std::size_t step = 0; step < total; step += 1 + (step / 16)) compile_failing_at(step);
}

}  // namespace
}  // namespace bbc::test
