// Puts odd nodes of every version of every standard op through the whole pipeline.
// `--gtest_random_seed=N` draws other nodes.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <new>
#include <random>
#include <string>
#include <vector>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "fuzz/targets.h"
#include "gtest/gtest.h"
#include "onnx/defs/parser.h"
#include "onnx/loader/text_syntax.h"
#include "ops/catalogue.h"

namespace {

constexpr std::size_t kHugeAllocation = std::size_t{64} << 20;
// libonnx's callers catch std::bad_alloc, so the refusals are counted too.
std::atomic<int> huge_allocations = 0;  // NOLINT(*-avoid-non-const-global-variables)

}  // namespace

// NOLINTBEGIN(*-no-malloc,*-owning-memory): this is the allocator.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  if (size < kHugeAllocation) return std::malloc(size);
  ++huge_allocations;
  return nullptr;
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
// NOLINTEND(*-no-malloc,*-owning-memory)

namespace bbc::core {
namespace {

constexpr int kNodesPerSchema = 12;

constexpr auto kAbsurdIntegers = std::to_array<std::int64_t>(
    {INT64_MIN, -(1LL << 31), -100, -64, -5, -2, -1, 0, 5, 64, 65, 1 << 20, (1LL << 31) - 1,
     1LL << 31, 1LL << 32, 1LL << 62, INT64_MAX});
constexpr std::array kAbsurdFloats = {"0.0", "-1.0", "1e-30", "0.5", "1e30", "inf", "nan"};
constexpr std::array kAbsurdSizes = {"0", "1", "?", "M", "1048576", "2147483648", "4294967296"};
constexpr std::array kWords = {
    "",         "SAME_UPPER", "VALID", "NOTSET",  "linear", "nearest", "reflect", "DCR",
    "ij,jk->i", "...i",       "none",  "forward", "TF",     "NONE",    "LEAF",    "bidirectional"};

// Writes one model in ONNX text. Most choices are ordinary, so that the absurd ones get far.
class OddNode {
 public:
  OddNode(const CatalogueOp& op, int version, std::mt19937& random)
      : op_(op),
        version_(version),
        schema_(*FindSchema(op.domain, op.name, version)),
        random_(random),
        usual_rank_(1 + Below(4)) {}

  std::string Model(bool in_branch) {
    std::string nodes = Node();
    if (in_branch) {
      inputs_.emplace_back("bool c");
      nodes = fmt::format(
          "y = If(c) <then_branch = a () => (p) {{ {} p = Identity(c) }},"
          " else_branch = b () => (q) {{ q = Identity(c) }}>",
          nodes);
    }
    const std::string imports = op_.domain.empty()
                                    ? fmt::format(R"("": {})", version_)
                                    : fmt::format(R"("": 21, "{}": {})", op_.domain, version_);
    return fmt::format("<ir_version: 10, opset_import: [{}]>\ng ({}) => ({}) {} {{\n  {}\n}}",
                       imports, fmt::join(inputs_, ", "), in_branch ? "y" : "o0",
                       weights_.empty() ? "" : fmt::format("<{}>", fmt::join(weights_, ", ")),
                       nodes);
  }

 private:
  int Below(int end) { return static_cast<int>(random_() % end); }
  bool Absurd() { return Below(4) == 0; }
  template <typename Items>
  Items::value_type Any(const Items& items) {
    return items[random_() % items.size()];
  }
  template <typename Make>
  static std::string List(int count, const Make& make) {
    std::vector<std::string> items(count);
    for (int i = 0; i < count; ++i) items[i] = make(i);
    return fmt::to_string(fmt::join(items, ", "));
  }

  std::string Integer() { return fmt::to_string(Absurd() ? Any(kAbsurdIntegers) : Below(4)); }
  std::string Float() { return Absurd() ? Any(kAbsurdFloats) : "2.0"; }
  std::string Word() { return fmt::format("\"{}\"", Any(kWords)); }
  int Length() {
    const int spatial = std::max(usual_rank_ - 2, 1);
    return Any(std::array{0, 1, 2, spatial, spatial, 2 * spatial, usual_rank_, 2 * usual_rank_});
  }
  int PortCount(int least, int most, const std::vector<PortSchema>& ports) {
    return least + Below(std::min(most, static_cast<int>(ports.size()) + 2) - least + 1);
  }

  std::string Node() {
    const std::string outputs =
        List(std::max(PortCount(schema_.min_outputs, schema_.max_outputs, schema_.outputs), 1),
             [](int i) { return fmt::format("o{}", i); });
    const std::string operands =
        List(PortCount(schema_.min_inputs, schema_.max_inputs, schema_.inputs),
             [&](int i) { return Operand(i); });
    std::vector<std::string> attributes;
    for (const AttributeSchema& attribute : schema_.attributes) {
      if (!attribute.required && Below(5) >= 2) continue;
      const std::string value = AttributeValue(attribute.kind);
      if (!value.empty()) attributes.push_back(std::string(attribute.name) + value);
    }
    return fmt::format(
        "{} = {}{}{} {} ({})", outputs, op_.domain, op_.domain.empty() ? "" : ".", op_.name,
        attributes.empty() ? "" : fmt::format("<{}>", fmt::join(attributes, ", ")), operands);
  }

