/** Lets a workload loop without looking at the clock. */
final class Lifetime {
  /** Prints `ready`, and exits with status 0 once `seconds` have passed. */
  static void start(String seconds) {
    long millis = (long) (Double.parseDouble(seconds) * 1000);
    Thread timer = new Thread(() -> {
      try {
        Thread.sleep(millis);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      System.exit(0);
    }, "lifetime");
    timer.setDaemon(true);
    timer.start();
    System.out.println("ready");
  }
}
