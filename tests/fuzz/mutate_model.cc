#include "fuzz/mutate_model.h"

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "ops/catalogue.h"

namespace bbc::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// A field that is set, or one item of a repeated field.
struct FieldSite {
  Message* message;
  const FieldDescriptor* field;
  int index;

  const Reflection& access() const { return *message->GetReflection(); }
  Message& Child() const {
    return field->is_repeated() ? *access().MutableRepeatedMessage(message, field, index)
                                : *access().MutableMessage(message, field);
  }
  std::string Text() const {
    return field->is_repeated() ? access().GetRepeatedString(*message, field, index)
                                : access().GetString(*message, field);
  }
};

void CollectSites(Message& message, std::vector<FieldSite>& sites) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const int count = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 1;
    for (int index = 0; index < count; ++index) {
      const FieldSite site = sites.emplace_back(&message, field, index);
      if (field->message_type() != nullptr) CollectSites(site.Child(), sites);
    }
  }
}

class FieldMutator {
 public:
  FieldMutator(Message& root, std::mt19937& random) : random_(random) {
    CollectSites(root, sites_);
  }

  void Run() {
    if (sites_.empty()) return;
    const FieldSite site = Any(sites_);
    if (random_() % 6 == 0) return Drop(site);
    const bool adds = site.field->is_repeated() && random_() % 4 == 0;
    switch (site.field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT64:
        return Put(site, adds, AnyInteger(), &Reflection::AddInt64, &Reflection::SetRepeatedInt64,
                   &Reflection::SetInt64);
      case FieldDescriptor::CPPTYPE_INT32:
        return Put(site, adds, static_cast<std::int32_t>(AnyInteger()), &Reflection::AddInt32,
                   &Reflection::SetRepeatedInt32, &Reflection::SetInt32);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return Put(site, adds, static_cast<float>(AnyInteger()) / 2, &Reflection::AddFloat,
                   &Reflection::SetRepeatedFloat, &Reflection::SetFloat);
      case FieldDescriptor::CPPTYPE_STRING:
        return Put(site, adds, AnyText(site), &Reflection::AddString,
                   &Reflection::SetRepeatedString, &Reflection::SetString);
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return CopyMessage(site, adds);
      default:
        return Drop(site);
    }
  }

 private:
  template <typename Items>
  Items::value_type Any(const Items& items) {
    return items[random_() % items.size()];
  }

  std::int64_t AnyInteger() {
    using Limits = std::numeric_limits<std::int64_t>;
    constexpr auto kEdges = std::to_array<std::int64_t>(
        {Limits::min(), -100, 0, 1, 65, 1025, 1LL << 31, 1LL << 32, 1LL << 62, Limits::max()});
    return random_() % 3 == 0 ? Any(kEdges) : static_cast<std::int64_t>(random_() % 28) - 4;
  }

  // Names mean something only where they match others.
  std::string AnyText(const FieldSite& site) {
    static const std::vector<core::CatalogueOp> ops = core::StandardOps();
    if (site.field->name() == "op_type") return std::string(Any(ops).name);
    std::vector<std::string> texts = {""};
    for (const FieldSite& other : sites_) {
      if (other.field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) texts.push_back(other.Text());
    }
    return Any(texts);
  }

  template <typename Value>
  static void Put(const FieldSite& site, bool adds, const Value& value,
                  void (Reflection::*add)(Message*, const FieldDescriptor*, Value) const,
                  void (Reflection::*set_item)(Message*, const FieldDescriptor*, int, Value) const,
                  void (Reflection::*set)(Message*, const FieldDescriptor*, Value) const) {
    if (adds) return (site.access().*add)(site.message, site.field, value);
    if (!site.field->is_repeated()) return (site.access().*set)(site.message, site.field, value);
    (site.access().*set_item)(site.message, site.field, site.index, value);
  }

  void CopyMessage(const FieldSite& site, bool adds) {
    std::vector<FieldSite> alike;
    for (const FieldSite& other : sites_) {
      if (other.field->message_type() == site.field->message_type()) alike.push_back(other);
    }
    const std::string encoded = Any(alike).Child().SerializeAsString();
    Message& target = adds ? *site.access().AddMessage(site.message, site.field) : site.Child();
    if (!target.ParseFromString(encoded)) target.Clear();
  }

  static void Drop(const FieldSite& site) {
    if (!site.field->is_repeated()) return site.access().ClearField(site.message, site.field);
    const int last = site.access().FieldSize(*site.message, site.field) - 1;
    site.access().SwapElements(site.message, site.field, site.index, last);
    site.access().RemoveLast(site.message, site.field);
  }

  std::mt19937& random_;
  std::vector<FieldSite> sites_;
};

}  // namespace

void MutateField(Message& message, std::mt19937& random) { FieldMutator(message, random).Run(); }

}  // namespace bbc::fuzz
