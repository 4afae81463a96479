#include "planning.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gil.h"
#include "values.h"

namespace bbc::python {
namespace {

namespace nb = nanobind;

// A model's names need not be UTF-8.
nb::str TextOf(std::string_view name) {
  PyObject* text = PyUnicode_DecodeUTF8(name.data(), std::ssize(name), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

nb::dict AttributesOf(const GraphNode& node) {
  nb::dict attributes;
  for (const auto& [name, attribute] : node.attributes) {
    nb::list elements;
    for (const auto number : attribute.ints) elements.append(number);
    for (const float number : attribute.floats) elements.append(number);
    for (const std::string& text : attribute.strings) {
      elements.append(nb::bytes(text.data(), text.size()));
    }
    attributes[TextOf(name)] = elements;
  }
  return attributes;
}

void DefineSizedModel(nb::module_& module) {
  nb::class_<SizedModel>(module, "SizedModel")
      .def("ok", &SizedModel::ok)
      .def("render", [](const SizedModel& sized,
                        Format format) { return Render(sized.diagnostics(), format); })
      .def(
          "value",
          [](const SizedModel& sized, const Result& result, std::string_view name) {
            const SizedValue value =
                sized.value(ValueNamed(result, name, "").index).value_or(SizedValue());
            return std::tuple(value.shape, value.bytes, value.contents);
          },
          kWithoutGil)
      .def("cost", &SizedModel::cost, kWithoutGil)
      .def("plan_arena", &SizedModel::PlanArena, kWithoutGil);
}

void DefineArenaPlan(nb::module_& module) {
  nb::class_<ArenaPlan>(module, "ArenaPlan")
      .def("ok", &ArenaPlan::ok)
      .def("render",
           [](const ArenaPlan& plan, Format format) { return Render(plan.diagnostics, format); })
      .def("summary", [](const ArenaPlan& plan, Format format) { return Render(plan, format); })
      .def(
          "placement",
          [](const ArenaPlan& plan, const Result& result, std::string_view name) {
            const auto [home, offset, bytes] = plan.values.at(ValueNamed(result, name, "").index);
            return std::tuple(static_cast<int>(home), offset, bytes);
          },
          kWithoutGil)
      .def(
          "svg",
          [](const ArenaPlan& plan, const Result& result) { return RenderPlot(result, plan); },
          kWithoutGil);
}

}  // namespace

nb::list NodesOf(const Result& result) {
  const std::vector<GraphNode> nodes = [&] {
    const ReleasedGil released;
    return result.nodes();
  }();
  nb::list list;
  for (const GraphNode& node : nodes) {
    nb::dict fields;
    fields["name"] = TextOf(node.name);
    fields["domain"] = TextOf(node.domain);
    fields["op"] = TextOf(node.op);
    fields["opset"] = node.opset;
    fields["inputs"] = node.inputs;
    fields["outputs"] = node.outputs;
    fields["attributes"] = AttributesOf(node);
    fields["computes"] = node.computes;
    list.append(fields);
  }
  return list;
}

void DefinePlanning(nb::module_& module) {
  nb::class_<Cost>(module, "Cost").def("render", [](const Cost& cost, Format format) {
    return Render(cost, format);
  });
  DefineArenaPlan(module);
  DefineSizedModel(module);
}

}  // namespace bbc::python
