#pragma once

#include <array>
#include <chrono>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "arguments.h"
#include "bbc/observer.h"

namespace bbc::cli {

// A remark passes if its pass, kind and name are each among those listed, or none of them is.
class RemarkFilter {
 public:
  // Each list has words separated by commas. Throws UsageError for an unknown word.
  explicit RemarkFilter(std::span<const std::string> lists);

  bool Passes(const Remark& remark) const;

 private:
  void Add(std::string_view word);

  std::array<std::set<std::string, std::less<>>, 3> wanted_;  // Passes, kinds and names.
};

// Collects what --remarks, --remarks-file and --timings show of one compilation.
class Watcher final : public Observer {
 public:
  Watcher(const Arguments& arguments, const RemarkFilter& filter)
      : arguments_(arguments), filter_(filter) {}

  void AfterPass(std::string_view pass, std::chrono::nanoseconds elapsed) override;
  bool WantsRemarks() const override;
  void OnRemark(const Remark& remark) override;

  // For stderr.
  std::string Text(std::string_view model) const;
  const std::string& json_lines() const { return json_lines_; }

 private:
  const Arguments& arguments_;
  const RemarkFilter& filter_;
  std::string remarks_;
  std::string json_lines_;
  std::string timings_;
  std::chrono::nanoseconds total_{};
};

}  // namespace bbc::cli
