#include <array>

#include "gtest/gtest.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

TEST(ExportedFrom, TakesTheInnermostFrameOutsidePyTorch) {
  const std::array<MetadataEntry, 2> metadata = {{
      {"namespace", ": Net/encoder.proj: torch.nn.Linear/linear: aten.linear"},
      {"pkg.torch.onnx.stack_trace",
       "File \"net.py\", line 5, in forward\n    return self.encoder(x)\n"
       "  File \"encoder.py\", line 12, in forward\n    y = self.proj(x)\n"
       "  File \"lib/torch/nn/linear.py\", line 125, in forward\n    return F.linear(x)"},
  }};
  const ExportedFrom from = ExportedFromOf({.metadata = metadata}).value_or(ExportedFrom());
  EXPECT_EQ(from.file, "encoder.py");
  EXPECT_EQ(from.line, 12);
  EXPECT_EQ(from.code, "y = self.proj(x)");
  EXPECT_EQ(from.module, "encoder.proj");
}

TEST(ExportedFrom, ReadsTheTracersDocString) {
  const Node node{.doc = "lib/torch/nn/conv.py(458): forward\nnet.py(31): forward\n"};
  const ExportedFrom from = ExportedFromOf(node).value_or(ExportedFrom());
  EXPECT_EQ(from.file, "net.py");
  EXPECT_EQ(from.line, 31);
  EXPECT_FALSE(ExportedFromOf({.doc = "an ordinary remark"}).has_value());
}

TEST(ExportedFrom, NamesNoModuleForANodeThatPyTorchAdded) {
  const std::array<MetadataEntry, 2> metadata = {{
      {"pkg.torch.onnx.stack_trace", R"(File "a.py", line 3, in f)"},
      {"namespace", "_empty_nn_module_stack_from_metadata_hook: hook/size: aten.sym_size"},
  }};
  const ExportedFrom from = ExportedFromOf({.metadata = metadata}).value_or(ExportedFrom());
  EXPECT_EQ(from.line, 3);
  EXPECT_EQ(from.module, "");
}

}  // namespace
}  // namespace bbc::core
