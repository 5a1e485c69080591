// An agent that writes JVMTI's own account of all compiled code to the file that its option names:
//
//     method ADDRESS
//     OFFSET Lclass;.method(descriptor)@BCI ...      for each entry of the inline record, innermost first

#include <jvmti.h>
#include <jvmticmlr.h>

#include <fstream>
#include <map>
#include <string>
#include <thread>

namespace {

std::ofstream out;
std::thread::id replaying_thread;

std::string taken(jvmtiEnv* env, char* text) {
  std::string copy = text != nullptr ? text : "";
  env->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

const std::string& name_of(jvmtiEnv* env, JNIEnv* jni, jmethodID method) {
  static std::map<jmethodID, std::string> names;
  std::string& known = names[method];
  if (!known.empty()) return known;
  jclass holder = nullptr;
  char* type = nullptr;
  char* name = nullptr;
  char* descriptor = nullptr;
  env->GetMethodDeclaringClass(method, &holder);
  env->GetClassSignature(holder, &type, nullptr);
  env->GetMethodName(method, &name, &descriptor, nullptr);
  jni->DeleteLocalRef(holder);
  return known = taken(env, type) + '.' + taken(env, name) + taken(env, descriptor);
}

void JNICALL on_load(jvmtiEnv* env, jmethodID /*method*/, jint /*size*/, const void* address,
                     jint /*map_length*/, const jvmtiAddrLocationMap* /*map*/, const void* records) {
  void* jni = nullptr;
  if (std::this_thread::get_id() != replaying_thread ||
      env->GetEnvironmentLocalStorage(&jni) != JVMTI_ERROR_NONE)
    return;
  out << "method " << reinterpret_cast<uintptr_t>(address) << '\n';
  const auto* record = static_cast<const jvmtiCompiledMethodLoadInlineRecord*>(records);
  for (jint i = 0; record != nullptr && i < record->numpcs; ++i) {
    const PCStackInfo& entry = record->pcinfo[i];
    out << static_cast<const char*>(entry.pc) - static_cast<const char*>(address);
    for (jint depth = 0; depth < entry.numstackframes; ++depth)
      out << ' ' << name_of(env, static_cast<JNIEnv*>(jni), entry.methods[depth]) << '@' << entry.bcis[depth];
    out << '\n';
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): JVMTI's name
extern "C" JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  jvmtiEnv* env = nullptr;
  void* jni = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JVMTI_VERSION_1_0) != JNI_OK ||
      vm->GetEnv(&jni, JNI_VERSION_1_6) != JNI_OK)
    return 1;
  const jvmtiCapabilities capabilities{.can_generate_compiled_method_load_events = 1};
  const jvmtiEventCallbacks callbacks{.CompiledMethodLoad = on_load};
  out.open(options);
  replaying_thread = std::this_thread::get_id();
  env->SetEnvironmentLocalStorage(jni);
  env->AddCapabilities(&capabilities);
  env->SetEventCallbacks(&callbacks, sizeof callbacks);
  env->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, nullptr);
  const jvmtiError error = env->GenerateEvents(JVMTI_EVENT_COMPILED_METHOD_LOAD);
  env->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, nullptr);
  out.close();
  return error;
}
