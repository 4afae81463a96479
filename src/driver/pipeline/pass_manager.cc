#include "driver/pipeline/pass_manager.h"

#include <array>
#include <chrono>
#include <exception>

#include "driver/pipeline/guard.h"

namespace bbc::core {
namespace {

// Many observers as one.
class ObserverGroup final : public Observer {
 public:
  explicit ObserverGroup(std::span<const std::shared_ptr<Observer>> members) : members_(members) {}

  void BeforePass(std::string_view pass) override {
    ForEach("BeforePass", [&](Observer& member) { member.BeforePass(pass); });
  }
  void AfterPass(std::string_view pass, std::chrono::nanoseconds elapsed) override {
    ForEach("AfterPass", [&](Observer& member) { member.AfterPass(pass, elapsed); });
  }
  bool WantsRemarks() const override {
    bool wanted = false;
    ForEach("WantsRemarks", [&](const Observer& member) { wanted |= member.WantsRemarks(); });
    return wanted;
  }
  void OnRemark(const Remark& remark) override {
    ForEach("OnRemark", [&](Observer& member) {
      if (member.WantsRemarks()) member.OnRemark(remark);
    });
  }

 private:
  void ForEach(std::string_view method, absl::FunctionRef<void(Observer&)> call) const {
    for (const std::shared_ptr<Observer>& member : members_) {
      if (member) CallProgram("an observer's", method, [&] { call(*member); });
    }
  }

  std::span<const std::shared_ptr<Observer>> members_;
};

}  // namespace

void RunPass(std::string_view name, std::span<const std::shared_ptr<Observer>> observers,
             absl::FunctionRef<void(const Remarks&)> pass) {
  ObserverGroup group(observers);
  const std::array<Observer*, 1> listeners = {&group};
  const Remarks remarks = group.WantsRemarks() ? Remarks(name, listeners) : Remarks();

  group.BeforePass(name);
  const auto start = std::chrono::steady_clock::now();
  std::exception_ptr thrown;
  try {
    pass(remarks);
  } catch (...) {
    thrown = std::current_exception();
  }
  group.AfterPass(name, std::chrono::steady_clock::now() - start);
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace bbc::core
