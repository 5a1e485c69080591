#include "formats/recording/reader.h"

#include <fmt/core.h>

#include "formats/recording/blocks.h"
#include "formats/recording/bytes.h"
#include "formats/recording/code_sections.h"
#include "formats/recording/sections.h"
#include "formats/recording/thread_sections.h"

namespace vmscope::formats {
namespace {

using namespace model;
using namespace recording;

constexpr uint64_t kWordLimit = uint64_t{1} << 32;

Nanos read_duration(Decoder& in) {
  return Nanos(in.number_below(kTimeLimit));
}

uint32_t read_word(Decoder& in, uint64_t limit = kWordLimit) {
  return static_cast<uint32_t>(in.number_below(limit));
}

template <typename Kind>
Kind read_kind(Decoder& in, Kind last) {
  return static_cast<Kind>(in.number_below(index(last) + 1));
}

/// Reads an id below `count`, stored as 0 if it is the one that `expected` gives, and else plus 1.
template <typename Expected>
uint32_t read_reference(Decoder& in, size_t count, Expected expected) {
  const uint64_t code = in.number();
  const uint64_t id = code == 0 ? expected() : code - 1;
  require(id < count, "a reference to a row that does not exist");
  return static_cast<uint32_t>(id);
}

/// Adds blocks to a profile. A row is added only once it is known to be sound.
class ProfileDecoder {
 public:
  explicit ProfileDecoder(Profile& profile) : profile_(profile) { successors_.cover(0); }

  void decode(Decoder block) {
    while (!block.empty()) {
      const auto tag = static_cast<Section>(block.number_below(0x100));
      decode(tag, block.column());
    }
  }

  bool ended() const { return ended_; }
  bool skipped_sections() const { return skipped_sections_; }

 private:
  void decode(Section tag, Decoder body) {
    switch (tag) {
      case Section::kOrigin:
        return origin(body);
      case Section::kTotals:
        return totals(body);
      case Section::kNotes:
        return notes(body);
      case Section::kThreads:
        return threads(body);
      case Section::kFunctions:
        return functions(body);
      case Section::kFrames:
        return frames(body);
      case Section::kStacks:
        return stacks(body);
      case Section::kCpuSamples:
        return cpu_samples(body);
      case Section::kCode:
        return decode_code(body, profile_);
      case Section::kPlaces:
        return decode_places(body, profile_.code, std::span(profile_.cpu_samples).subspan(first_new_sample_));
      case Section::kActivity:
        return decode_activity(body, profile_);
      case Section::kEnd:
        ended_ = true;
        return;
    }
    skipped_sections_ = true;
  }

  void origin(Decoder& body) {
    Origin origin{.pid = read_word(body)};
    for (std::string* text : {&origin.host, &origin.program, &origin.runtime, &origin.engine}) {
      *text = body.text();
    }
    origin.start = read_duration(body);
    origin.cpu_interval = read_duration(body);
    profile_.origin = std::move(origin);
  }

  void totals(Decoder& body) {
    profile_.totals = {
        .duration = read_duration(body), .process_cpu = read_duration(body), .lost_samples = body.number()};
  }

  void notes(Decoder& body) {
    while (!body.empty()) profile_.notes.emplace_back(body.text());
  }

  void threads(Decoder& body) {
    while (!body.empty()) {
      const ThreadId id{read_word(body, profile_.threads.size() + 1)};
      Thread thread{.os_id = read_word(body)};
      thread.kind = read_kind(body, kLastThreadKind);
      thread.name = body.text();
      if (index(id) == profile_.threads.size()) profile_.threads.add({});
      profile_.threads[id] = std::move(thread);
    }
  }

  void functions(Decoder& body) {
    while (!body.empty()) {
      const Function function{.name = std::string(body.text()), .file = std::string(body.text())};
      const size_t count = profile_.frames.function_count();
      require(index(profile_.frames.intern(function)) == count, "a function twice");
    }
  }

