import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * Measures the time that is taken from a thread. At the bottom of a compiled call chain it reads the clock every
 * 0.4 microseconds, and sums the gaps. It answers each line of input with one line:
 *
 * <pre>
 * spin DEPTH NANOS           the nanoseconds lost in gaps
 * floor KIND INTERVAL_NANOS  0, or errno
 * stop                       the samples that the floor took
 * </pre>
 */
public class CallChain {
  private static final long STEP_NANOS = 400;
  private static final long GAP_NANOS = 1500;

  private static int workPerStep = 100;
  private static long sink;

  private static native int startFloor(int kind, long intervalNanos);

  private static native long stopFloor();

  private static long descend(int depth, long nanos) {
    return depth <= 1 ? leaf(nanos) : descend(depth - 1, nanos);
  }

  private static long leaf(long nanos) {
    long lost = 0;
    long previous = System.nanoTime();
    for (long end = previous + nanos; previous < end; ) {
      work(workPerStep);
      long now = System.nanoTime();
      // Without a branch, so that the first gap does not deoptimise this method.
      lost += (now - previous - STEP_NANOS) & (GAP_NANOS - (now - previous)) >> 63;
      previous = now;
    }
    return lost;
  }

  private static void work(int rounds) {
    long value = sink;
    for (int i = 0; i < rounds; i++) value = value * value + i;
    sink = value;
  }

  private static void warmUp() {
    for (int i = 0; i < 30000; i++) descend(3, 2000);
    long fastest = Long.MAX_VALUE;
    for (int i = 0; i < 200; i++) {
      long start = System.nanoTime();
      work(100000);
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    workPerStep = (int) (STEP_NANOS * 100000 / fastest);
  }

  private static long answer(String[] words) {
    switch (words[0]) {
      case "spin":
        return descend(Integer.parseInt(words[1]), Long.parseLong(words[2]));
      case "floor":
        return startFloor(Integer.parseInt(words[1]), Long.parseLong(words[2]));
      case "stop":
        return stopFloor();
      default:
        throw new IllegalArgumentException(words[0]);
    }
  }

  public static void main(String[] args) throws Exception {
    System.load(args[0]);
    warmUp();
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) System.out.println("answer " + answer(line.split(" ")));
  }
}
