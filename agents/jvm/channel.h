#pragma once

#include <cstddef>

#include "wire/ring.h"

namespace vmscope::agent {

/// The agent's end of the connection to the recorder: the socket and the ring.
class Channel {
 public:
  /// Connects, creates the ring and sends `hello`. Never waits for the recorder.
  wire::StartResult open(const char* socket_path, size_t ring_capacity, const wire::Message& hello);
  /// Nobody may be writing.
  void close();

  int socket() const { return socket_; }
  const wire::RingWriter& ring() const { return ring_; }

  /// Safe in a signal handler, as is `write`. False if the message was not sent.
  bool send(wire::MessageType type) const;

  /// False if the ring was full.
  template <typename Fill>
  bool write(wire::RecordType type, size_t payload_size, Fill fill) const {
    const auto result = ring_.write(type, payload_size, fill);
    if (result == wire::RingWriter::Result::kPassedWatermark) send(wire::MessageType::kWake);
    return result != wire::RingWriter::Result::kFull;
  }

 private:
  bool share_ring(size_t capacity, const wire::Message& hello);

  int socket_ = -1;
  void* memory_ = nullptr;
  size_t memory_size_ = 0;
  wire::RingWriter ring_;
};

}  // namespace vmscope::agent
