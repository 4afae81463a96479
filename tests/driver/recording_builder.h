#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bbc/compiler.h"
#include "onnx/defs/parser.h"
#include "onnx/onnx_pb.h"

// ONNX text has no syntax for node metadata, denotations or a model without a graph.
namespace bbc::recordings {

inline std::string Dialect(const std::string& name) { return "ai.bytesandbrains." + name; }

// Lays a program out as the recorder does, placeholders included. Nodes are in ONNX text.
class Recording {
 public:
  Recording(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
    Function("Main", inputs, outputs);
  }

  // Later nodes go into this function.
  Recording& Function(const std::string& name, const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs) {
    model_.add_functions()->set_name(name);
    if (name == "Main" || name == "Main__bootstrap") {
      Set(*function().mutable_metadata_props(), "module_phase",
          name == "Main" ? "body" : "bootstrap");
    }
    for (const std::string& input : inputs) {
      function().add_input(input);
      Denote(input, Dialect("opaque"));
    }
    for (const std::string& output : outputs) function().add_output(output);
    return *this;
  }

  // `domain` is relative to the dialect's: "syscall", "module".
  Recording& Op(const std::string& domain, const std::string& text) {
    const auto status = onnx::OnnxParser::Parse(*function().add_node(), text.c_str());
    if (!status.IsOK()) throw std::invalid_argument(status.ErrorMessage());
    node().set_domain(Dialect(domain));
    return *this;
  }

  Recording& Slot(const std::string& role, int id, const std::string& text) {
    const std::map<std::string, std::string> two_words = {{"DataSource", "data_source"},
                                                          {"PeerSelector", "peer_selector"}};
    std::string domain = two_words.contains(role) ? two_words.at(role) : role;
    domain[0] = static_cast<char>(domain[0] | ' ');
    Op("role." + domain, text).Meta("required_trait", role + "Runtime");
    if (role == "Codec") Meta("codec.port", node().op_type() == "Encode" ? "out" : "in");
    if (role == "Backend") {
      node().set_domain("ai.onnx");
      for (const std::string& output : node().output()) Denote(output, Dialect("tensor.f32"));
    }
    return Meta("slot_id", std::to_string(id));
  }

  // Sets or removes metadata of the last node.
  Recording& Meta(const std::string& key, const std::optional<std::string>& value) {
    Set(*node().mutable_metadata_props(), key, value);
    return *this;
  }

  Recording& Denote(const std::string& value, const std::string& denotation) {
    for (onnx::ValueInfoProto& info : *function().mutable_value_info()) {
      if (info.name() != value) continue;
      info.mutable_type()->set_denotation(denotation);
      return *this;
    }
    onnx::ValueInfoProto& info = *function().add_value_info();
    info.set_name(value);
    info.mutable_type()->set_denotation(denotation);
    info.mutable_type()->mutable_opaque_type()->set_name(denotation);
    return *this;
  }

  onnx::ModelProto& model() { return model_; }
  onnx::FunctionProto& function() { return *model_.mutable_functions()->rbegin(); }
  onnx::NodeProto& node() { return *function().mutable_node()->rbegin(); }

  using Entries = google::protobuf::RepeatedPtrField<onnx::StringStringEntryProto>;
  static void Set(Entries& entries, const std::string& key,
                  const std::optional<std::string>& value) {
    for (int i = entries.size() - 1; i >= 0; --i) {
      if (entries[i].key() == Dialect(key)) entries.DeleteSubrange(i, 1);
    }
    if (!value) return;
    onnx::StringStringEntryProto& entry = *entries.Add();
    entry.set_key(Dialect(key));
    entry.set_value(*value);
  }

 private:
  onnx::ModelProto model_;
};

// An empty type leaves the port open.
inline Slot Binding(std::string name, Role role, const std::string& port = "",
                    const std::string& type = "", std::optional<std::uint32_t> id = std::nullopt) {
  Slot slot;
  slot.component = "Stub";
  slot.name = std::move(name);
  slot.role = role;
  slot.slot_id = id;
  if (!type.empty()) slot.storage[port] = type;
  return slot;
}
inline Slot DataOf(const std::string& type) {
  return Binding("data", Role::kDataSource, "sample", type);
}
inline Slot ModelOf(const std::string& type) {
  return Binding("model", Role::kModel, "tensor", type);
}
inline Slot BackendOf(const std::string& type) {
  return Binding("compute", Role::kBackend, "tensor", type);
}
inline Slot CodecOf(const std::string& in, const std::string& out) {
  Slot codec = Binding("codec", Role::kCodec, "in", in);
  codec.storage["out"] = out;
  return codec;
}

// One compilation, as tests look at it.
class Compiled {
 public:
  Compiled(const onnx::ModelProto& model, const std::vector<Slot>& slots,
           const std::string& json = "{}", bool permissive = false)
      : compiler_(Build(slots, json, permissive)), result_(compiler_.Compile(model)) {}

  // The names of all diagnostics, warnings included.
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const Diagnostic& diagnostic : result_.diagnostics()) names.push_back(diagnostic.name);
    return names;
  }

  std::string Said() const {
    std::string text;
    for (const Diagnostic& diagnostic : result_.diagnostics()) {
      text += diagnostic.message + "\n" + diagnostic.help + "\n";
      for (const std::string& note : diagnostic.notes) text += note + "\n";
    }
    return text;
  }

  std::string TypeOf(const std::string& value, const std::string& function = "") const {
    const std::optional<Value> found = result_.FindValue(value, function);
    return found ? found->type.id : "no such value";
  }

  onnx::ModelProto Artifact() {
    onnx::ModelProto artifact;
    if (!artifact.ParseFromString(result_.ArtifactBytes().value_or("!"))) {
      throw std::runtime_error("no artifact: " + Said());
    }
    return artifact;
  }

  std::map<std::string, std::string> Metadata() {
    std::map<std::string, std::string> entries;
    const onnx::ModelProto artifact = Artifact();
    for (const auto& entry : artifact.metadata_props()) entries[entry.key()] = entry.value();
    return entries;
  }

  bool RecompilesToTheSameBytes() {
    const std::optional<std::string> bytes = result_.ArtifactBytes();
    return bytes && compiler_.CompileBytes(*bytes).ArtifactBytes() == bytes;
  }

  const Result& result() const { return result_; }

 private:
  static Compiler Build(const std::vector<Slot>& slots, const std::string& json, bool permissive) {
    Bindings bindings = Bindings::FromJson(json);
    for (const Slot& slot : slots) bindings.AddSlot(slot);
    return CompilerBuilder().SetBindings(bindings).SetPermissive(permissive).Build();
  }

  Compiler compiler_;
  Result result_;
};

}  // namespace bbc::recordings