  std::string AttributeValue(AttributeKind kind) {
    switch (kind) {
      case AttributeKind::kInt:
        return " = " + Integer();
      case AttributeKind::kFloat:
        return ": float = " + Float();
      case AttributeKind::kString:
        return " = " + Word();
      case AttributeKind::kInts:
        return fmt::format(": ints = [{}]", List(Length(), [&](int) { return Integer(); }));
      case AttributeKind::kFloats:
        return fmt::format(": floats = [{}]", List(Length(), [&](int) { return Float(); }));
      case AttributeKind::kStrings:
        return fmt::format(": strings = [{}]", List(Length(), [&](int) { return Word(); }));
      case AttributeKind::kTensor:
        return " = " + Constant(Absurd() ? ElementType::kI64 : ElementType::kF32, "");
      case AttributeKind::kGraph:
        return " = " + Body();
      default:
        return "";
    }
  }

  std::string Body() {
    const int inputs = Below(4);
    const int outputs = Below(4);
    std::string nodes;
    for (int i = 0; i < outputs; ++i) {
      nodes += fmt::format("r{} = Identity({}) ", i,
                           inputs == 0 ? "i0" : fmt::format("a{}", Below(inputs)));
    }
    return fmt::format("body ({}) => ({}) {{ {} }}",
                       List(inputs, [](int i) { return fmt::format("a{}", i); }),
                       List(outputs, [](int i) { return fmt::format("r{}", i); }), nodes);
  }

  static std::string TextName(ElementType element) {
    return onnx::PrimitiveTypeNameMap::ToString(static_cast<int>(element));
  }

  std::string Constant(ElementType element, std::string_view name) {
    const int rank = Any(std::array{0, 1, 1, 1, 2});
    const int count = rank == 0 ? 1 : Length();
    return fmt::format(
        "{}{} {} {{{}}}", TextName(element),
        rank == 0 ? "" : fmt::format("[{}{}]", rank == 2 ? "1, " : "", count), name,
        List(count, [&](int) { return element == ElementType::kF32 ? Float() : Integer(); }));
  }

  ElementType ElementOf(const PortSchema& port) {
    std::vector<ElementType> allowed;
    for (int code = 1; const auto element = ElementTypeFromCode(code); ++code) {
      if (!port.types.Contains(TensorType(*element))) continue;
      const bool readable = element == ElementType::kF32 || element == ElementType::kI64;
      allowed.insert(allowed.end(), readable ? 40 : 1, *element);
    }
    const ElementType element = Any(allowed);
    return port.variable < 0 ? element : variables_.emplace(port.variable, element).first->second;
  }

  std::string ShapeText() {
    const int rank = Absurd() ? Any(std::array{-1, 0, 1, 2, 3, 4, 5, 64}) : usual_rank_;
    if (rank <= 0) return rank == 0 ? "" : "[]";
    return fmt::format("[{}]", List(rank, [&](int axis) {
                         if (rank > 5) return "1";
                         return Below(8) == 0 ? Any(kAbsurdSizes) : (axis == 0 ? "N" : "4");
                       }));
  }

  std::string InForm(Form form, const std::string& tensor) {
    switch (form.outermost()) {
      case Container::kSequence:
        return fmt::format("seq({})", InForm(form.Inner(), tensor));
      case Container::kOptional:
        return fmt::format("optional({})", InForm(form.Inner(), tensor));
      case Container::kMap:
        return fmt::format("map({}, {})", TextName(form.map_key()), InForm(form.Inner(), tensor));
      default:
        return tensor;
    }
  }

  std::string Operand(int index) {
    const PortSchema& port =
        schema_.inputs[std::min<std::size_t>(index, schema_.inputs.size() - 1)];
    if (index > 0 && Below(port.optional ? 4 : 40) == 0) return R"("")";
    const std::string name = fmt::format("i{}", index);
    const ElementType element = ElementOf(port);
    const Form form = Any(port.forms);
    const bool readable = element == ElementType::kF32 || element == ElementType::kI64;
    if (readable && form.plain() && Absurd() != (index > 0 && element == ElementType::kI64)) {
      weights_.push_back(Constant(element, name + " ="));
    } else {
      inputs_.push_back(fmt::format("{} {}", InForm(form, TextName(element) + ShapeText()), name));
    }
    return name;
  }

  const CatalogueOp& op_;
  int version_;
  const Schema schema_;
  std::mt19937& random_;
  int usual_rank_;
  std::map<int, ElementType> variables_;
  std::vector<std::string> inputs_;
  std::vector<std::string> weights_;
};

class SchemaSweep : public ::testing::TestWithParam<CatalogueOp> {};

TEST_P(SchemaSweep, OddNodesBreakNothing) {
  std::seed_seq name_and_flag = [] {
    std::string text = fmt::format("{}{}", GetParam().name, GTEST_FLAG_GET(random_seed));
    return std::seed_seq(text.begin(), text.end());
  }();
  std::mt19937 random(name_and_flag);
  for (const int version : GetParam().versions) {
    for (int i = 0; i < kNodesPerSchema; ++i) {
      const std::string text = OddNode(GetParam(), version, random).Model(i % 2 == 1);
      Findings findings;
      const std::string bytes = EncodeModelText(text, "", findings).value_or("");
      ASSERT_FALSE(findings.has_errors()) << findings.all().front().message << "\n" << text;
      EXPECT_NO_THROW(fuzz::FuzzPipeline(bytes)) << text;
      EXPECT_EQ(huge_allocations.exchange(0), 0) << text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Standard, SchemaSweep, ::testing::ValuesIn(StandardOps()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace bbc::core
