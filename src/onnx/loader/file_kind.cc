#include "onnx/loader/file_kind.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"

namespace bbc::core {
namespace {

constexpr std::size_t kSniffedBytes = 4096;
constexpr std::string_view kUnpack = "unpack it, and give bbc the .onnx file";
constexpr std::string_view kExportWeights =
    "it holds weights but no graph: export the model to ONNX, for example with `optimum-cli export "
    "onnx`";
constexpr std::string_view kExportFromTorch = "load it in PyTorch and call torch.onnx.export";
constexpr std::string_view kPickle = "a Python pickle, such as PyTorch and scikit-learn save";
constexpr std::string_view kExportFromPython = "load it in Python, and export the model to ONNX";
constexpr std::string_view kSaveAsUtf8 =
    "save ONNX text as UTF-8; never pass a binary model through PowerShell's `>`";
constexpr std::string_view kConvertFromTensorFlow = "convert it with tf2onnx";
constexpr std::string_view kGiveTheModel = "give bbc the .onnx file that an exporter wrote";

struct FileMagic {
  std::size_t offset;
  std::string_view bytes;
  std::string_view kind;
  std::string_view help;
};

constexpr auto kFileMagics = std::to_array<FileMagic>({
    {0, "\x1f\x8b", "a gzip archive", kUnpack},
    {0, "PK\x03\x04", "a zip archive", kUnpack},
    {0, "BZh", "a bzip2 archive", kUnpack},
    {0, "\xfd\x37zXZ", "an xz archive", kUnpack},
    {0, "\x28\xb5\x2f\xfd", "a zstd archive", kUnpack},
    {0, "7z\xbc\xaf", "a 7z archive", kUnpack},
    {0, "Rar!", "a RAR archive", kUnpack},
    {257, "ustar", "a tar archive", kUnpack},
    {0, "GGUF", "a GGUF model", "GGUF is llama.cpp's format: export the original model to ONNX"},
    {8, "{\"", "a safetensors file", kExportWeights},
    {0, "\x80\x02\x8a\x0a", "a pickled PyTorch checkpoint", kExportFromTorch},
    {0, "\x80\x02", kPickle, kExportFromPython},
    {0, "\x80\x03", kPickle, kExportFromPython},
    {0, "\x80\x04", kPickle, kExportFromPython},
    {0, "\x80\x05", kPickle, kExportFromPython},
    {0, "\x89HDF", "an HDF5 file, such as Keras saves", kConvertFromTensorFlow},
    {4, "TFL3", "a TensorFlow Lite model", kConvertFromTensorFlow},
    {4, "ORTM", "a model in ONNX Runtime's own .ort format", "give bbc the .onnx it was made from"},
    {0, "\x93NUMPY", "a NumPy array", kGiveTheModel},
    {0, "\xff\xfe", "UTF-16 text", kSaveAsUtf8},
    {0, "\xfe\xff", "UTF-16 text", kSaveAsUtf8},
});

FaultText FileIs(std::string_view kind, std::string_view help) {
  return {fmt::format("this file is {}, not an ONNX model", kind), std::string(help)};
}

std::string_view TextAtStart(std::string_view bytes) {
  return absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(bytes.substr(0, kSniffedBytes), "\xef\xbb\xbf"));
}

bool LooksLikeText(std::string_view head) {
  return std::ranges::none_of(
      head, [](char byte) { return absl::ascii_iscntrl(byte) && !absl::ascii_isspace(byte); });
}

std::optional<FaultText> RecogniseForeignText(std::string_view text) {
  if (IsLfsPointer(text)) return FileIs("a Git LFS pointer", kFetchFromLfs);
  if (text.starts_with("/annex/objects/")) {
    return FileIs("a git-annex pointer", "run `git annex get`");
  }
  if (text.starts_with("<!") || text.starts_with("<?xml") ||
      absl::StartsWithIgnoreCase(text, "<html") || absl::StartsWithIgnoreCase(text, "<head")) {
    return FileIs(text.starts_with("<?xml") ? "an XML document" : "an HTML page",
                  "the download gave a web page: use the link to the raw file (on Hugging Face, "
                  "`resolve` in place of `blob`), and log in if it needs that");
  }
  if (text.starts_with('{') || text.starts_with('[')) {
    return FileIs("JSON", "give bbc the .onnx file; a spec goes after `--bindings`");
  }
  if (text.starts_with("ir_version")) {
    return FileIs("protobuf text", "convert it with onnx.save(onnx.load(path, 'textproto'), out)");
  }
  return std::nullopt;
}

// The first few tags, as far as they can be read.
std::array<std::uint32_t, 8> LeadingTags(std::string_view bytes) {
  std::array<std::uint32_t, 8> leading{};
  FieldReader field(bytes.substr(0, kMaxMessageBytes));
  for (std::uint32_t& tag : leading) {
    try {
      if (!field.Next()) break;
      tag = field.tag();
    } catch (const MalformedField& fault) {
      if (fault.missing_bytes > 0) tag = field.tag();
      break;
    }
  }
  return leading;
}

bool StartsAsTensor(std::string_view bytes) {
  const auto leading = LeadingTags(bytes);
  const auto* const after_dims = std::ranges::find_if(
      leading, [](std::uint32_t tag) { return Packed(tag) != Packed(tags::kTensorDims); });
  return after_dims != leading.end() && *after_dims == tags::kTensorElement;
}

// A SavedModel and a Core ML model start with a version too, but go on with a message where ONNX
// has the producer's name.
bool HasMessageAsProducer(std::string_view bytes) {
  if (LeadingTags(bytes)[1] != tags::kModelProducer) return false;
  FieldReader field(bytes.substr(0, kMaxMessageBytes));
  try {
    return field.Next() && field.Next() && !LooksLikeText(field.bytes().substr(0, kSniffedBytes));
  } catch (const MalformedField&) {
    return false;
  }
}

}  // namespace

