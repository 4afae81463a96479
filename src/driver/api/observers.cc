#include <utility>

#include "bbc/observer.h"

namespace bbc {

void RemarkCounter::OnRemark(const Remark& remark) {
  const std::scoped_lock lock(mutex_);
  ++counts_[remark.pass + '/' + remark.name];
}

std::map<std::string, std::size_t> RemarkCounter::Take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(counts_, {});
}

void RemarkCollector::OnRemark(const Remark& remark) {
  const std::scoped_lock lock(mutex_);
  remarks_.push_back(remark);
}

std::vector<Remark> RemarkCollector::Take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(remarks_, {});
}

}  // namespace bbc
