#include "views/code_wording.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "os/error.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

std::string subject(const analysis::MethodSearch& search) {
  return search.names.size() == 1
             ? printable(search.names[0])
             : fmt::format("Each of the {} that match `{}`", format_count(search.names.size(), "method"),
                           printable(search.wanted));
}

}  // namespace

std::string compiler_name(const model::Compilation& compilation) {
  constexpr std::array<const char*, model::Compilation::kTopTier + 1> kByTier = {
      "native wrapper", "C1", "C1, counting", "C1, profiling", "C2"};
  return fmt::format("{}{}", kByTier[compilation.tier], compilation.osr_bci ? ", OSR" : "");
}

std::string shell_word(std::string_view name) {
  const std::string text = printable(name);
  const bool is_plain =
      std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_'; });
  return is_plain ? text : '\'' + boost::replace_all_copy(text, "'", "'\\''") + '\'';
}

void require_match(const analysis::MethodSearch& search) {
  if (!search.names.empty()) return;
  throw Error(
      fmt::format("no method that was compiled or sampled has `{}` in its name", printable(search.wanted)),
      search.nearest.empty()
          ? "Record while the program is at work."
          : printable(fmt::format("The nearest names are: {}.", fmt::join(search.nearest, ", "))));
}

std::string why_not_compiled(const analysis::CodeIndex& index, const analysis::MethodSearch& search) {
  if (!search.hosts.empty()) {
    const std::string& host = index.name(search.hosts.front().compilation);
    return fmt::format(
        "{} has no machine code of its own: it is only inlined, into {}{}. `vmscope asm SOURCE {}` shows it "
        "there.",
        subject(search), printable(host),
        search.hosts.size() > 1 ? " and " + format_count(search.hosts.size() - 1, "other compilation") : "",
        shell_word(host));
  }
  const bool is_native =
      std::ranges::any_of(index.code().methods, [&, i = size_t{0}](const model::JavaMethod& method) mutable {
        return search.matches[i++] && method.is_native;
      });
  return fmt::format(
      "{} has no machine code: it is {}{}. The JIT compiles a method once it has been called, or has looped, "
      "some thousand times, unless it is off or the method is excluded. `vmscope report SOURCE` shows what "
      "it costs.",
      subject(search), is_native ? "native, and entered through the interpreter" : "only interpreted",
      search.interpreted.samples == 0
          ? ""
          : fmt::format(", and on the stack in {}", format_count(search.interpreted.samples, "sample")));
}

}  // namespace vmscope::views