bool IsLfsPointer(std::string_view bytes) { return bytes.starts_with("version https://git-lfs"); }

std::optional<FaultText> RecogniseForeignFile(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, kSniffedBytes);
  const std::string_view text = TextAtStart(bytes);
  if (text.empty() && bytes.size() == head.size()) {
    return FaultText{"this file is empty", "the download or export failed: run it again"};
  }
  if (head.starts_with("PK") && absl::StrContains(head, "data.pkl")) {
    return FileIs("a PyTorch checkpoint (a zip archive)", kExportFromTorch);
  }
  if (LooksLikeText(head)) return RecogniseForeignText(text);
  for (const FileMagic& magic : kFileMagics) {
    if (head.substr(std::min(magic.offset, head.size())).starts_with(magic.bytes)) {
      return FileIs(magic.kind, magic.help);
    }
  }
  return std::nullopt;
}

bool StartsAsModel(std::string_view bytes) {
  const std::uint32_t first = LeadingTags(bytes)[0];
  return (first == tags::kModelIrVersion || first == tags::kModelFunction ||
          first == tags::kModelGraph) &&
         !StartsAsTensor(bytes) && !LooksLikeText(bytes.substr(0, kSniffedBytes));
}

std::optional<FaultText> ExplainNonModel(std::string_view bytes) {
  if (auto foreign = RecogniseForeignFile(bytes)) return foreign;
  if (StartsAsModel(bytes)) {
    if (!HasMessageAsProducer(bytes)) return std::nullopt;
    return FileIs("another protobuf message, such as a TensorFlow SavedModel or a Core ML model",
                  "export the model to ONNX, for example with tf2onnx");
  }
  const std::string_view head = bytes.substr(0, kSniffedBytes);
  if (LooksLikeText(head)) {
    if (absl::StrContains(head, "=>") || absl::StrContains(head, "opset_import")) {
      return FaultText{"this file is in ONNX text syntax, but its name says that it is binary",
                       "give it the extension .onnxtxt"};
    }
    return FileIs("plain text", "open it: a failed download leaves the server's message behind");
  }
  if (head.find_first_not_of('\0') == std::string_view::npos) {
    return FileIs("filled with zeros", "the download or copy did not finish: run it again");
  }
  if (StartsAsTensor(bytes)) return FileIs("a single tensor (a TensorProto)", kGiveTheModel);
  if (LeadingTags(bytes)[0] == tags::kGraphNode) {
    return FileIs("another protobuf message, such as a GraphProto or a TensorFlow graph",
                  "wrap an ONNX graph with onnx.helper.make_model; convert others with tf2onnx");
  }
  return FileIs("in a format that bbc does not know",
                "give bbc the .onnx file; external weights are found beside it");
}

}  // namespace bbc::core
