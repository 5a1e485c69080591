#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/report.h"

// The sentences that the terminal, the JSON and the page share. All that is returned is printable.
namespace vmscope::views {

/// What was profiled: `com.example.Shop, pid 4711 on web-3`.
std::string headline(const model::Origin& origin);

struct Fact {
  std::string label;
  std::string text;
};

/// How the profile was made and how far it can be trusted, then its notes.
std::vector<Fact> facts(const analysis::Report& report);

struct FindingText {
  std::string title;
  std::string evidence;
  std::string advice;
};

std::vector<FindingText> finding_texts(const analysis::Report& report);

/// `application`, `compiler`, `gc`, `vm` or `native`
std::string_view kind_name(model::ThreadKind kind);

/// `main`, `pool-1-thread-* (8 threads)`
std::string group_title(const analysis::ThreadGroup& group);

}  // namespace vmscope::views
