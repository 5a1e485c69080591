import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/**
 * Two threads, one older than the recording, divide their time between three methods in bursts of random length.
 * Each prints `cpu THREAD METHOD NANOS` as its own CPU clock has it.
 */
public class CpuSplit {
  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

  private static void burnUntil(long end) {
    while (CLOCK.getCurrentThreadCpuTime() < end) Script.burn(2000);
  }

  private static void alpha(long end) {
    burnUntil(end);
  }

  private static void beta(long end) {
    burnUntil(end);
  }

  private static void gamma(long end) {
    burnUntil(end);
  }

  private static void divide(long totalMillis, int... weights) {
    Random random = new Random(totalMillis);
    long[] spent = new long[3];
    for (int turn = 0; spent[0] + spent[1] + spent[2] < totalMillis * 1000000; turn = (turn + 1) % 3) {
      long start = CLOCK.getCurrentThreadCpuTime();
      long end = start + weights[turn] * (long) random.nextInt(1000000);
      if (turn == 0) alpha(end);
      if (turn == 1) beta(end);
      if (turn == 2) gamma(end);
      spent[turn] += CLOCK.getCurrentThreadCpuTime() - start;
    }
    String[] methods = {"alpha", "beta", "gamma"};
    for (int i = 0; i < 3; i++) {
      System.out.println("cpu " + Thread.currentThread().getName() + " CpuSplit." + methods[i] + " " + spent[i]);
    }
  }

  public static void main(String[] args) throws Exception {
    CountDownLatch go = new CountDownLatch(1);
    Thread early = Script.start("started-before-the-recording", () -> {
      go.await();
      divide(1000, 7, 2, 1);
    });
    Script.awaitStart();
    go.countDown();
    Script.start("started-during-the-recording", () -> divide(600, 1, 1, 6)).join();
    early.join();
    Script.awaitEnd();
  }
}
