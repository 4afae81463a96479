#include "onnx/loader/tensor_reader.h"

#include <algorithm>
#include <system_error>

#include "absl/container/inlined_vector.h"
#include "base/checked.h"
#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "onnx/format/tags.h"
#include "onnx/loader/file_kind.h"
#include "onnx/loader/sparse_indices.h"
#include "ops/catalogue.h"

namespace bbc::core {
namespace {

constexpr std::string_view kRebuildTensor =
    "export the model again, or rebuild the tensor with onnx.numpy_helper.from_array";
constexpr std::string_view kSaveAgain =
    "save the model again with its external data, or fetch both from the same revision";

}  // namespace

CheckedTensor TensorReader::ReadDense(std::string_view encoded, const TensorUse& use) {
  const TensorFields fields = DecodeTensor(encoded);
  const bool valid = CheckTensor({fields, use}, encoded);
  return {.id = Add(fields, encoded, false), .valid = valid};
}

CheckedTensor TensorReader::ReadSparse(std::string_view encoded, const TensorUse& use) {
  TensorFields whole = DecodeTensor(FindField(encoded, tags::kSparseValues));
  whole.dims.clear();
  bool valid = true;
  for (FieldReader field(encoded); field.Next();) {
    if (IsEntryOf(tags::kSparseDims, field.tag())) AppendVarints(field.bytes(), whole.dims);
    if (field.tag() != tags::kSparseValues && field.tag() != tags::kSparseIndices) continue;
    TensorFields part = DecodeTensor(field.bytes());
    part.name = whole.name;
    valid &= CheckTensor({part, use}, field.bytes());
  }
  valid = valid && CheckDims({whole, use});
  if (valid && !use.may_lack_data) {
    if (const auto fault = FindSparseFault(encoded, whole.dims, loading_.source.weight_files)) {
      valid = Refuse(checks::kInvalidTensor, {whole, use}, *fault,
                     "give each value one index inside the dims, as onnx.helper.make_sparse_tensor "
                     "takes them");
    }
  }
  return {.id = Add(whole, encoded, true), .valid = valid};
}

void TensorReader::CheckUnread(std::span<const std::string_view> external_tensors) {
  for (const std::string_view encoded : external_tensors) {
    if (!read_external_.contains(encoded.data())) CheckTensor({DecodeTensor(encoded), {}}, encoded);
  }
}

bool TensorReader::CheckTensor(const Subject& tensor, std::string_view encoded) {
  if (tensor.fields.external) read_external_.insert(encoded.data());
  return CheckDims(tensor) && CheckData(tensor, encoded);
}

TensorId TensorReader::Add(const TensorFields& fields, std::string_view encoded, bool sparse) {
  absl::InlinedVector<MetadataEntry, 4> entries;
  for (FieldReader field(encoded); fields.external && !sparse && field.Next();) {
    if (field.tag() != tags::kTensorExternalData) continue;
    entries.push_back(
        {FindField(field.bytes(), tags::kEntryKey), FindField(field.bytes(), tags::kEntryValue)});
  }
  return loading_.model.tensors.Add(
      {.name = fields.name,
       .element = ElementTypeFromCode(fields.element_code).value_or(ElementType::kUndefined),
       .dims = loading_.source.Keep(fields.dims),
       .external = fields.external,
       .encoded = encoded,
       .sparse = sparse,
       .external_entries = loading_.source.Keep(entries),
       .empty_raw_data = fields.has_raw && fields.raw.empty() && fields.has_typed_data});
}

bool TensorReader::CheckDims(const Subject& tensor) {
  const Ints& dims = tensor.fields.dims;
  if (dims.size() > kMaxRank) {
    return Refuse(checks::kLimitExceeded, tensor,
                  fmt::format("has {} dims, and the limit is {}", dims.size(), kMaxRank),
                  "merge or drop some of its dims");
  }
  if (std::ranges::any_of(dims, [](std::int64_t size) { return size < 0; })) {
    return Refuse(checks::kInvalidTensor, tensor, fmt::format("has a negative dim: {}", dims),
                  kRebuildTensor);
  }
  return CheckedProduct(dims) ||
         Refuse(checks::kInvalidTensor, tensor,
                fmt::format("has the dims {}, whose element count overflows 64 bits", dims),
                kRebuildTensor);
}

bool TensorReader::CheckData(const Subject& tensor, std::string_view encoded) {
  const TensorFields& fields = tensor.fields;
  const bool has_data = fields.external || fields.has_typed_data || !fields.raw.empty();
  if (!has_data && tensor.use.may_lack_data) return true;
  const auto element = ElementTypeFromCode(fields.element_code);
  const auto refuse = [&](std::string_view problem) {
    return Refuse(checks::kInvalidTensor, tensor, problem, kRebuildTensor);
  };
  if (!element) {
    if (fields.element_code > 0 && loading_.model.ir_version > NewestIrVersion()) {
      return !fields.external || CheckExternal(tensor, ParseByteCount(fields.length).value_or(0));
    }
    return refuse(
        fmt::format("has the element type {}, which ONNX does not define", fields.element_code));
  }
  const auto refuse_type = [&](std::string_view problem) {
    return refuse(fmt::format("is {}{}, which {}", NameOf(*element), fields.dims, problem));
  };
  const std::int64_t count = CheckedProduct(fields.dims).value_or(0);
  const auto size = RawSize(*element, count);
  if (!size) return refuse_type("takes more than 2^63 bytes");
  if (*element == ElementType::kString && (fields.external || !fields.raw.empty())) {
    return refuse_type("cannot be stored as raw or external data");
  }
  if (fields.external) return CheckExternal(tensor, *size);
  if (!fields.raw.empty()) {
    return std::ssize(fields.raw) == *size || fields.segmented ||
           refuse_type(fmt::format("takes {}, but its data has {}", Counted(*size, "byte"),
                                   fields.raw.size()));
  }
  const std::int64_t needed = TypedEntriesNeeded(*element, count);
  const std::int64_t held = CountTypedEntries(encoded, *element);
  return held == needed || fields.segmented ||
         refuse_type(fmt::format("takes {}, but its data has {}", Counted(needed, "value"), held));
}

bool TensorReader::CheckExternal(const Subject& tensor, std::int64_t size) {
  const TensorFields& fields = tensor.fields;
  const auto refuse = [&](std::string_view problem, std::string_view help) {
    return Refuse(checks::kExternalData, tensor, problem, help, fields.location);
  };
  const auto [entry, is_new] = files_.try_emplace(fields.location);
  if (is_new) entry->second = OpenWeightFile(fields.location);
  const OpenedFile& file = entry->second;
  if (file.fault) return refuse(file.fault->message, file.fault->help);

  const auto offset = ParseByteCount(fields.offset);
  const auto length = ParseByteCount(fields.length);
  if (!offset || !length) {
    return refuse(fmt::format("has the {} `{}` in `{}`, which is no number of bytes",
                              offset ? "length" : "offset", offset ? fields.length : fields.offset,
                              fields.location),
                  kSaveAgain);
  }
  if (*length != 0 && size != 0 && *length != size) {
    return refuse(fmt::format("takes {}, but its range in `{}` has {}", Counted(size, "byte"),
                              fields.location, *length),
                  kSaveAgain);
  }
  const auto start = static_cast<std::uint64_t>(*offset);
  return start + size <= file.size ||
         refuse(fmt::format("takes {} from offset {} of `{}`, but that file has only {}",
                            Counted(size, "byte"), start, fields.location, file.size),
                "the file is truncated or belongs to another model: fetch it again");
}

TensorReader::OpenedFile TensorReader::OpenWeightFile(std::string_view location) {
  const auto fault = [&](std::string_view problem, std::string_view help) {
    return OpenedFile{.fault = FaultText{fmt::format("is stored in `{}`, {}", location, problem),
                                         std::string(help)}};
  };
  if (location.empty()) {
    return {.fault = FaultText{"is external but names no file", std::string(kSaveAgain)}};
  }
  try {
    const auto path = ResolveLocation(loading_.source.path, location);
    if (!path) {
      return fault("which leads outside the model's folder",
                   "put the file itself, not a link to it, into the model's folder, and record a "
                   "relative location");
    }
    const InputFile file(*path);
    if (file.size() <= kLongestLfsPointer && IsLfsPointer(file.Read(0, file.size()))) {
      return fault("which is a Git LFS pointer, not the data", kFetchFromLfs);
    }
    loading_.source.weight_files.emplace(location, WeightFile{*path, file.status()});
    return {.size = file.size()};
  } catch (const std::system_error& error) {
    return fault(fmt::format("which cannot be opened: {}", ReasonOf(error.code())),
                 "put the file beside the model, under exactly that name");
  }
}

bool TensorReader::Refuse(const Check& check, const Subject& tensor, std::string_view problem,
                          std::string_view help, std::string_view cause) {
  loading_.faults.Add(check, tensor.use.site, cause.empty() ? problem : cause, [&] {
    const std::string name =
        tensor.use.attribute.empty()
            ? fmt::format("the weight `{}`", tensor.fields.name)
            : fmt::format("the tensor in attribute `{}`", tensor.use.attribute);
    return FaultText{fmt::format("{} {}", name, problem), std::string(help)};
  });
  return false;
}

}  // namespace bbc::core
