// The least that a JVM can load as an agent. Attached, it returns the number in its options. Given at
// start-up, it says `starting` on stderr and holds the JVM there until a byte arrives on stdin.

#include <stdlib.h>
#include <unistd.h>

int Agent_OnAttach(void* vm, const char* options, void* reserved) {
  (void)vm, (void)reserved;
  return options == NULL ? 0 : (int)strtol(options, NULL, 10);
}

int Agent_OnLoad(void* vm, const char* options, void* reserved) {
  (void)vm, (void)options, (void)reserved;
  static const char kLine[] = "starting\n";
  char go = 0;
  return write(STDERR_FILENO, kLine, sizeof kLine - 1) < 0 || read(STDIN_FILENO, &go, 1) < 0;
}
