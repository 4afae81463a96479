#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dims/dim.h"
#include "dims/env.h"

namespace bbc::core {

using SamplePoint = std::array<std::int64_t, 3>;

// A formula as the algebra builds it, beside its value at each sample point as plain integer
// arithmetic gives it. There is no value where it divides by zero or cannot broadcast.
template <typename Handle, typename Value>
struct SampledFormula {
  Handle built;
  std::string text;
  std::vector<std::optional<Value>> values;
};
using SampledDim = SampledFormula<Dim, std::int64_t>;
using SampledCond = SampledFormula<Cond, bool>;

class RandomFormulas {
 public:
  explicit RandomFormulas(unsigned seed) : random_(seed), symbols_(1 + (seed % 3)) {
    for (const char* name : {"a", "b", "c"}) env_.NewSymbol({.name = name});
    for (std::int64_t i = 0; i < 48; ++i) {
      const std::int64_t most = i < 24 ? 4 : 40;
      points_.push_back({symbols_ == 1 ? i : Below(most), Below(most), Below(most)});
    }
  }

  DimEnv& env() { return env_; }
  const std::vector<SamplePoint>& points() const { return points_; }
  std::int64_t Below(std::int64_t end) { return static_cast<std::int64_t>(random_() >> 8U) % end; }

  SampledDim NextDim(int depth) {
    if (depth == 0) return Below(4) == 0 ? Number(Below(12) - 3) : Variable();
    const SampledDim a = NextDim(depth - 1);
    const SampledDim b = Below(2) == 0 ? Number(Pick<std::int64_t>({1, 2, 2, 3, 4, 6, 8, -2}))
                                       : NextDim(static_cast<int>(Below(depth)));
    if (Below(20) == 0) return Selection(NextCond(0), a, b);
    const Operator op = Pick(Operators());
    return Combine<Dim, std::int64_t>(op.name, op.build(a.built, b.built), a, b, op.compute);
  }

  SampledCond NextCond(int depth) {
    if (depth > 0 && Below(4) == 0) {
      const SampledCond first = NextCond(depth - 1);
      return Junction(first, NextCond(depth - 1));
    }
    const SampledDim a = NextDim(depth);
    const SampledDim b = Below(2) == 0 ? Number(Below(8)) : NextDim(std::max(depth - 1, 0));
    const Relation relation = Pick(Relations());
    return Combine<Cond, bool>(relation.name, relation.build(a.built, b.built), a, b,
                               relation.holds);
  }

  SampledCond NextDivisibility() {
    const SampledDim a = NextDim(static_cast<int>(Below(2)));
    const SampledDim b = Below(4) == 0 ? Variable() : Number(Pick<Int>({2, 2, 3, 4}));
    const Int rest = Below(2);
    return Combine<Cond, bool>(
        rest == 0 ? "leaves_0" : "leaves_1", Eq(Mod(a.built, b.built), rest), a, b,
        [&](Int x, Int y) { return y != 0 && x - (y * Floor(x, y)) == rest; });
  }

 private:
  using Int = std::int64_t;
  using Result = std::optional<Int>;
  struct Operator {
    const char* name;
    Dim (*build)(Dim, Dim);
    std::function<Result(Int, Int)> compute;
  };
  struct Relation {
    const char* name;
    Cond (*build)(Dim, Dim);
    std::function<bool(Int, Int)> holds;
  };

  static bool Broadcastable(Int a, Int b) { return a == b || a == 1 || b == 1; }
  static Result BroadcastOf(Int a, Int b) {
    if (!Broadcastable(a, b)) return std::nullopt;
    return a == 1 ? b : a;
  }
  static Int Floor(Int a, Int b) { return (a - (((a % b) + b) % b)) / b; }
  static std::function<Result(Int, Int)> Dividing(Int (*divide)(Int, Int)) {
    return [divide](Int a, Int b) { return b == 0 ? Result() : divide(a, b); };
  }

