#include "retransform.h"

#include <jvmti.h>

#include <cstring>

namespace vmscope::agent {
namespace {

using Result = wire::RetransformResult;

bool has_signature(jvmtiEnv* env, jclass type, const char* signature) {
  char* own = nullptr;
  if (env->GetClassSignature(type, &own, nullptr) != JVMTI_ERROR_NONE) return false;
  const bool equal = std::strcmp(own, signature) == 0;
  env->Deallocate(reinterpret_cast<unsigned char*>(own));
  return equal;
}

Result retransform_matching(jvmtiEnv* env, const char* signature) {
  jint count = 0;
  jclass* classes = nullptr;
  if (env->GetLoadedClasses(&count, &classes) != JVMTI_ERROR_NONE) return Result::kRefused;
  jint matching = 0;
  for (jint i = 0; i < count; ++i) {
    if (has_signature(env, classes[i], signature)) classes[matching++] = classes[i];
  }
  Result result = Result::kNoSuchClass;
  if (matching > 0) {
    // Asked for last: the JVM keeps more records from the moment that any agent has this.
    const jvmtiCapabilities capabilities{.can_retransform_classes = 1};
    const bool done = env->AddCapabilities(&capabilities) == JVMTI_ERROR_NONE &&
                      env->RetransformClasses(matching, classes) == JVMTI_ERROR_NONE;
    result = done ? Result::kDone : Result::kRefused;
  }
  env->Deallocate(reinterpret_cast<unsigned char*>(classes));
  return result;
}

}  // namespace

Result retransform(JavaVM* vm, const char* signature) {
  // An environment of its own, so that the capability goes with it.
  jvmtiEnv* env = nullptr;
  JNIEnv* jni = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_6) != JNI_OK ||
      vm->GetEnv(reinterpret_cast<void**>(&env), JVMTI_VERSION_1_1) != JNI_OK) {
    return Result::kRefused;
  }
  Result result = Result::kRefused;
  // The frame lets go of the references to all classes, which would keep them from being unloaded.
  if (jni->PushLocalFrame(0) == JNI_OK) {
    result = retransform_matching(env, signature);
    jni->PopLocalFrame(nullptr);
  }
  env->DisposeEnvironment();
  return result;
}

}  // namespace vmscope::agent
