/** `NativeCalls LIBRARY MODE` goes back and forth between Java and native_calls.cpp. */
public class NativeCalls {
  private static native void callBack();

  private static native void withoutUnwindTables();

  private static native void callFromNativeThread();

  private static native void onAnotherStack();

  /** Handles the signals that a profiler may want, and returns how often that handler has run. */
  private static native int takeSignals();

  private static void calledBack() {
    for (long end = Script.deadline(10); System.nanoTime() < end; ) withoutUnwindTables();
  }

  private static void calledFromNativeThread() {
    for (long end = Script.deadline(200); System.nanoTime() < end; ) Script.burn(1000);
  }

  /** One deep stack keeps perf's copies at their full size, which a deoptimisation on the native thread needs. */
  private static void descend(int depth) {
    if (depth > 0) descend(depth - 1);
    else for (long end = Script.deadline(20); System.nanoTime() < end; ) {}
  }

  public static void main(String[] args) throws Exception {
    System.load(args[0]);
    if (args[1].equals("signals-first")) takeSignals();
    Script.awaitStart();
    if (args[1].equals("signals-later")) takeSignals();
    descend(250);
    for (int i = 0; i < 40; i++) callBack();
    if (args[1].equals("stacks")) {
      callFromNativeThread();
      onAnotherStack();
    } else {
      System.out.println("handled " + takeSignals());
    }
    Script.awaitEnd();
  }
}