  static const std::vector<Operator>& Operators() {
    static const std::vector<Operator> operators = {
        {"add", [](Dim a, Dim b) { return a + b; }, std::plus()},
        {"add", [](Dim a, Dim b) { return b + a; }, std::plus()},
        {"sub", [](Dim a, Dim b) { return a - b; }, std::minus()},
        {"rsub", [](Dim a, Dim b) { return -a + b; }, [](Int a, Int b) { return b - a; }},
        {"mul", [](Dim a, Dim b) { return a * b; }, std::multiplies()},
        {"floor", FloorDiv, Dividing(Floor)},
        {"ceil", CeilDiv, Dividing([](Int a, Int b) { return -Floor(-a, b); })},
        {"trunc", TruncDiv, Dividing([](Int a, Int b) { return a / b; })},
        {"mod", Mod, Dividing([](Int a, Int b) { return a - (b * Floor(a, b)); })},
        {"min", Min, [](Int a, Int b) { return std::min(a, b); }},
        {"max", Max, [](Int a, Int b) { return std::max(a, b); }},
        {"broadcast", Broadcast, BroadcastOf}};
    return operators;
  }

  static const std::vector<Relation>& Relations() {
    static const std::vector<Relation> relations = {
        {"eq", Eq, std::equal_to()},      {"eq", Eq, std::equal_to()},
        {"ne", Ne, std::not_equal_to()},  {"lt", Lt, std::less()},
        {"le", Le, std::less_equal()},    {"gt", Gt, std::greater()},
        {"ge", Ge, std::greater_equal()}, {"can_broadcast", CanBroadcast, Broadcastable}};
    return relations;
  }

  template <typename T>
  T Pick(const std::vector<T>& options) {
    return options[static_cast<std::size_t>(Below(std::ssize(options)))];
  }

  template <typename Handle, typename Value, typename Operand, typename Compute>
  static SampledFormula<Handle, Value> Combine(const char* name, Handle built, const Operand& a,
                                               const Operand& b, const Compute& compute) {
    SampledFormula<Handle, Value> result = {built,
                                            absl::StrCat(name, "(", a.text, ", ", b.text, ")")};
    for (std::size_t i = 0; i < a.values.size(); ++i) {
      const auto x = a.values[i];
      const auto y = b.values[i];
      result.values.push_back(x && y ? std::optional<Value>(compute(*x, *y)) : std::nullopt);
    }
    return result;
  }

  SampledDim Number(Int value) const {
    return {value, absl::StrCat(value), std::vector<Result>(points_.size(), value)};
  }

  SampledDim Variable() {
    const SymbolId id(static_cast<std::size_t>(Below(symbols_)));
    SampledDim variable = {env_.SymbolDim(id), env_.symbol(id).name};
    for (const SamplePoint& point : points_) variable.values.emplace_back(point[id.index()]);
    return variable;
  }

  SampledCond Junction(const SampledCond& a, const SampledCond& b) {
    if (Below(2) == 0)
      return Combine<Cond, bool>("or", Or(a.built, b.built), a, b, std::logical_or());
    return Combine<Cond, bool>("and_not", And(a.built, Not(b.built)), a, b,
                               [](bool x, bool y) { return x && !y; });
  }

  static SampledDim Selection(const SampledCond& condition, const SampledDim& a,
                              const SampledDim& b) {
    SampledDim result = {Select(condition.built, a.built, b.built),
                         absl::StrCat("select(", condition.text, ", ", a.text, ", ", b.text, ")")};
    for (std::size_t i = 0; i < a.values.size(); ++i) {
      const bool defined = a.values[i] && b.values[i];
      result.values.push_back(defined ? (condition.values[i] == true ? a : b).values[i] : Result());
    }
    return result;
  }

  std::mt19937 random_;
  std::int64_t symbols_;
  DimEnv env_;
  std::vector<SamplePoint> points_;
};

}  // namespace bbc::core
