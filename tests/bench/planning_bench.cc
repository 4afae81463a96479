// Times what a runtime asks of each model given, from a loaded artifact.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "bbc/bbc.h"
#include "benchmark/benchmark.h"

namespace {

using Sizes = std::map<std::string, std::int64_t>;

// 64 times the smallest sizes, if the model takes those.
Sizes EverydaySizes(const bbc::Result& result) {
  const Sizes smallest = result.Inspect().sample_sizes;
  Sizes sizes = smallest;
  for (auto& entry : sizes) entry.second *= 64;
  return result.AtSizes(sizes).ok() ? sizes : smallest;
}

// Each round has a fresh artifact, so it pays for what the first question prepares.
template <typename Work>
void TimeAfterLoading(benchmark::State& state, const std::string& artifact, const Work& work) {
  auto model = bbc::Artifact::LoadBytes(artifact);
  while (state.KeepRunning()) {
    work(model);
    state.PauseTiming();
    model = bbc::Artifact::LoadBytes(artifact);
    state.ResumeTiming();
  }
}

void TimePlan(benchmark::State& state, const std::string& artifact, const Sizes& sizes) {
  bbc::ArenaPlan plan;
  TimeAfterLoading(state, artifact,
                   [&](const bbc::Artifact& model) { plan = model.AtSizes(sizes).PlanArena(); });
  if (!plan.ok()) return state.SkipWithError("the model cannot be planned");
  double buffers = 0;
  for (const bbc::Buffer& buffer : bbc::Artifact::LoadBytes(artifact).buffers()) {
    if (plan.values[buffer.root].home == bbc::Home::kArena) ++buffers;
  }
  state.counters["count"] = buffers;
  state.counters["over_peak"] =
      static_cast<double>(plan.bytes) / static_cast<double>(plan.live_bytes);
}

void TimeValues(benchmark::State& state, const std::string& artifact) {
  TimeAfterLoading(state, artifact, [&](const bbc::Artifact& model) {
    for (std::size_t i = 0; i < model.value_count(); ++i) benchmark::DoNotOptimize(model.value(i));
    state.counters["count"] = static_cast<double>(model.value_count());
  });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    bbc::Result result = bbc::Compiler().Compile(argv[i]);
    const std::string artifact = result.ArtifactBytes().value_or("");
    benchmark::RegisterBenchmark("plan", TimePlan, artifact, EverydaySizes(result))
        ->Unit(benchmark::kMillisecond)
        ->Iterations(1);
    benchmark::RegisterBenchmark("values", TimeValues, artifact)
        ->Unit(benchmark::kMillisecond)
        ->Iterations(1);
  }
  benchmark::RunSpecifiedBenchmarks();
}
