#include "views/lines.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>

#include "views/text.h"

namespace vmscope::views {
namespace {

constexpr size_t kProseWidth = 100;
constexpr size_t kNarrowestText = 16;

size_t room(size_t width, std::string_view lead) {
  return std::max(width, lead.size() + kNarrowestText) - lead.size();
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Terminal Terminal::of(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return {};
  return {.width = size.ws_col > 0 ? std::optional<size_t>(size.ws_col) : std::nullopt,
          .colour = environment("NO_COLOR").empty() && environment("TERM") != "dumb"};
}

void Lines::row(std::string_view lead, std::string_view text, fmt::text_style style) {
  add(lead, style, text, style);
}

void Lines::heading(std::string_view title, std::string_view remark) {
  text_ += '\n';
  add(title, kStrong, remark, kFaint);
}

void Lines::paragraph(std::string lead, std::string_view text, fmt::text_style style) {
  for (const std::string& line : wrap(text, room(terminal_.width.value_or(kProseWidth), lead))) {
    add(lead, kFaint, line, style);
    lead.assign(lead.size(), ' ');
  }
}

void Lines::add(std::string_view lead, fmt::text_style lead_style, std::string_view text,
                fmt::text_style text_style) {
  if (listener_) return listener_(lead, text, text_style);
  append(lead, lead_style);
  append(terminal_.width ? elide(text, room(*terminal_.width, lead)) : text, text_style);
  text_ += '\n';
}

void Lines::append(std::string_view text, fmt::text_style style) {
  if (terminal_.colour && !text.empty()) {
    text_ += fmt::format(style, "{}", text);
  } else {
    text_ += text;
  }
}

}  // namespace vmscope::views
