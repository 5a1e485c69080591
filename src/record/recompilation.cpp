#include "record/recompilation.h"

#include <fmt/format.h>

#include "model/java_names.h"
#include "os/error.h"
#include "record/agent_loader.h"

namespace vmscope::record {
namespace {

constexpr size_t kMostClasses = 5;

}  // namespace

Recompilation::Recompilation(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink* agent,
                             model::Profile& profile, std::string wanted,
                             std::function<void(const std::string&)> note)
    : jvm_(jvm),
      vm_(vm),
      agent_(agent),
      frames_(profile.frames),
      wanted_(std::move(wanted)),
      note_(std::move(note)),
      decisions_(wanted_, profile.code.decisions) {
  if (agent == nullptr)
    throw Error("--recompile needs the agent, which is not loaded",
                "Leave it out, or see `vmscope record PID` for the cause.");
  if (!agent->follows_code()) {
    throw Error(
        "--recompile needs JVMTI's code events, which can crash a JVM of this age",
        "Update the JDK, or start the program with `vmscope record -- COMMAND`, which needs no recompiling.");
  }
}

/// By their names within the JVM.
std::set<std::string> Recompilation::find_classes(hotspot::Methods& methods) const {
  const hotspot::Symbols symbols(vm_);
  const hotspot::Field holder = vm_.structs().field({"ConstantPool::_pool_holder"});
  const hotspot::Field name = vm_.structs().field({"Klass::_name"});
  std::set<std::string> classes;
  for (const uint64_t address : methods.addresses()) {
    const hotspot::Method* method = methods.find(address);
    if (method == nullptr || method->is_native ||
        frames_[method->function].name.find(wanted_) == std::string::npos)
      continue;
    classes.insert(symbols.text(vm_.read(vm_.read(method->pool, holder), name)));
  }
  // A lambda's class cannot be retransformed. Its code is a method of the class that has the lambda.
  std::erase_if(classes, [](const std::string& type) {
    return type.empty() || type.find("$$Lambda") != std::string::npos;
  });
  return classes;
}

void Recompilation::start_log() {
  if (vm_.feature_version() < 11)
    return note_("This JVM cannot log its reasons for inlining while it runs, so all reasons are inferred.");
  try {
    log_.emplace(jvm_, vm_, *agent_, hotspot::InliningLog::kSelection);
  } catch (const Error& error) {
    note_(fmt::format("All reasons for inlining are inferred: {}.", error.what()));
  }
}

void Recompilation::discard_code(const std::set<std::string>& classes) {
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), model::class_display_name);
  if (classes.size() > kMostClasses) {
    return note_(
        fmt::format("Nothing is recompiled: `{}` matches methods of {} classes, such as {} and {}. Give more "
                    "of the name.",
                    wanted_, classes.size(), names.front(), names.back()));
  }
  // A JVM knows what code depends on a class only if an agent could redefine classes from its start. From 25
  // on it always does.
  const bool discards_all = vm_.feature_version() < 25;
  note_(fmt::format(
      "Recompiling {}: the JVM pauses briefly and discards {}, so the program is slower until it has warmed "
      "up again. "
      "A call of a method of {} that is running now stays interpreted until it returns.",
      fmt::join(names, ", "),
      discards_all ? "all compiled code if this is the first time, else the code that has those methods in it"
                   : "the code that has those methods in it",
      classes.size() == 1 ? "that class" : "those classes"));
  start_log();
  for (const std::string& type : classes) {
    try {
      retransform_class(jvm_, vm_, type);
    } catch (const Error& error) {
      note_(fmt::format("{} may not be recompiled: {}.", model::class_display_name(type), error.what()));
    }
  }
}

void Recompilation::step(hotspot::Methods& methods, bool last) {
  if (log_) log_->read([&](std::string_view line) { decisions_.add_line(line); });
  if (last || std::exchange(has_begun_, true)) return;
  const std::set<std::string> classes = find_classes(methods);
  if (classes.empty())
    return note_(
        fmt::format("Nothing is recompiled: no compiled code has a method with `{}` in its name.", wanted_));
  discard_code(classes);
}

}  // namespace vmscope::record
