#pragma once

#include <fmt/color.h>

#include <functional>
#include <optional>
#include <string>

namespace vmscope::views {

struct Terminal {
  /// Nothing for a pipe or a file, where names are never shortened.
  std::optional<size_t> width;
  bool colour = false;

  /// What suits the descriptor, given NO_COLOR and TERM.
  static Terminal of(int descriptor);
};

constexpr fmt::text_style kPlain;
constexpr fmt::text_style kStrong = fmt::emphasis::bold;
constexpr fmt::text_style kFaint = fmt::emphasis::faint;
constexpr fmt::text_style kAlert = fmt::emphasis::bold | fmt::fg(fmt::terminal_color::yellow);

/// Collects lines that fit the terminal. Each has an ASCII lead of fixed width, then printable text.
class Lines {
 public:
  using Listener = std::function<void(std::string_view lead, std::string_view text, fmt::text_style style)>;

  explicit Lines(const Terminal& terminal) : terminal_(terminal) {}
  /// Hands each row to `listener`, for a medium that is no terminal.
  explicit Lines(Listener listener) : listener_(std::move(listener)) {}

  void row(std::string_view lead, std::string_view text, fmt::text_style style = kPlain);
  /// A row whose lead has a style of its own.
  void add(std::string_view lead, fmt::text_style lead_style, std::string_view text,
           fmt::text_style text_style);
  void heading(std::string_view title, std::string_view remark = {});
  void paragraph(std::string lead, std::string_view text, fmt::text_style style = kPlain);

  std::string take() { return std::move(text_); }

 private:
  void append(std::string_view text, fmt::text_style style);

  Terminal terminal_;
  Listener listener_;
  std::string text_;
};

}  // namespace vmscope::views