  void frames(Decoder& body) {
    Decoder kinds = body.column();
    Decoder functions = body.column();
    Decoder lines = body.column();
    Frames& frames = profile_.frames;
    while (!kinds.empty()) {
      const uint32_t function =
          read_reference(functions, frames.function_count(), [this] { return next_function_; });
      next_function_ = std::max(next_function_, function + 1);
      const Frame frame{FunctionId{function}, read_word(lines), read_kind(kinds, kLastFrameKind)};
      const size_t count = frames.frame_count();
      require(index(frames.intern(frame)) == count, "a frame twice");
    }
    successors_.cover(frames.frame_count());
  }

  void stacks(Decoder& body) {
    Decoder parents = body.column();
    Decoder lengths = body.column();
    Decoder ranks = body.column();
    Decoder unranked = body.column();
    Stacks& stacks = profile_.stacks;
    const auto frame_count = static_cast<uint32_t>(profile_.frames.frame_count());
    while (!parents.empty()) {
      StackId node{read_word(parents, stacks.size())};
      for (uint64_t left = lengths.number_below(kWordLimit - stacks.size()); left > 0; --left) {
        Successors& known = successors_.after(stacks, node);
        const size_t rank = ranks.number_below(known.size() + 1);
        const FrameId frame =
            rank == 0 ? FrameId{frame_count - 1 - read_word(unranked, frame_count)} : known.at(rank);
        known.promote(frame, rank);
        const size_t count = stacks.size();
        node = stacks.intern(node, frame);
        require(index(node) == count, "a stack twice");
      }
    }
  }

  void cpu_samples(Decoder& body) {
    first_new_sample_ = profile_.cpu_samples.size();
    const int64_t time_unit = read_duration(body).count();
    const int64_t weight_unit = read_duration(body).count();
    require(time_unit > 0 && weight_unit > 0, "a unit of zero");
    Decoder times = body.column();
    Decoder weights = body.column();
    Decoder threads = body.column();
    Decoder stacks = body.column();
    const int64_t step_limit = kTimeLimit / time_unit;
    for (int64_t steps = 0; !times.empty();) {
      const bool overflow = __builtin_add_overflow(steps, times.signed_number(), &steps);
      require(!overflow && -step_limit < steps && steps < step_limit, "a time out of range");
      const int64_t weight =
          static_cast<int64_t>(weights.number_below((kTimeLimit - total_weight_) / weight_unit)) *
          weight_unit;
      total_weight_ += weight;
      const ThreadId thread{read_word(threads, profile_.threads.size())};
      const uint32_t stack = read_reference(stacks, profile_.stacks.size(),
                                            [this] { return run_end(profile_.stacks, unsampled_) - 1; });
      unsampled_ = std::max(unsampled_, stack + 1);
      profile_.cpu_samples.push_back({Nanos(steps * time_unit), Nanos(weight), thread, StackId{stack}});
    }
  }

  Profile& profile_;
  uint32_t next_function_ = 0;  ///< One past the highest function of any frame.
  uint32_t unsampled_ = 1;      ///< One past the highest stack of any sample.
  SuccessorTable successors_;
  int64_t total_weight_ = 0;
  size_t first_new_sample_ = 0;
  bool ended_ = false;
  bool skipped_sections_ = false;
};

}  // namespace

bool is_recording(std::string_view head) {
  return head.starts_with(kMagic);
}

Profile read_recording(std::string_view file, const std::string& path) {
  Profile profile;
  ProfileDecoder decoder(profile);
  BlockUnpacker blocks(file, path);
  size_t sound_bytes = blocks.offset();
  std::string problem;
  try {
    while (const auto content = blocks.next()) {
      decoder.decode(Decoder(*content));
      sound_bytes = blocks.offset();
    }
    if (sound_bytes < file.size()) {
      problem = fmt::format("is cut off or damaged in the block at byte {}", sound_bytes);
    } else if (!decoder.ended()) {
      problem = "is unfinished (vmscope is still writing it, or was killed)";
    }
  } catch (const Malformed& malformed) {
    problem = fmt::format("is damaged: the block at byte {} has {}", sound_bytes, malformed.what());
  }
  if (!problem.empty()) {
    profile.notes.push_back(fmt::format("The recording {}. Its first {:.1f} s are shown.", problem,
                                        std::chrono::duration<double>(profile.totals.duration).count()));
  }
  if (decoder.skipped_sections()) {
    profile.notes.emplace_back("The recording also holds data that only a newer vmscope can show.");
  }
  return profile;
}

}  // namespace vmscope::formats
