#pragma once

#include "formats/recording/bytes.h"
#include "model/profile.h"

namespace vmscope::formats::recording {

/// Encodes the profile's rows of the `wall`, `lock` and `thread` events, and takes them out of it. Empty if
/// none of these is recorded.
Encoder encode_activity(model::Profile& profile);

/// Adds to the profile, unless a row is not sound: then it throws Malformed.
void decode_activity(Decoder& body, model::Profile& profile);

}  // namespace vmscope::formats::recording
