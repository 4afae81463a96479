#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "onnx/format/tensor_data.h"
#include "onnx/loader/loading.h"

namespace bbc::core {

// Where a tensor stands in the model.
struct TensorUse {
  FaultSite site;
  std::string_view attribute;  // Empty for a weight.
  bool may_lack_data = false;  // The dialect writes tensors that have only dims.
};

struct CheckedTensor {
  TensorId id;
  bool valid = false;
};

// Adds tensors to the model, and checks the size of their data without reading it.
class TensorReader {
 public:
  explicit TensorReader(Loading& loading) : loading_(loading) {}

  CheckedTensor ReadDense(std::string_view encoded, const TensorUse& use);
  CheckedTensor ReadSparse(std::string_view encoded, const TensorUse& use);
  // Checks those that were not read, such as the weights of training. An artifact needs them too.
  void CheckUnread(std::span<const std::string_view> external_tensors);

 private:
  struct Subject {
    const TensorFields& fields;
    const TensorUse& use;
  };
  struct OpenedFile {
    std::uint64_t size = 0;
    std::optional<FaultText> fault;
  };

  TensorId Add(const TensorFields& fields, std::string_view encoded, bool sparse);
  bool CheckTensor(const Subject& tensor, std::string_view encoded);
  bool CheckDims(const Subject& tensor);
  bool CheckData(const Subject& tensor, std::string_view encoded);
  bool CheckExternal(const Subject& tensor, std::int64_t size);
  OpenedFile OpenWeightFile(std::string_view location);
  // Always false. `problem` follows the tensor's name; faults of one `cause` collapse.
  bool Refuse(const Check& check, const Subject& tensor, std::string_view problem,
              std::string_view help, std::string_view cause = {});

  Loading& loading_;
  absl::flat_hash_map<std::string_view, OpenedFile> files_;
  absl::flat_hash_set<const char*> read_external_;  // Where their TensorProtos start.
};

}  // namespace bbc::core
