#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "bbc/bbc.h"
#include "driver/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace bbc::test {
namespace {

using ::testing::ElementsAre;

class PassLog final : public Observer {
 public:
  void BeforePass(std::string_view pass) override { text += "<" + std::string(pass); }
  void AfterPass(std::string_view, std::chrono::nanoseconds) override { text += ">"; }
  void OnRemark(const Remark&) override { text += "unwanted"; }

  std::string text;
};

TEST(Observers, SeeEveryPassInOrder) {
  const auto log = std::make_shared<PassLog>();
  const Compiler compiler =
      CompilerBuilder()
          .AddObserver(std::make_shared<RemarkCounter>())
          .AddStage("plan", [](const Result&) { return std::vector<Diagnostic>(); })
          .Build();
  EXPECT_TRUE(CompileGraph(kPositionsGraph, compiler, {log}).ArtifactBytes());
  EXPECT_EQ(log->text, "<load><refine-slots><propagate><solve><validate><plan><emit>");
}

TEST(Observers, SeeTheEndOfAPassThatFailed) {
  const auto log = std::make_shared<PassLog>();
  const auto rule = [](NodeContext&) { throw std::runtime_error("oops"); };
  CompileGraph(kPositionsGraph, CompilerBuilder().ReplaceRule("", "Add", rule).Build(), {log});
  EXPECT_EQ(log->text, "<load><refine-slots><propagate><solve>");
}

TEST(Observers, ComposeAndNeverChangeTheArtifact) {
  const auto counter = std::make_shared<RemarkCounter>();
  const auto collector = std::make_shared<RemarkCollector>();
  EXPECT_EQ(BytesOf(CompileGraph(kPositionsGraph, Compiler(), {counter, nullptr, collector})),
            BytesOf(CompileGraph(kPositionsGraph)));

  std::vector<Remark> remarks = collector->Take();
  std::erase_if(remarks, [](const Remark& remark) { return remark.name != "requirement"; });
  ASSERT_EQ(remarks.size(), 1U);
  EXPECT_EQ(counter->Take()["solve/requirement"], 1U);
  EXPECT_EQ(remarks[0].pass, "solve");
  EXPECT_EQ(remarks[0].kind, RemarkKind::kAnalysis);
  EXPECT_EQ(remarks[0].place.node, "add");
  EXPECT_EQ(remarks[0].args, (RemarkArgs{{"condition", std::string("S <= 8")}}));
}

TEST(Observers, ThatThrowAreReported) {
  class Thrower final : public Observer {
    bool WantsRemarks() const override { return true; }
    void OnRemark(const Remark&) override { throw 1; }
  };
  EXPECT_THAT(Findings(CompileGraph(kPositionsGraph, Compiler(), {std::make_shared<Thrower>()})),
              ElementsAre("callback-failed"));
}

}  // namespace
}  // namespace bbc::test
