// A runtime in a page: it plans one arena for all sizes in an artifact's ranges, and runs the model
// in it. The inputs come from standard input and the outputs go to standard output, as raw f32.
//   tiny_runtime model.typed.onnx batch=2 sequence=5 <inputs >outputs

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bbc/bbc.h"
#include "kernels.h"

namespace {

// What bbc has refused, or warned of.
struct Refusal {
  std::vector<bbc::Diagnostic> diagnostics;
};

class Runtime {
 public:
  explicit Runtime(const char* artifact) : model_(bbc::Artifact::Load(artifact)) {
    plan_ = model_.PlanArena(alignof(float));
    if (!plan_.ok() || plan_.unsized_buffers > 0) throw Refusal{plan_.diagnostics};
    arena_.resize(plan_.bytes / sizeof(float));
  }

  void Run(const std::map<std::string, std::int64_t>& sizes) {
    const bbc::SizedModel sized = model_.AtSizes(sizes);
    if (!sized.ok()) throw Refusal{sized.diagnostics()};
    const bbc::Signature signature = model_.signature();
    for (const bbc::Value& input : signature.inputs) {
      const std::span<float> data = TensorOf(sized, input.index).data;
      if (std::fread(data.data(), sizeof(float), data.size(), stdin) != data.size()) {
        throw std::runtime_error("too little data for the input " + input.name);
      }
    }
    for (const bbc::GraphNode& node : model_.nodes()) {
      if (!node.computes) continue;
      tiny::Compute(node, TensorsOf(sized, node.inputs), TensorsOf(sized, node.outputs).at(0));
    }
    for (const bbc::Value& output : signature.outputs) {
      const std::span<float> data = TensorOf(sized, output.index).data;
      std::fwrite(data.data(), sizeof(float), data.size(), stdout);
    }
  }

 private:
  std::vector<tiny::Tensor> TensorsOf(const bbc::SizedModel& sized,
                                      std::span<const std::optional<std::size_t>> values) {
    std::vector<tiny::Tensor> tensors;
    for (const std::optional<std::size_t> value : values) {
      tensors.push_back(value ? TensorOf(sized, *value) : tiny::Tensor());
    }
    return tensors;
  }

  tiny::Tensor TensorOf(const bbc::SizedModel& sized, std::size_t index) {
    const bbc::Value value = model_.value(index).value_or(bbc::Value());
    const auto [same_index, shape, bytes, contents] =
        sized.value(index).value_or(bbc::SizedValue());
    if (shape && contents) return {.shape = *shape, .data = {}, .sizes = *contents};
    if (!shape || !bytes || value.type.id != "tensor.f32") {
      throw std::runtime_error(value.name + " is " + value.text + ", and no f32 of a known shape");
    }
    const std::size_t count = *bytes / sizeof(float);
    const bbc::Placement& place = plan_.values[index];
    const std::span<float> data =
        place.home == bbc::Home::kArena
            ? std::span(arena_).subspan(place.offset / sizeof(float), count)
            : Weight(index, count);
    return {.shape = *shape, .data = data, .sizes = {}};
  }

  std::span<float> Weight(std::size_t index, std::size_t count) {
    std::vector<float>& weight = weights_[index];
    if (weight.size() == count) return weight;
    const std::optional<std::string> raw = model_.weight_data(index);
    if (!raw) throw std::runtime_error("a weight cannot be read");
    weight.resize(count);
    std::memcpy(weight.data(), raw->data(), raw->size());
    return weight;
  }

  bbc::Artifact model_;
  bbc::ArenaPlan plan_;
  std::vector<float> arena_;
  std::map<std::size_t, std::vector<float>> weights_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: tiny_runtime ARTIFACT [DIM=SIZE]...");
    std::map<std::string, std::int64_t> sizes;
    for (const std::string word : std::span(argv + 2, argv + argc)) {
      const std::size_t sign = word.find('=');
      sizes[word.substr(0, sign)] = std::stoll(word.substr(sign + 1));
    }
    Runtime(argv[1]).Run(sizes);
    return 0;
  } catch (const Refusal& refusal) {
    std::fputs(bbc::Render(refusal.diagnostics).c_str(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", bbc::Escape(error.what()).c_str());
  }
  return 1;
}
