/**
 * Prints `ready`. On a line of input it prints `pausing`, keeps the JVM from finishing a safepoint for about
 * `args[0]` seconds, and prints `resumed`. It exits when the input ends. Needs -Xbatch, -XX:-TieredCompilation
 * and -XX:+UseSerialGC, under which a counted loop has no safepoint poll.
 */
public class LongPause {
  static volatile long sink;

  static void spin(int rounds) {
    long value = 1;
    for (int i = 0; i < rounds; i++) {
      for (int j = 0; j < 1000; j++) value = value * value + j;
    }
    sink = value;
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 20000; i++) spin(2);
    long fastest = Long.MAX_VALUE;
    for (int i = 0; i < 20; i++) {
      long start = System.nanoTime();
      spin(1000);
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    int rounds = (int) (Double.parseDouble(args[0]) * 1e12 / fastest);
    System.out.println("ready");
    System.in.read();

    new Thread(() -> spin(rounds)).start();
    Thread.sleep(100);
    System.out.println("pausing");
    System.gc();
    System.out.println("resumed");
    while (System.in.read() >= 0) {}
  }
}
