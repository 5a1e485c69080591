#include "formats/recording/writer.h"

#include <fmt/core.h>

#include <numeric>
#include <optional>

#include "formats/recording/blocks.h"
#include "formats/recording/bytes.h"
#include "formats/recording/code_sections.h"
#include "formats/recording/sections.h"
#include "formats/recording/thread_sections.h"
#include "os/error.h"

namespace vmscope::formats {
namespace {

using namespace model;
using namespace recording;

/// A finer time would say nothing more about a sample, and cost two bytes.
constexpr int64_t kTimeStepsPerInterval = 10;

uint64_t length(Nanos duration) {
  return std::max<int64_t>(duration.count(), 0);
}

void add_section(Encoder& block, Section tag, const Encoder& body) {
  block.number(static_cast<uint64_t>(tag));
  block.column(body);
}

/// A section's body made of columns; empty if the first has no rows.
template <typename... Columns>
Encoder join(const Encoder& first, const Columns&... others) {
  Encoder body;
  if (first.empty()) return body;
  body.column(first);
  (body.column(others), ...);
  return body;
}

/// Encodes what a profile gained since the previous block, and takes out the rows of its events.
class ProfileEncoder {
 public:
  Encoder encode(Profile& profile, std::span<const ThreadId> changed_threads) {
    Encoder block;
    const auto add = [&block](Section tag, const Encoder& body) {
      if (!body.empty()) add_section(block, tag, body);
    };
    add(Section::kOrigin, origin(profile.origin));
    add(Section::kNotes, notes(profile.notes));
    add(Section::kThreads, threads(profile.threads, changed_threads));
    add(Section::kFunctions, functions(profile.frames));
    add(Section::kFrames, frames(profile.frames));
    add(Section::kStacks, stacks(profile.stacks));
    add(Section::kCode, code_.encode(profile.code));
    add(Section::kCpuSamples, cpu_samples(profile));
    add(Section::kPlaces, encode_places(profile.cpu_samples));
    profile.cpu_samples.clear();
    add(Section::kActivity, encode_activity(profile));
    add(Section::kTotals, totals(profile.totals));
    return block;
  }

 private:
  Encoder origin(const Origin& origin) {
    Encoder body;
    if (origin == origin_) return body;
    origin_ = origin;
    body.number(origin.pid);
    for (const std::string* text : {&origin.host, &origin.program, &origin.runtime, &origin.engine}) {
      body.text(*text);
    }
    body.number(length(origin.start));
    body.number(length(origin.cpu_interval));
    return body;
  }

  static Encoder totals(const Totals& totals) {
    Encoder body;
    body.number(length(totals.duration));
    body.number(length(totals.process_cpu));
    body.number(totals.lost_samples);
    return body;
  }

  Encoder notes(const std::vector<std::string>& notes) {
    Encoder body;
    for (; note_count_ < notes.size(); ++note_count_) body.text(notes[note_count_]);
    return body;
  }

  Encoder threads(const Table<ThreadId, Thread>& threads, std::span<const ThreadId> changed) {
    Encoder body;
    const auto add = [&](ThreadId id) {
      body.number(index(id));
      body.number(threads[id].os_id);
      body.number(index(threads[id].kind));
      body.text(threads[id].name);
    };
    for (const ThreadId id : changed) {
      if (index(id) < thread_count_) add(id);
    }
    for (; thread_count_ < threads.size(); ++thread_count_) add(ThreadId{thread_count_});
    return body;
  }

  Encoder functions(const Frames& frames) {
    Encoder body;
    for (; function_count_ < frames.function_count(); ++function_count_) {
      const Function& function = frames[FunctionId{function_count_}];
      body.text(function.name);
      body.text(function.file);
    }
    return body;
  }

  Encoder frames(const Frames& frames) {
    Encoder kinds;
    Encoder functions;
    Encoder lines;
    for (; frame_count_ < frames.frame_count(); ++frame_count_) {
      const Frame& frame = frames[FrameId{frame_count_}];
      kinds.number(index(frame.kind));
      functions.number(index(frame.function) == next_function_ ? 0 : uint64_t{index(frame.function)} + 1);
      next_function_ = std::max(next_function_, index(frame.function) + 1);
      lines.number(frame.line);
    }
    successors_.cover(frame_count_);
    return join(kinds, functions, lines);
  }

