#pragma once

#include <span>

#include "formats/recording/bytes.h"
#include "model/profile.h"

// The sections of the `jit` event.
namespace vmscope::formats::recording {

/// Encodes what a code map has gained, and takes those rows out of it. Empty if there is nothing new.
class CodeEncoder {
 public:
  Encoder encode(model::CodeMap& code);

 private:
  model::CodeMap written_;  // Has no rows.
};

/// Adds to the profile's code map, unless a row is not sound: then it throws Malformed.
void decode_code(Decoder& body, model::Profile& profile);

/// The places of samples. Empty if none has one.
Encoder encode_places(std::span<const model::CpuSample> samples);
void decode_places(Decoder& body, const model::CodeMap& code, std::span<model::CpuSample> samples);

}  // namespace vmscope::formats::recording
