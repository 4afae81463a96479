#include "artifact/files/replacement.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <system_error>
#include <vector>

#include "gmock/gmock.h"

namespace bbc::core {
namespace {

class Replacement : public ::testing::Test {
 protected:
  using Contents = std::map<std::string, std::string>;

  static std::filesystem::path NewFolder() {
    std::filesystem::path folder = TemporaryNameBeside(::testing::TempDir());
    std::filesystem::create_directory(folder);
    return folder;
  }

  void SetUp() override {
    std::ofstream(destination_.model) << "old";
    std::ofstream(destination_.data) << "old";
  }
  void TearDown() override { std::filesystem::remove_all(destination_.folder); }

  void Replace(StagedFile& model, StagedFile& data) const {
    for (StagedFile* file : {&model, &data}) {
      file->Write("new");
      file->Finish();
    }
    ReplaceOccupants(destination_, {.model = FileStatus(), .data = FileStatus()}, model, &data);
  }

  Contents FolderContents() const {
    Contents contents;
    for (const auto& entry : std::filesystem::directory_iterator(destination_.folder)) {
      std::ifstream(entry.path()) >> contents[entry.path().filename()];
    }
    return contents;
  }

  const Destination destination_{NewFolder() / "a"};
};

// So a crash after any step leaves no model beside the other one's weights.
TEST_F(Replacement, TheModelIsAbsentWhileTheWeightsChange) {
  StagedFile model(destination_.model, 0600);
  StagedFile data(destination_.data, 0600);
  const FileDescriptor watch(::inotify_init1(IN_NONBLOCK));
  ASSERT_GE(::inotify_add_watch(watch.number(), destination_.folder.c_str(),
                                IN_CREATE | IN_DELETE | IN_MOVE),
            0);
  Replace(model, data);

  std::array<char, 4096> events{};
  const ssize_t size = ::read(watch.number(), events.data(), events.size());
  std::vector<std::string> steps;
  for (ssize_t at = 0; at < size;) {
    inotify_event event{};
    std::memcpy(&event, &events[at], sizeof event);
    const std::string name = &events[at + sizeof event];
    const bool arrives = (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0;
    if (!name.ends_with(".partial")) steps.push_back((arrives ? "+" : "-") + name);
    at += static_cast<ssize_t>(sizeof event + event.len);
  }
  EXPECT_THAT(steps, ::testing::ElementsAre("-a", "-a.data", "+a.data", "+a"));
  EXPECT_EQ(FolderContents(), (Contents{{"a", "new"}, {"a.data", "new"}}));
}

TEST_F(Replacement, AFailureOfEitherFileBringsTheOldPairBack) {
  const std::filesystem::path too_long = destination_.folder / std::string(300, 'x');
  for (const bool model_fails : {false, true}) {
    {
      StagedFile model(model_fails ? too_long : destination_.model, 0600);
      StagedFile data(model_fails ? destination_.data : too_long, 0600);
      EXPECT_THROW(Replace(model, data), std::system_error);
    }
    EXPECT_EQ(FolderContents(), (Contents{{"a", "old"}, {"a.data", "old"}}));
  }
}

}  // namespace
}  // namespace bbc::core
