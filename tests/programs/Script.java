import java.io.IOException;

/** Lets a test say when a program does the work that is to be recorded, and when it may exit. */
final class Script {
  interface Work {
    void run() throws Exception;
  }

  static volatile long sink;

  /** Prints `ready` and waits for a line of input. */
  static void awaitStart() throws IOException {
    System.out.println("ready");
    while (System.in.read() > '\n') {}
  }

  /** Prints `done` and waits for the end of the input. */
  static void awaitEnd() throws IOException {
    System.out.println("done");
    while (System.in.read() >= 0) {}
  }

  static long deadline(long millis) {
    return System.nanoTime() + millis * 1000000;
  }

  static Thread start(String name, Work work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }, name);
    thread.start();
    return thread;
  }

  static void burn(int rounds) {
    for (long i = 0; i < rounds; i++) sink += i;
  }
}
