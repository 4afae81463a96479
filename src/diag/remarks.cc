#include "diag/remarks.h"

namespace bbc::core {

void Remarks::Deliver(const RemarkName& name, RemarkBody body) const {
  const Remark remark{.pass = std::string(pass_),
                      .kind = name.kind,
                      .name = std::string(name.name),
                      .place = std::move(body.place),
                      .args = std::move(body.args)};
  for (Observer* listener : listeners_) listener->OnRemark(remark);
}

}  // namespace bbc::core
