// libFuzzer's entry points. `--target=NAME` picks the target; run.sh gives the rest.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "fuzz/mutate_model.h"
#include "fuzz/targets.h"
#include "onnx/onnx_pb.h"

namespace {

bbc::fuzz::Target& ChosenTarget() {
  static bbc::fuzz::Target target;
  return target;
}

}  // namespace

// libFuzzer finds the optional ones only if they are visible.
#pragma GCC visibility push(default)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature.
int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const std::string_view argument : std::span(*argv, *argc)) {
    for (const bbc::fuzz::Target& target : bbc::fuzz::kTargets) {
      if (argument == "--target=" + std::string(target.name)) ChosenTarget() = target;
    }
  }
  if (ChosenTarget().run == nullptr) throw std::invalid_argument("no such target");
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ChosenTarget().run({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  std::mt19937 random(seed);
  onnx::ModelProto model;
  if (ChosenTarget().takes_model && random() % 4 != 0 &&
      model.ParseFromArray(data, static_cast<int>(size))) {
    bbc::fuzz::MutateField(model, random);
    const std::string mutated = model.SerializeAsString();
    if (mutated.size() <= max_size) return std::ranges::copy(mutated, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

}  // extern "C"
#pragma GCC visibility pop
