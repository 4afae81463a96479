#include "watcher.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "bbc/report.h"
#include "fmt/format.h"

namespace bbc::cli {
namespace {

std::array<std::string_view, 3> FilterWords(const Remark& remark) {
  constexpr std::array<std::string_view, 3> kKinds = {"applied", "missed", "analysis"};
  return {remark.pass, kKinds.at(static_cast<std::size_t>(remark.kind)), remark.name};
}

std::string TimingLine(std::string_view pass, std::chrono::duration<double, std::milli> elapsed) {
  return fmt::format("  {:14}{:10.2f} ms\n", pass, elapsed.count());
}

}  // namespace

RemarkFilter::RemarkFilter(std::span<const std::string> lists) {
  for (const std::string& list : lists) {
    for (const auto word : std::views::split(list, ',')) Add({word.begin(), word.end()});
  }
}

void RemarkFilter::Add(std::string_view word) {
  if (word == "all") return;
  const std::vector<Remark> vocabulary = RemarkVocabulary();
  std::vector<std::string_view> known;
  for (std::size_t part = 0; part < wanted_.size(); ++part) {
    for (const Remark& remark : vocabulary) {
      const std::string_view candidate = FilterWords(remark).at(part);
      if (candidate == word) {
        wanted_.at(part).emplace(word);
        return;
      }
      if (std::ranges::count(known, candidate) == 0) known.push_back(candidate);
    }
  }
  throw UsageError(fmt::format("`{}` is not a pass, kind or name of remarks", word),
                   Suggest(word, known));
}

bool RemarkFilter::Passes(const Remark& remark) const {
  return std::ranges::equal(wanted_, FilterWords(remark), [](const auto& wanted, auto word) {
    return wanted.empty() || wanted.contains(word);
  });
}

void Watcher::AfterPass(std::string_view pass, std::chrono::nanoseconds elapsed) {
  timings_ += TimingLine(pass, elapsed);
  total_ += elapsed;
}

bool Watcher::WantsRemarks() const {
  return !arguments_.remarks.empty() || arguments_.remarks_file;
}

void Watcher::OnRemark(const Remark& remark) {
  if (!filter_.Passes(remark)) return;
  if (!arguments_.remarks.empty()) remarks_ += Render(remark);
  if (arguments_.remarks_file) json_lines_ += Render(remark, Format::kJson);
}

std::string Watcher::Text(std::string_view model) const {
  if (!arguments_.timings) return remarks_;
  return fmt::format("{}timings: {}\n{}{}", remarks_, Escape(model), timings_,
                     TimingLine("total", total_));
}

}  // namespace bbc::cli
