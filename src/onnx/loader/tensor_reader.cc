#include "onnx/loader/tensor_reader.h"

#include <algorithm>
#include <system_error>

#include "base/checked.h"
#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "onnx/format/tags.h"
#include "onnx/loader/file_kind.h"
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
  const Subject tensor{fields, use};
  const bool valid = CheckDims(tensor) && CheckData(tensor, encoded);
  return {.id = Add(fields, encoded, false), .valid = valid};
}

CheckedTensor TensorReader::ReadSparse(std::string_view encoded, const TensorUse& use) {
  TensorFields whole = DecodeTensor(FindField(encoded, tags::kSparseValues));
  whole.dims.clear();
  bool valid = true;
  for (FieldReader field(encoded); field.Next();) {
    if (Packed(field.tag()) == Packed(tags::kSparseDims)) AppendVarints(field.bytes(), whole.dims);
    if (field.tag() != tags::kSparseValues && field.tag() != tags::kSparseIndices) continue;
    TensorFields part = DecodeTensor(field.bytes());
    part.name = whole.name;
    valid = valid && CheckDims({part, use}) && CheckData({part, use}, field.bytes());
  }
  valid = valid && CheckDims({whole, use});
  return {.id = Add(whole, encoded, true), .valid = valid};
}

TensorId TensorReader::Add(const TensorFields& fields, std::string_view encoded, bool sparse) {
  return loading_.model.tensors.Add(
      {.name = fields.name,
       .element = ElementTypeFromCode(fields.element_code).value_or(ElementType::kUndefined),
       .dims = loading_.source.Keep(fields.dims),
       .external = fields.external,
       .encoded = encoded,
       .sparse = sparse});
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
      return !fields.external || CheckExternal(tensor, 0);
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
  const EntryCount held = CountTypedEntries(encoded, *element);
  return (held.least <= needed && needed <= held.most) || fields.segmented ||
         refuse_type(fmt::format("takes {}, but its data has {}", Counted(needed, "value"),
                                 held.most < needed ? held.most : held.least));
}

bool TensorReader::CheckExternal(const Subject& tensor, std::int64_t size) {
  const TensorFields& fields = tensor.fields;
  const auto refuse = [&](std::string_view problem, std::string_view help) {
    return Refuse(checks::kExternalData, tensor, problem, help, fields.location);
  };
  const auto [entry, is_new] = files_.try_emplace(fields.location);
  if (is_new) entry->second = OpenWeightFile(fields.location);
  const WeightFile& file = entry->second;
  if (file.fault) return refuse(file.fault->message, file.fault->help);
  loading_.source.weight_locations.push_back(fields.location);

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

TensorReader::WeightFile TensorReader::OpenWeightFile(std::string_view location) {
  const auto fault = [&](std::string_view problem, std::string_view help) {
    return WeightFile{.fault = FaultText{fmt::format("is stored in `{}`, {}", location, problem),
                                         std::string(help)}};
  };
  if (location.empty()) {
    return {.fault = FaultText{"is external but names no file", std::string(kSaveAgain)}};
  }
  const auto relative = InsideFolder(location);
  if (!relative) {
    return fault("which is outside the model's folder",
                 "move or link the file into the model's folder, and record a relative location");
  }
  try {
    const InputFile file(loading_.source.path.parent_path() / *relative);
    if (file.size() <= kLongestLfsPointer && IsLfsPointer(file.Read(0, file.size()))) {
      return fault("which is a Git LFS pointer, not the data", kFetchFromLfs);
    }
    loading_.source.weight_files.insert(*relative);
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
