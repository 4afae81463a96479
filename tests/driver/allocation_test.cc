#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <new>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "bbc/bbc.h"
#include "diag/remark_names.h"
#include "driver/pipeline/pass_manager.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {

thread_local std::size_t allocations = 0;
thread_local bool exhausted = false;

}  // namespace

// Not inlined, or GCC sees malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return exhausted ? nullptr : std::malloc(size == 0 ? 1 : size);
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

// Runs `call` with no memory to allocate.
template <typename Call>
auto WithoutMemory(const Call& call) {
  const absl::Cleanup restore = [] { exhausted = false; };
  exhausted = true;
  return call();
}

TEST(Allocation, ThatFailsBecomesADiagnostic) {
  const std::filesystem::path path = "model.onnx";
  const std::map<std::string, std::int64_t> sizes = {{"B", 1}, {"S", 2}};
  const Compiler compiler;
  Result result = CompileGraph(kPositionsGraph);
  const auto out_of_memory = testing::ElementsAre("out-of-memory");

  EXPECT_THAT(Findings(WithoutMemory([] { return Compiler(); })), out_of_memory);
  EXPECT_THAT(Findings(Compiler(WithoutMemory([] { return Bindings::FromJson("{}"); }))),
              out_of_memory);
  EXPECT_THAT(Findings(WithoutMemory([] { return CompilerBuilder().SetPermissive(true); }).Build()),
              out_of_memory);
  EXPECT_THAT(Findings(WithoutMemory([&] { return compiler.Compile(path); })), out_of_memory);
  EXPECT_THAT(Findings(WithoutMemory([&] { return Artifact::Load(path); })), out_of_memory);
  EXPECT_THAT(Findings(WithoutMemory([&] { return result.AtSizes(sizes); })), out_of_memory);
  EXPECT_THAT(WithoutMemory([&] { return result.requirements(); }), testing::IsEmpty());
  EXPECT_THAT(Findings(result), out_of_memory);
  EXPECT_FALSE(result.ArtifactBytes());
  EXPECT_EQ(WithoutMemory([&] { return Render(result.diagnostics()); }), "");
  EXPECT_THAT(WithoutMemory(Catalogue), testing::IsEmpty());
}

TEST(Allocation, ThatFailsInTheMiddleOfSolvingBecomesADiagnostic) {
  const auto exhaust = [](NodeContext& node) {
    exhausted = true;
    node.InputShape(0);
  };
  const Compiler compiler = CompilerBuilder().ReplaceRule("", "Add", exhaust).Build();
  const Result result = CompileGraph(kPositionsGraph, compiler);
  exhausted = false;
  EXPECT_THAT(Findings(result), testing::ElementsAre("out-of-memory"));
}

}  // namespace
}  // namespace bbc::test
