#include "onnx/emitter/relocation.h"

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "fmt/format.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/messages.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {
namespace {

class RopeCursor {
 public:
  struct Head {
    std::uint32_t tag = 0;
    std::string_view encoded;  // For a field of bytes, up to its payload. Else all of it.
    std::uint64_t payload_size = 0;
  };

  explicit RopeCursor(const Rope& rope) : pieces_(rope.pieces()) {}

  std::uint64_t position() const { return position_; }

  // A rope is cut only between fields, or between a field's head and its payload.
  Head TakeHead() {
    const std::string_view bytes = Ahead();
    const char* next = bytes.data();
    const char* const end = next + bytes.size();
    Head head{.tag = static_cast<std::uint32_t>(TakeVarint(next, end))};
    if (head.tag == Packed(head.tag)) {
      head.payload_size = TakeVarint(next, end);
      head.encoded = {bytes.data(), next};
    } else if (FieldReader field(bytes); field.Next()) {
      head.encoded = field.encoded();
    }
    Skip(head.encoded.size());
    return head;
  }

  void Take(std::uint64_t size, absl::FunctionRef<void(std::string_view)> use) {
    while (size > 0) {
      const std::string_view part = Ahead().substr(0, size);
      use(part);
      ahead_.remove_prefix(part.size());
      position_ += part.size();
      size -= part.size();
    }
  }
  void Skip(std::uint64_t size) {
    Take(size, [](std::string_view) {});
  }

 private:
  std::string_view Ahead() {
    for (; ahead_.empty(); ++halves_) {
      const Rope::Piece& piece = pieces_.at(halves_ / 2);
      ahead_ = halves_ % 2 == 0 ? piece.borrowed : std::string_view(piece.written);
    }
    return ahead_;
  }

  const std::vector<Rope::Piece>& pieces_;
  std::size_t halves_ = 0;
  std::string_view ahead_;
  std::uint64_t position_ = 0;
};

struct Splice {
  std::uint64_t position = 0;
  std::uint64_t removed = 0;
  std::string added;
};

bool MayHoldTensors(Message message) {
  using enum Message;
  return message == kTraining || message == kFunction || message == kGraph || message == kNode ||
         message == kAttribute || message == kSparseTensor || message == kTensor;
}

DataRange RangeOf(const TensorFields& tensor) {
  const auto element = ElementTypeFromCode(tensor.element_code);
  DataRange range{.location = std::string(tensor.location),
                  .offset = static_cast<std::uint64_t>(ParseByteCount(tensor.offset).value_or(0))};
  if (element) {
    range.length = RawSize(*element, CheckedProduct(tensor.dims).value_or(0));
  } else if (const std::int64_t stated = ParseByteCount(tensor.length).value_or(0); stated > 0) {
    range.length = stated;
  }
  return range;
}

std::string EncodeRange(const DataRange& range) {
  const auto entry = [](std::string_view key, std::string_view value) {
    return BytesField(tags::kTensorExternalData,
                      BytesField(tags::kEntryKey, key) + BytesField(tags::kEntryValue, value));
  };
  return entry("location", range.location) + entry("offset", fmt::to_string(range.offset)) +
         (range.length ? entry("length", fmt::to_string(*range.length)) : "");
}

// Lists, in order, the splices that give tensors their new entries and messages their new sizes.
class Relocator {
 public:
  Relocator(const Rope& model, Relocate relocate) : cursor_(model), relocate_(relocate) {
    Walk(Message::kModel, model.Size());
  }

  const std::vector<Splice>& splices() const { return splices_; }

 private:
  // Each gives the new size of the message that starts at the cursor.
  std::uint64_t Walk(Message message, std::uint64_t size) {
    if (message == Message::kTensor) return WalkTensor(size);
    for (const std::uint64_t end = cursor_.position() + size; cursor_.position() < end;) {
      const std::uint64_t start = cursor_.position();
      const RopeCursor::Head head = cursor_.TakeHead();
      const Message inner = LayoutOf(message, head.tag).message;
      if (!MayHoldTensors(inner)) {
        cursor_.Skip(head.payload_size);
        continue;
      }
      const std::size_t slot = splices_.size();
      splices_.push_back({.position = start, .removed = head.encoded.size()});
      const std::uint64_t inner_size = Walk(inner, head.payload_size);
      if (splices_.size() == slot + 1) {
        splices_.pop_back();
        continue;
      }
      PutInteger(splices_[slot].added, head.tag, inner_size);
      size = size + splices_[slot].added.size() + inner_size - (cursor_.position() - start);
    }
    return size;
  }

  std::uint64_t WalkTensor(std::uint64_t size) {
    std::string description;
    std::vector<Splice> entries;
    for (const std::uint64_t end = cursor_.position() + size; cursor_.position() < end;) {
      const std::uint64_t start = cursor_.position();
      const RopeCursor::Head head = cursor_.TakeHead();
      if (head.tag == tags::kTensorRaw || IsTypedDataTag(head.tag)) {
        cursor_.Skip(head.payload_size);
        continue;
      }
      description += head.encoded;
      cursor_.Take(head.payload_size, [&](std::string_view part) { description += part; });
      if (head.tag == tags::kTensorExternalData) {
        entries.push_back({.position = start, .removed = cursor_.position() - start});
      }
    }
    if (entries.empty()) return size;
    const TensorFields tensor = DecodeTensor(description);
    const auto range = tensor.external ? relocate_(RangeOf(tensor)) : std::nullopt;
    if (!range) return size;
    entries.front().added = EncodeRange(*range);
    for (Splice& entry : entries) {
      size = size + entry.added.size() - entry.removed;
      splices_.push_back(std::move(entry));
    }
    return size;
  }

  RopeCursor cursor_;
  Relocate relocate_;
  std::vector<Splice> splices_;
};

}  // namespace

Rope RelocateTensors(const Rope& model, Relocate relocate) {
  const Relocator relocator(model, relocate);
  Rope out;
  RopeCursor cursor(model);
  const auto keep_until = [&](std::uint64_t end) {
    cursor.Take(end - cursor.position(), [&](std::string_view part) { out.Borrow(part); });
  };
  for (const Splice& splice : relocator.splices()) {
    keep_until(splice.position);
    cursor.Skip(splice.removed);
    out.tail() += splice.added;
  }
  keep_until(model.Size());
  return out;
}

}  // namespace bbc::core
