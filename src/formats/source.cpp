#include "formats/source.h"

#include "formats/input_file.h"
#include "formats/recording/reader.h"
#include "formats/thread_dump/reader.h"
#include "os/error.h"

namespace vmscope::formats {
namespace {

constexpr const char* kHowToMakeOne =
    "`vmscope record PID` makes a recording, and `jstack -l PID` a thread dump.";

model::Profile read_by_kind(InputFile& file, const std::string& path) {
  if (file.head().empty() && !file.is_partly_unpacked()) throw Error(path + " is empty", kHowToMakeOne);
  if (is_recording(file.head())) return read_recording(file.bytes(), path);
  model::Profile profile;
  if (file.may_be_text() && read_thread_dumps(file.text(), profile) > 0) return profile;
  if (file.is_partly_unpacked()) throw Error(path + " is a cut-off or damaged gzip file");
  throw Error(path + " is neither a vmscope recording nor a thread dump", kHowToMakeOne);
}

}  // namespace

model::Profile read_source(const std::string& path) {
  InputFile file(path);
  model::Profile profile = read_by_kind(file, path);
  if (file.is_partly_unpacked())
    profile.notes.emplace_back("The gzip file is cut off or damaged: only its beginning was unpacked.");
  return profile;
}

}  // namespace vmscope::formats
