#include "report/plot.h"

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "fmt/format.h"
#include "report/escape.h"
#include "report/table.h"

namespace bbc::core {
namespace {

// In pixels.
constexpr double kPlotLeft = 84;
constexpr double kPlotTop = 96;
constexpr double kPlotWidth = 1080;
constexpr double kPlotHeight = 480;
constexpr double kPlotBottom = kPlotTop + kPlotHeight;
constexpr double kPlotRight = kPlotLeft + kPlotWidth;
constexpr double kPictureWidth = kPlotRight + 36;
constexpr double kPictureHeight = kPlotBottom + 88;
constexpr double kLetterWidth = 7.3;  // Of the monospace font.
constexpr double kLineHeight = 14;
constexpr double kThinnestBox = 0.6;
constexpr double kThinnestOutlinedBox = 4;

constexpr std::size_t kMostBoxes = 20'000;  // A browser is slow with more.
constexpr std::size_t kMostTicks = 8;
constexpr std::array<std::string_view, 8> kOpColours = {"#8ab6e0", "#f5b97a", "#8fcf9a", "#c5a8dc",
                                                        "#ecd973", "#7fd0cc", "#eda3bd", "#c9a88e"};
constexpr std::string_view kOtherColour = "#c8ccd2";
constexpr std::string_view kPeakColour = "#c62828";

// Text of at most `width` pixels, which loses its middle if it is longer.
std::string SvgText(std::string_view text, double width) {
  const auto letters = static_cast<std::size_t>(width / kLetterWidth);
  std::string shown = Printable(text);
  if (shown.size() > letters) {
    shown =
        fmt::format("{}…{}", FirstBytes(shown, letters / 3), LastBytes(shown, letters * 2 / 3 - 1));
  }
  return absl::StrReplaceAll(shown, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string_view MakerOf(const PlottedBuffer& buffer) {
  return buffer.op.empty() ? std::string_view("input") : buffer.op;
}

class ArenaPainter {
 public:
  ArenaPainter(const ArenaPlan& plan, std::vector<PlottedBuffer> buffers)
      : plan_(plan), buffers_(std::move(buffers)), steps_({plan.peak_step}) {
    for (const PlottedBuffer& each : buffers_)
      steps_.insert(steps_.end(), {each.first_step, each.last_step});
    std::ranges::sort(steps_);
    steps_.erase(std::ranges::unique(steps_).begin(), steps_.end());
    std::ranges::stable_sort(buffers_, std::greater(),
                             [&](const auto& each) { return AreaOf(each); });
  }

  std::string Paint() && {
    Add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="monospace" font-size="12" fill="#1f2328">)",
        kPictureWidth, kPictureHeight);
    Add(R"(<rect width="100%" height="100%" fill="#fff"/>)");
    PaintHeading();
    PaintAxes();
    PaintLegend();
    for (std::size_t i = 0; i < std::min(buffers_.size(), kMostBoxes); ++i)
      PaintBuffer(buffers_[i]);
    PaintPeak();
    Add("</svg>");
    return std::move(svg_);
  }

 private:
  template <typename... Parts>
  void Add(fmt::format_string<Parts...> line, Parts&&... parts) {
    fmt::format_to(std::back_inserter(svg_), line, std::forward<Parts>(parts)...);
    svg_ += '\n';
  }

  void AddText(double x, double y, std::string_view text, std::string_view attributes = "",
               double width = kPlotWidth) {
    Add(R"(<text x="{:.1f}" y="{:.1f}"{}>{}</text>)", x, y, attributes, SvgText(text, width));
  }

  double ColumnWidth() const { return kPlotWidth / static_cast<double>(steps_.size()); }
  double LeftOf(std::size_t step) const {
    const auto column = std::ranges::lower_bound(steps_, step) - steps_.begin();
    return kPlotLeft + (static_cast<double>(column) * ColumnWidth());
  }
  double WidthOf(const PlottedBuffer& buffer) const {
    return LeftOf(buffer.last_step) + ColumnWidth() - LeftOf(buffer.first_step);
  }
  double HeightOf(std::uint64_t bytes) const {
    return kPlotHeight * static_cast<double>(bytes) /
           std::max(static_cast<double>(plan_.bytes), 1.0);
  }
  double AreaOf(const PlottedBuffer& buffer) const {
    return WidthOf(buffer) * HeightOf(buffer.bytes);
  }

  void PaintHeading() {
    const std::string file = std::filesystem::path(plan_.peak.file).filename();
    AddText(kPlotLeft, 28, fmt::format("{}: an arena of {}", file, BytesText(plan_.bytes)),
            R"( font-size="16" font-weight="bold")", kPlotWidth * 12 / 16);
    std::string facts = Counted(std::ssize(buffers_), "buffer");
    if (buffers_.size() > kMostBoxes)
      facts += fmt::format(" (the largest {} are drawn)", kMostBoxes);
    if (plan_.unsized_buffers > 0)
      facts += fmt::format(", {} more not planned", plan_.unsized_buffers);
    facts += fmt::format(", aligned to {}", BytesText(plan_.alignment));
    if (!plan_.sizes.empty()) {
      facts += fmt::format(", {} {}", plan_.covers_ranges ? "up to" : "at", SizesText(plan_.sizes));
    }
    AddText(kPlotLeft, 50, facts);
  }

  void PaintAxes() {
    const std::uint64_t stride = std::bit_ceil((plan_.bytes / kMostTicks) + 1);
    for (std::uint64_t offset = 0; offset <= plan_.bytes; offset += stride) {
      const double y = kPlotBottom - HeightOf(offset);
      Add(R"(<path d="M{} {:.1f}H{}" stroke="#e4e7eb"/>)", kPlotLeft - 4, y, kPlotRight);
      AddText(kPlotLeft - 8, y + 4,
              offset == 0 ? "offset 0" : absl::StrReplaceAll(BytesText(offset), {{".0", ""}}),
              R"( text-anchor="end")");
    }
    const std::size_t columns = (steps_.size() / (2 * kMostTicks)) + 1;
    for (std::size_t column = 0; column < steps_.size(); column += columns) {
      const double x = LeftOf(steps_[column]) + (ColumnWidth() / 2);
      Add(R"(<path d="M{:.1f} {}v4" stroke="#8c959f"/>)", x, kPlotBottom);
      AddText(x, kPlotBottom + 18, fmt::to_string(steps_[column]), R"( text-anchor="middle")");
    }
    Add(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#8c959f"/>)", kPlotLeft,
        kPlotTop, kPlotWidth, kPlotHeight);
    AddText(kPlotLeft + (kPlotWidth / 2), kPlotBottom + 38,
            "step (only those at which a buffer starts or ends)", R"( text-anchor="middle")");
  }

  // The ops that take the most room get a colour.
  void PaintLegend() {
    std::map<std::string_view, double> areas;
    for (const PlottedBuffer& buffer : buffers_) areas[MakerOf(buffer)] += AreaOf(buffer);
    std::vector<std::pair<std::string_view, double>> ranked(areas.begin(), areas.end());
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const auto& entry) { return entry.second; });
    constexpr double kGap = 36;
    constexpr double kMostWidth = (kPlotWidth / kOpColours.size()) - kGap;
    double x = kPlotLeft;
    for (std::size_t i = 0; i < std::min(ranked.size(), kOpColours.size() + 1); ++i) {
      const bool is_rest = i == kOpColours.size();
      std::string_view label = is_rest ? "other" : ranked[i].first;
      if (!is_rest) colours_[label] = kOpColours.at(i);
      label.remove_prefix(label.rfind('.') + 1);
      Add(R"(<rect x="{:.1f}" y="{}" width="12" height="12" fill="{}"/>)", x, kPlotBottom + 58,
          is_rest ? kOtherColour : kOpColours.at(i));
      AddText(x + 17, kPlotBottom + 68, label, "", kMostWidth);
      x += kGap + std::min(kMostWidth, kLetterWidth * static_cast<double>(Printable(label).size()));
    }
  }

  void PaintBuffer(const PlottedBuffer& buffer) {
    constexpr double kNarrowestLabel = 7 * kLetterWidth;
    const double x = LeftOf(buffer.first_step);
    const double width = WidthOf(buffer);
    const double height = HeightOf(buffer.bytes);
    const double y = kPlotBottom - HeightOf(buffer.offset) - height;
    const auto colour = colours_.find(MakerOf(buffer));
    const std::string about = fmt::format("{}: {}, {} at {}, steps {} to {}, from {}", buffer.name,
                                          buffer.type, BytesText(buffer.bytes), buffer.offset,
                                          buffer.first_step, buffer.last_step, MakerOf(buffer));
    Add(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"{}><title>{}</title></rect>)",
        x, y, std::max(width, kThinnestBox), std::max(height, kThinnestBox),
        colour == colours_.end() ? kOtherColour : colour->second,
        std::min(width, height) < kThinnestOutlinedBox ? ""
                                                       : R"( stroke="#57606a" stroke-width=".5")",
        SvgText(about, 4 * kPlotWidth));
    if (height < kLineHeight || width < kNarrowestLabel) return;
    AddText(x + (width / 2), y + (height / 2) + 4, buffer.name,
            R"( text-anchor="middle" pointer-events="none")", width - 6);
  }

  void PaintPeak() {
    // A band, since a line would cross out the names and hide the thin boxes.
    const double x = LeftOf(plan_.peak_step) + (ColumnWidth() / 2);
    const double band = std::max(ColumnWidth(), kThinnestOutlinedBox);
    Add(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}" opacity=".16" )"
        R"(pointer-events="none"/>)",
        x - (band / 2), kPlotTop - 12, band, kPlotHeight + 12, kPeakColour);
    Add(R"(<path d="M{:.1f} {}v12M{} {:.1f}H{}" stroke="{}" pointer-events="none"/>)", x,
        kPlotTop - 12, kPlotLeft, kPlotBottom - HeightOf(plan_.live_bytes), kPlotRight,
        kPeakColour);
    const Place& peak = plan_.peak;
    std::string label = fmt::format("peak: {} live", BytesText(plan_.live_bytes));
    if (!peak.op.empty()) {
      label += fmt::format(" at step {}, {} `{}`", plan_.peak_step,
                           peak.node.empty() ? fmt::format("the {} that makes", peak.op) : peak.op,
                           peak.node.empty() ? peak.value : peak.node);
    }
    const double width =
        std::min(kPlotWidth, kLetterWidth * static_cast<double>(Printable(label).size()));
    AddText(std::clamp(x - (width / 2), kPlotLeft, kPlotRight - width), kPlotTop - 18, label,
            fmt::format(R"( fill="{}")", kPeakColour));
  }

  const ArenaPlan& plan_;
  std::vector<PlottedBuffer> buffers_;  // The largest on the page first.
  std::vector<std::size_t> steps_;      // Those that get a column.
  std::map<std::string_view, std::string_view> colours_;
  std::string svg_;
};

}  // namespace

std::string ArenaAsSvg(const ArenaPlan& plan, std::vector<PlottedBuffer> buffers) {
  return ArenaPainter(plan, std::move(buffers)).Paint();
}

}  // namespace bbc::core
