#include "artifact/files/destination.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "artifact/files/refusal.h"
#include "artifact/record.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"
#include "onnx/format/wire_scan.h"

namespace bbc::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kGiveOwnName = "give the artifact a name of its own";

std::vector<FileStatus> FilesOf(const ModelSource& source) {
  std::vector<FileStatus> files;
  if (source.mapping) files.push_back(source.mapping->file().status());
  if (FileStatus now{}; ::stat(source.path.c_str(), &now) == 0) files.push_back(now);
  for (const auto& [location, file] : source.weight_files) files.push_back(file.status);
  return files;
}

// Also through a link.
bool IsAmongFiles(const fs::path& path, const std::vector<FileStatus>& files) {
  FileStatus status{};
  return ::stat(path.c_str(), &status) == 0 &&
         std::ranges::any_of(files,
                             [&](const FileStatus& file) { return file.IsSameFile(status); });
}

std::optional<FileStatus> ReplaceableFile(const fs::path& path, std::string_view subject) {
  FileStatus status{};
  if (::lstat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    ThrowErrno();
  }
  if (S_ISREG(status.st_mode)) return status;
  if (S_ISLNK(status.st_mode)) {
    throw WriteRefusal{fmt::format("{} is a symbolic link", subject),
                       "bbc writes through no link: remove it, or name the file itself with `-o`"};
  }
  if (S_ISDIR(status.st_mode)) {
    throw WriteRefusal{fmt::format("{} is a folder", subject), "give `-o` the name of a file"};
  }
  throw WriteRefusal{fmt::format("{} is not a regular file", subject),
                     "to write nothing, use `bbc check`"};
}

struct OldModel {
  bool names_data = false;
  bool is_artifact = false;
};

OldModel ReadOldModel(const Destination& destination) {
  OldModel old;
  try {
    const MappedFile file(destination.model);
    if (file.bytes().size() > kMaxMessageBytes) return {};
    for (const std::string_view tensor : ScanWire(file.bytes()).external_tensors) {
      old.names_data |= DecodeTensor(tensor).location == destination.data.filename().native();
    }
    for (FieldReader field(file.bytes()); field.Next();) {
      old.is_artifact |= field.tag() == tags::kModelMetadata &&
                         FindField(field.bytes(), tags::kEntryKey) == kRecordKey;
    }
  } catch (const MalformedField&) {
    return {};
  } catch (const std::system_error&) {
    return {};
  }
  return old;
}

}  // namespace

Destination::Destination(const fs::path& path)
    : folder(fs::canonical(fs::absolute(path).parent_path())),
      model(folder / path.filename()),
      data(model.native() + ".data") {}

Occupants InspectOccupants(const Destination& destination, const ModelSource& source,
                           bool writes_data) {
  const std::vector<FileStatus> sources = FilesOf(source);
  if (IsAmongFiles(destination.model, sources)) {
    throw WriteRefusal{"it is the model that is being compiled, or its weights",
                       std::string(kGiveOwnName)};
  }
  Occupants occupants{.model = ReplaceableFile(destination.model, "it")};

  const std::string data_name = destination.data.filename();
  const std::string subject = fmt::format("`{}`, the name for its weights,", data_name);
  if (IsAmongFiles(destination.data, sources)) {
    // Even to share that file would mark it as the artifact's own, for the next one to replace.
    if (source.weight_files.empty()) return occupants;
    throw WriteRefusal{fmt::format("{} is a file of the model that is being compiled", subject),
                       std::string(kGiveOwnName)};
  }
  std::error_code missing;
  if (!writes_data && !fs::is_regular_file(fs::symlink_status(destination.data, missing))) {
    return occupants;
  }
  const std::optional<FileStatus> data = ReplaceableFile(destination.data, subject);
  const OldModel old = data && occupants.model ? ReadOldModel(destination) : OldModel();
  if (writes_data || (old.names_data && old.is_artifact)) occupants.data = data;
  occupants.data_is_foreign = occupants.data && !old.names_data;
  return occupants;
}

mode_t ModeFor(const Destination& destination, const ModelSource& source,
               const Occupants& occupants) {
  FileStatus folder{};
  if (::stat(destination.folder.c_str(), &folder) != 0) ThrowErrno();
  const gid_t group = (folder.st_mode & S_ISGID) != 0 ? folder.st_gid : ::getegid();
  std::vector<FileStatus> files = FilesOf(source);
  if (occupants.model) files.push_back(*occupants.model);
  if (occupants.data) files.push_back(*occupants.data);

  mode_t mode = DEFFILEMODE;
  for (const FileStatus& file : files) {
    bool group_reads = (file.st_mode & S_IRGRP) != 0;
    bool others_read = (file.st_mode & S_IROTH) != 0;
    // With another group, each class of the new file has members of both of the old.
    if (file.st_gid != group) group_reads = others_read = group_reads && others_read;
    if (!group_reads) mode &= ~S_IRWXG;
    if (!others_read) mode &= ~S_IRWXO;
  }
  return mode;
}

}  // namespace bbc::core
