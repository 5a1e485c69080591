#include "code_events.h"

#include <jvmti.h>

#include <cstdio>
#include <cstring>

#include "clock.h"
#include "gate.h"

namespace vmscope::agent::code_events {
namespace {

using wire::RecordType;

Gate gate;
/// Taken once, and only for these events: that slows every virtual-thread switch for the rest of the JVM's
/// life.
jvmtiEnv* environment = nullptr;

/// Older JVMs can crash when they free a compiled method whose event they have yet to post (JDK-8173361,
/// JDK-8245877, JDK-8268524, JDK-8305165).
bool posts_safely(jvmtiEnv* env) {
  char* version = nullptr;
  if (env->GetSystemProperty("java.vm.version", &version) != JVMTI_ERROR_NONE) return false;
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  std::sscanf(version, "%u.%u.%u", &major, &minor, &patch);  // NOLINT(cert-err34-c): what is missing stays 0
  env->Deallocate(reinterpret_cast<unsigned char*>(version));
  // HotSpot 25.392 is JDK 8u392. From JDK 9 on, the second number is 0.
  if (minor != 0) return major == 25 && minor >= 392;
  return major >= 17 || (major == 11 && patch >= 14);
}

bool set_events(jvmtiEnv* env, jvmtiEventMode mode) {
  bool all_set = true;
  for (const jvmtiEvent event : {JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
                                 JVMTI_EVENT_DYNAMIC_CODE_GENERATED}) {
    all_set = env->SetEventNotificationMode(mode, event, nullptr) == JVMTI_ERROR_NONE && all_set;
  }
  return all_set;
}

/// A notice that finds the ring full is not missed much: the recorder surveys the code cache too.
bool post(RecordType type, const void* address, jint size, jmethodID method = nullptr,
          const char* name = "") {
  constexpr size_t kLongestName = 200;
  const wire::CodeNotice notice{clock_nanos(CLOCK_MONOTONIC), reinterpret_cast<uintptr_t>(address),
                                static_cast<uint64_t>(size), reinterpret_cast<uintptr_t>(method)};
  const size_t length = strnlen(name, kLongestName);
  return gate.pass([&](const Channel& channel) {
    channel.write(type, sizeof notice + length, [&](std::byte* payload) {
      std::memcpy(payload, &notice, sizeof notice);
      std::memcpy(payload + sizeof notice, name, length);
    });
  });
}

void JNICALL on_load(jvmtiEnv* env, jmethodID method, jint size, const void* address, jint /*map_length*/,
                     const jvmtiAddrLocationMap* /*map*/, const void* /*inlining*/) {
  if (post(RecordType::kCodeLoad, address, size, method)) return;
  // Only a thread of the JVM's may switch events off, so `stop` leaves that to this one.
  set_events(env, JVMTI_DISABLE);
  if (gate.channel() != nullptr) set_events(env, JVMTI_ENABLE);  // Another recording has just begun.
}

void JNICALL on_unload(jvmtiEnv* /*env*/, jmethodID /*method*/, const void* address) {
  post(RecordType::kCodeUnload, address, 0);
}

void JNICALL on_stub(jvmtiEnv* /*env*/, const char* name, const void* address, jint size) {
  post(RecordType::kStub, address, size, nullptr, name != nullptr ? name : "");
}

}  // namespace

bool start(JavaVM* vm, const Channel& channel) {
  if (environment == nullptr &&
      vm->GetEnv(reinterpret_cast<void**>(&environment), JVMTI_VERSION_1_0) != JNI_OK)
    return false;
  jvmtiEnv* env = environment;
  const jvmtiCapabilities capabilities{.can_generate_compiled_method_load_events = 1};
  const jvmtiEventCallbacks callbacks{
      .CompiledMethodLoad = on_load, .CompiledMethodUnload = on_unload, .DynamicCodeGenerated = on_stub};
  if (!posts_safely(env) || env->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE ||
      env->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return false;
  }
  gate.open(channel);
  if (!set_events(env, JVMTI_ENABLE)) return false;
  // This names the routines within large stubs. In a VM that is starting it fails, and is not needed.
  env->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  return true;
}

bool stop() {
  gate.shut();
  return gate.wait_until_empty();
}

void forget() {
  gate.shut();
}

}  // namespace vmscope::agent::code_events
