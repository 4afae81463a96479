#include "rewrite/patterns.h"

#include <array>

namespace bbc::core::rewrite {

std::span<const Pattern> AllPatterns() {
  static constexpr auto kPatterns = std::to_array<Pattern>({
      {"constant-as-weight", " Constant ", ConstantAsWeight},
      {"no-op", " Expand Flatten Identity Reshape Squeeze Tile Unsqueeze ", SameShapeNoOp},
      {"no-op", " Cast CastLike ", CastNoOp},
      {"no-op", " Dropout ", DropoutNoOp},
      {"known-value", "", KnownValue},
      {"repeated-size", "", RepeatedSize},
      {"repeated-node", "", RepeatedNode},
      {"no-op", " Slice ", SliceNoOp},
      {"no-op", " Pad ", PadNoOp},
      {"no-op", " Gather ", GatherNoOp},
      {"no-op", " Concat Max Mean Min Split Sum ", SingleOperandNoOp},
      {"neutral-operand", " Add And Div Mul Or Pow Sub Xor ", NeutralOperand},
      {"known-choice", " Where ", KnownChoice},
      {"fold-constants", "", FoldConstants},
      {"known-branch", " If ", KnownBranch},
      {"cheaper-size", "", CheaperSize},
      {"transpose-chain", " Transpose ", TransposeChain},
      {"view-chain", " Expand Flatten Reshape Squeeze Transpose Unsqueeze ", ViewChain},
      {"transpose-between-views", " Reshape ", TransposeBetweenViews},
      {"cast-chain", " Cast CastLike ", CastChain},
      {"slice-chain", " Slice ", SliceChain},
      {"concat-chain", " Concat ", ConcatChain},
      {"negations", " Neg Not Where ", Negations},
      {"implicit-broadcast",
       " Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Mul Or Sub Where Xor ",
       ImplicitBroadcast},
      {"reshape-target", " Reshape ", ReshapeTarget},
      {"expand-target", " Expand ", ExpandTarget},
      {"slice-to-end", " Slice ", SliceToEnd},
      {"scale-into-weights", " Add BatchNormalization Div Mul Sub ", ScaleIntoWeights},
      {"matmul-add-into-gemm", " Add ", MatMulAddIntoGemm},
      {"transpose-into-gemm", " Gemm ", TransposeIntoGemm},
      {"pad-into-conv", " Conv ", PadIntoConv},
  });
  return kPatterns;
}

}  // namespace bbc::core::rewrite
