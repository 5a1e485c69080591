#include "bytecode_calls.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>
#include <sstream>

namespace vmscope::test {
namespace {

using model::FrameKind;

/// A method and a line in it; line 0 stands for any.
using Place = std::pair<std::string, uint32_t>;
constexpr std::string_view kAnyMethod = "*";

std::string after_last(const std::string& text, const char* separators) {
  return text.substr(text.find_last_of(separators) + 1);
}

/// The simple names of the methods that are called at each place.
std::map<Place, std::set<std::string>> parse_javap(const std::string& listing) {
  std::map<Place, std::set<std::string>> calls;
  std::string owner;
  std::string method;
  std::map<int, std::string> called_at;
  std::map<int, uint32_t> line_starts;
  const auto end_method = [&] {
    for (const auto& [bci, name] : std::exchange(called_at, {})) {
      calls[{method, 0}].insert(name);
      if (auto start = line_starts.upper_bound(bci); start != line_starts.begin())
        calls[{method, (--start)->second}].insert(name);
    }
    line_starts.clear();
  };
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    const size_t indent = line.find_first_not_of(' ');
    int bci = 0;
    if (indent <= 2) end_method();
    if (indent == 0 && line.ends_with('{')) {
      std::istringstream words(line);
      while (words >> owner && owner != "class" && owner != "interface") {
      }
      words >> owner;
      owner = owner.substr(0, owner.find('<'));
    } else if (indent == 2) {
      const std::string name = after_last(line.substr(0, line.find('(')), " ");
      method = owner + '.' + (name == owner ? "<init>" : name == "{};" ? "<clinit>" : name);
    } else if (uint32_t number = 0; std::sscanf(line.c_str(), " line %u: %d", &number, &bci) == 2) {
      line_starts[bci] = number;
    } else if (line.find(": invoke") != std::string::npos) {
      std::string name = after_last(line.substr(0, line.rfind(':')), " .");
      std::erase(name, '"');
      called_at[std::stoi(line)] = line.find("invokedynamic") != std::string::npos ? kAnyMethod : name;
    }
  }
  return calls;
}

}  // namespace

CallCheck check_calls(const Recording& recording, std::string_view prefix, const Jdk& jdk,
                      const std::string& class_path) {
  std::set<std::pair<Place, std::string>> sampled;
  std::set<std::string> classes;
  for (const Sampled& sample : recording.samples) {
    std::optional<Place> caller;
    for (size_t i = 0; i < sample.frames.size(); ++i) {
      const std::string& name = sample.names[i];
      if (sample.frames[i].kind == FrameKind::kStub) continue;
      const bool is_java = sample.frames[i].kind <= FrameKind::kNativeMethod;
      if (caller && is_java && !name.starts_with("java.lang.invoke.")) sampled.emplace(*caller, name);
      caller.reset();
      if (is_java && name.starts_with(prefix) && name.find("$$Lambda") == std::string::npos) {
        caller = {name, sample.frames[i].line};
        classes.insert(name.substr(0, name.rfind('.')));
      }
    }
  }
  const std::string javap = std::filesystem::canonical(jdk.java).replace_filename("javap");
  const Result listing =
      run(Words{javap, "-p", "-c", "-l", "-cp", class_path} + Words(classes.begin(), classes.end()));
  auto calls = parse_javap(listing.out);

  CallCheck check{.distinct_calls = sampled.size()};
  for (const auto& [place, callee] : sampled) {
    const std::set<std::string>& possible = calls[place];
    if (!possible.contains(after_last(callee, ".")) && !possible.contains(std::string(kAnyMethod))) {
      check.impossible.push_back(fmt::format("{}:{} -> {}", place.first, place.second, callee));
    }
  }
  return check;
}

}  // namespace vmscope::test
