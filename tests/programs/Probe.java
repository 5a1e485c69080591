/** A leaf that takes time, and on request prints `stack ...` with its callers as the JVM itself sees them. */
final class Probe {
  static volatile boolean reports;
  static volatile int rounds = 10;

  static void hit() {
    if (reports) report();
    for (int i = 0; i < rounds; i++) Script.sink += i;
  }

  private static void report() {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    StringBuilder line = new StringBuilder("stack ");
    for (int i = frames.length - 1; i >= 2; i--) {
      line.append(frames[i].getClassName()).append('.').append(frames[i].getMethodName());
      line.append(':').append(Math.max(frames[i].getLineNumber(), 0)).append(';');
    }
    System.out.println(line);
  }
}
