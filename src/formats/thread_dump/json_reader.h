#pragma once

#include <string_view>

#include "formats/thread_dump/builder.h"

namespace vmscope::formats::thread_dump {

/// Reads every document of `Thread.dump_to_file -format=json` in the text, up to any damage.
void read_json_dumps(std::string_view text, Builder& builder);

}  // namespace vmscope::formats::thread_dump
