#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"

namespace bbc {

enum class RemarkKind : std::uint8_t { kApplied, kMissed, kAnalysis };

using RemarkValue = std::variant<std::string, std::int64_t, bool>;
using RemarkArgs = std::vector<std::pair<std::string, RemarkValue>>;

// Why a pass did or did not do something.
struct Remark {
  std::string pass;
  RemarkKind kind = RemarkKind::kAnalysis;
  std::string name;
  Place place;
  RemarkArgs args;
};

// Watches one compilation, on the thread that runs it. Listening never changes the result.
class BBC_API Observer {
 public:
  virtual ~Observer() = default;

  virtual void BeforePass(std::string_view /*pass*/) {}
  // Also called when the pass found errors.
  virtual void AfterPass(std::string_view /*pass*/, std::chrono::nanoseconds /*elapsed*/) {}
  // Remarks are built only if some observer wants them.
  virtual bool WantsRemarks() const { return false; }
  virtual void OnRemark(const Remark& /*remark*/) {}
};

// This and RemarkCollector may watch many compilations at once.
class BBC_API RemarkCounter final : public Observer {
 public:
  bool WantsRemarks() const override { return true; }
  void OnRemark(const Remark& remark) override;

  // Hands over the counts so far, by "pass/name".
  std::map<std::string, std::size_t> Take();

 private:
  std::mutex mutex_;
  std::map<std::string, std::size_t> counts_;
};

class BBC_API RemarkCollector final : public Observer {
 public:
  bool WantsRemarks() const override { return true; }
  void OnRemark(const Remark& remark) override;

  // Hands over the remarks collected so far, in order of arrival.
  std::vector<Remark> Take();

 private:
  std::mutex mutex_;
  std::vector<Remark> remarks_;
};

}  // namespace bbc
