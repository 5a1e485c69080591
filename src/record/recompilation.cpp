#include "record/recompilation.h"

#include <fmt/format.h>

#include <set>

#include "hotspot/code/retransform_risks.h"
#include "model/descriptors.h"
#include "model/java_names.h"
#include "os/error.h"
#include "record/agent_loader.h"

namespace vmscope::record {
namespace {

constexpr size_t kMostClasses = 5;
constexpr Nanos kWatchingTime = std::chrono::milliseconds(300);

}  // namespace

Recompilation::Recompilation(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink* agent,
                             model::Profile& profile, const Settings& settings,
                             std::function<void(const std::string&)> note)
    : jvm_(jvm),
      vm_(vm),
      agent_(agent),
      frames_(profile.frames),
      wanted_(settings.recompile.value_or("")),
      note_(std::move(note)),
      decisions_(wanted_.substr(0, wanted_.find('(')), profile.code.decisions),
      is_forced_(settings.force),
      begin_at_(os::now() + (is_forced_
                                 ? Nanos()
                                 : std::min(kWatchingTime, settings.duration.value_or(Nanos::max()) / 4))) {
  if (agent == nullptr)
    throw Error("--recompile needs the agent, which is not loaded",
                "Leave it out, or see `vmscope record PID` for the cause.");
  if (!agent->follows_code()) {
    throw Error(
        "--recompile needs JVMTI's code events, which can crash a JVM of this age",
        "Update the JDK, or start the program with `vmscope record -- COMMAND`, which needs no recompiling.");
  }
}

void Recompilation::note_sample(uint64_t pc) {
  if (!has_begun_) sampled_pcs_.push_back(pc);
}

Recompilation::Classes Recompilation::find_classes(hotspot::Methods& methods) const {
  const hotspot::Symbols symbols(vm_);
  const hotspot::Field signature = vm_.structs().field({"ConstMethod::_signature_index"});
  const hotspot::Field const_method = vm_.structs().field({"Method::_constMethod"});
  const std::string_view name_part = std::string_view(wanted_).substr(0, wanted_.find('('));
  std::map<model::Match, Classes> found;
  for (const uint64_t address : methods.addresses()) {
    const hotspot::Method* method = methods.find(address);
    if (method == nullptr || frames_[method->function].name.find(name_part) == std::string::npos) continue;
    const std::string descriptor =
        symbols.pool_entry(method->pool, vm_.read(vm_.read(address, const_method), signature));
    const model::Match match = model::match_method(wanted_, frames_[method->function].name, descriptor);
    if (match == model::Match::kNone) continue;
    const uint64_t holder = hotspot::holder_of(vm_, *method);
    const std::string name = symbols.text(vm_.read(holder, vm_.structs().field({"Klass::_name"})));
    Classes& classes = found[match];
    // A lambda's class cannot be retransformed. Its code is a method of the class that has the lambda.
    if (!method->is_native && !name.empty() && name.find("$$Lambda") == std::string::npos)
      classes[holder] = name;
  }
  return found.empty() ? Classes() : found.rbegin()->second;
}

std::optional<std::string> Recompilation::objection(const Classes& classes, hotspot::Methods& methods) const {
  if (classes.empty()) return fmt::format("no compiled code has a method that `{}` matches.", wanted_);
  std::set<std::string> names;
  for (const auto& [address, name] : classes) names.insert(model::class_display_name(name));
  if (names.size() > kMostClasses) {
    return fmt::format("`{}` matches methods of {} classes, such as {} and {}. Give more of the name.",
                       wanted_, names.size(), *names.begin(), *names.rbegin());
  }
  for (const auto& [address, name] : classes) {
    if (!hotspot::would_lose_parameter_names(vm_, address)) continue;
    return fmt::format(
        "this JVM would forget the names of the parameters in {}, which the program may read by reflection.",
        model::class_display_name(name));
  }
  for (const hotspot::Method& loop : is_forced_ ? std::vector<hotspot::Method>()
                                                : hotspot::tight_running_loops(vm_, methods, sampled_pcs_)) {
    if (!classes.contains(hotspot::holder_of(vm_, loop))) continue;
    return fmt::format(
        "{} is in a hot loop, and would be interpreted until it returns: many times slower, and maybe for "
        "good. --force does it anyway.",
        frames_[loop.function].name);
  }
  return std::nullopt;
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

void Recompilation::discard_code(const Classes& classes) {
  std::set<std::string> types, names;
  for (const auto& [address, type] : classes) {
    types.insert(type);
    names.insert(model::class_display_name(type));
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
      names.size() == 1 ? "that class" : "those classes"));
  start_log();
  for (const std::string& type : types) {
    try {
      retransform_class(jvm_, vm_, type);
    } catch (const Error& error) {
      note_(fmt::format("{} may not be recompiled: {}.", model::class_display_name(type), error.what()));
    }
  }
}

void Recompilation::step(hotspot::Methods& methods, bool last) {
  if (log_) log_->read([&](std::string_view line) { decisions_.add_line(line); });
  if (last || os::now() < begin_at_ || std::exchange(has_begun_, true)) return;
  const Classes classes = find_classes(methods);
  if (const auto reason = objection(classes, methods)) return note_("Nothing is recompiled: " + *reason);
  discard_code(classes);
}

}  // namespace vmscope::record