  Encoder stacks(const Stacks& stacks) {
    Encoder parents;
    Encoder lengths;
    Encoder ranks;
    Encoder unranked;
    while (node_count_ < stacks.size()) {
      const uint32_t end = run_end(stacks, node_count_);
      parents.number(index(stacks.parent(StackId{node_count_})));
      lengths.number(end - node_count_);
      for (; node_count_ < end; ++node_count_) {
        const StackId node{node_count_};
        const FrameId frame = stacks.leaf(node);
        Successors& known = successors_.after(stacks, stacks.parent(node));
        const size_t rank = known.rank(frame);
        known.promote(frame, rank);
        ranks.number(rank);
        if (rank == 0) unranked.number(frame_count_ - 1 - index(frame));
      }
    }
    return join(parents, lengths, ranks, unranked);
  }

  Encoder cpu_samples(const Profile& profile) {
    Encoder body;
    if (profile.cpu_samples.empty()) return body;
    const int64_t time_unit =
        std::max<int64_t>(profile.origin.cpu_interval.count() / kTimeStepsPerInterval, 1);
    const uint64_t weight_unit = common_weight(profile.cpu_samples);
    Encoder times;
    Encoder weights;
    Encoder threads;
    Encoder stacks;
    int64_t previous_time = 0;
    for (const CpuSample& sample : profile.cpu_samples) {
      const int64_t time = sample.time.count() / time_unit;
      times.signed_number(time - previous_time);
      previous_time = time;
      weights.number(length(sample.weight) / weight_unit);
      threads.number(index(sample.thread));
      stacks.number(stack_reference(profile.stacks, index(sample.stack)));
    }
    body.number(time_unit);
    body.number(weight_unit);
    for (const Encoder* column : {&times, &weights, &threads, &stacks}) body.column(*column);
    return body;
  }

  static uint64_t common_weight(const std::vector<CpuSample>& samples) {
    uint64_t divisor = 0;
    for (const CpuSample& sample : samples) {
      const uint64_t weight = length(sample.weight);
      if (divisor == 0 || weight % divisor != 0) divisor = std::gcd(divisor, weight);
    }
    return std::max<uint64_t>(divisor, 1);
  }

  /// A stack that is new to the samples is nearly always the end of the next run of nodes.
  uint64_t stack_reference(const Stacks& stacks, uint32_t stack) {
    const bool expected = stack >= unsampled_ && stack + 1 == run_end(stacks, unsampled_);
    unsampled_ = std::max(unsampled_, stack + 1);
    return expected ? 0 : uint64_t{stack} + 1;
  }

  Origin origin_;
  size_t note_count_ = 0;
  uint32_t thread_count_ = 0;
  uint32_t function_count_ = 0;
  uint32_t frame_count_ = 0;
  uint32_t node_count_ = 1;
  uint32_t next_function_ = 0;  ///< One past the highest function of any frame.
  uint32_t unsampled_ = 1;      ///< One past the highest stack of any sample.
  SuccessorTable successors_;
  CodeEncoder code_;
};

}  // namespace

struct RecordingWriter::State {
  /// Each block builds on those before it, so after one failure nothing more can be added.
  void write(std::string_view bytes) {
    if (failure == 0 && !os::write_all(file, bytes)) failure = errno;
    if (failure == 0) return;
    throw Error(fmt::format("cannot write {}: {}", path, errno_text(failure)),
                "Make room there, or record elsewhere with -o. What was written so far can be opened.");
  }

  os::Fd file;
  std::string path;
  int failure = 0;
  ProfileEncoder encoder;
  BlockPacker packer;
};

RecordingWriter::RecordingWriter(os::Fd file, std::string path) : state_(std::make_unique<State>()) {
  state_->file = std::move(file);
  state_->path = std::move(path);
  state_->write(file_header());
}

RecordingWriter::~RecordingWriter() = default;

void RecordingWriter::append(Profile& profile, std::span<const ThreadId> changed_threads) {
  const Encoder block = state_->encoder.encode(profile, changed_threads);
  state_->write(state_->packer.pack(block.bytes()));
}

void RecordingWriter::finish() {
  Encoder block;
  add_section(block, Section::kEnd, {});
  state_->write(state_->packer.pack(block.bytes()));
}

}  // namespace vmscope::formats
