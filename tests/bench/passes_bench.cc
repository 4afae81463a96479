// Times bbc and libonnx on each model given, in one process and from bytes to bytes. Each stage is
// a counter, in milliseconds.

#include <chrono>
#include <exception>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>

#include "bbc/bbc.h"
#include "benchmark/benchmark.h"
#include "onnx/checker.h"
#include "onnx/shape_inference/implementation.h"

namespace {

void Count(benchmark::State& state, std::string_view stage, std::chrono::nanoseconds elapsed) {
  benchmark::Counter& counter = state.counters[std::string(stage)];
  counter.flags = benchmark::Counter::kAvgIterations;
  counter.value += std::chrono::duration<double, std::milli>(elapsed).count();
}

void Timed(benchmark::State& state, std::string_view stage, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  Count(state, stage, std::chrono::steady_clock::now() - start);
}

class PassTimer final : public bbc::Observer {
 public:
  explicit PassTimer(benchmark::State& state) : state_(state) {}
  void AfterPass(std::string_view pass, std::chrono::nanoseconds elapsed) override {
    Count(state_, pass, elapsed);
  }

 private:
  benchmark::State& state_;
};

void RunBbc(benchmark::State& state, const std::string& path, const std::string& bytes,
            bool simplify) {
  const bbc::Compiler compiler = bbc::CompilerBuilder().SetSimplify(simplify).Build();
  const bbc::Observers timer = {std::make_shared<PassTimer>(state)};
  while (state.KeepRunning()) {
    if (!compiler.CompileView(bytes, path, timer).ArtifactBytes()) {
      state.SkipWithError("the model has errors");
    }
  }
}

void RunLoad(benchmark::State& state, const std::string& path, const std::string& bytes) {
  const bbc::Compiler compiler;
  const std::string artifact = compiler.CompileBytes(bytes, path).ArtifactBytes().value_or("");
  while (state.KeepRunning()) {
    Timed(state, "Compile",
          [&] { benchmark::DoNotOptimize(compiler.CompileBytes(bytes, path).ok()); });
    Timed(state, "Load", [&] {
      if (!bbc::Artifact::LoadBytes(artifact, path).ok()) state.SkipWithError("it does not load");
    });
  }
}

// The checker refuses some models that run, such as one with an output of unknown rank.
bool IsRefused(const onnx::ModelProto& model) {
  try {
    onnx::checker::check_model(model);
    return false;
  } catch (const onnx::checker::ValidationError&) {
    return true;
  }
}

void RunLibonnx(benchmark::State& state, const std::string& bytes) {
  while (state.KeepRunning()) {
    try {
      // An arena is protobuf's fastest way to parse and to free.
      google::protobuf::Arena arena;
      auto& model = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
      Timed(state, "parse", [&] { benchmark::DoNotOptimize(model.ParseFromString(bytes)); });
      Timed(state, "check_model", [&] { state.counters["refused"] = IsRefused(model); });
      Timed(state, "InferShapes", [&] { onnx::shape_inference::InferShapes(model); });
      Timed(state, "serialise", [&] { benchmark::DoNotOptimize(model.SerializeAsString()); });
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    const std::string path = argv[i];
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    benchmark::RegisterBenchmark("artifact/" + path, RunLoad, path, bytes)
        ->Unit(benchmark::kMillisecond);
    benchmark::RegisterBenchmark("bbc/" + path, RunBbc, path, bytes, false)
        ->Unit(benchmark::kMillisecond);
    benchmark::RegisterBenchmark("simplify/" + path, RunBbc, path, bytes, true)
        ->Unit(benchmark::kMillisecond);
    benchmark::RegisterBenchmark("libonnx/" + path, RunLibonnx, bytes)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
