#pragma once

#include <memory>
#include <span>
#include <string>

#include "model/profile.h"
#include "os/file.h"

namespace vmscope::formats {

/// Appends a growing profile to a `.vmscope` file, which can be opened after every `append`.
class RecordingWriter {
 public:
  /// `file` is empty and open for writing; `path` is for messages. Throws Error if a write fails, as do the
  /// other members; what was appended before stays readable.
  RecordingWriter(os::Fd file, std::string path);
  ~RecordingWriter();

  /// Writes one block with what `profile` gained since the last call: new frames, stacks, threads and notes,
  /// and the origin and totals. It takes the rows of all events out of `profile`, so that they
  /// do not pile up in memory. `changed_threads` are those, already written, that have a new name or kind.
  void append(model::Profile& profile, std::span<const model::ThreadId> changed_threads = {});

  /// Marks the recording as whole.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vmscope::formats
