import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;

/** `Stresses NAME` does one thing that profilers get wrong. */
public class Stresses {
  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

  private static void burnFor(long millis) {
    for (long end = Script.deadline(millis); System.nanoTime() < end; ) Script.burn(1000);
  }

  private static void descend(int depth) {
    if (depth > 1) descend(depth - 1);
    else burnFor(500);
  }

  private static void shallowThenDeep(int depth) {
    briefWork(CLOCK.getCurrentThreadCpuTime() + 500000000);
    descend(depth);
  }

  private static int overflow(int depth) {
    return overflow(depth + 1) + 1;
  }

  private static void overflowRepeatedly() {
    int caught = 0;
    for (long end = Script.deadline(600); System.nanoTime() < end; ) {
      try {
        overflow(0);
      } catch (StackOverflowError e) {
        caught++;
      }
    }
    System.out.println("caught " + caught);
  }

  private static void briefWork(long nanos) {
    while (CLOCK.getCurrentThreadCpuTime() < nanos) Script.burn(500);
  }

  /** Prints `cpu NANOS`, the sum for all the threads. */
  private static void startBriefThreads(int count, long nanos) throws Exception {
    AtomicLong total = new AtomicLong();
    for (int i = 0; i < count; i++) {
      Script.start("brief-" + i, () -> {
        briefWork(nanos);
        total.addAndGet(CLOCK.getCurrentThreadCpuTime());
      }).join();
    }
    System.out.println("cpu " + total);
  }

  private static void steadyWork() {
    briefWork(CLOCK.getCurrentThreadCpuTime() + 1000000000);
  }

  private static void runBesideBriefThreads() throws Exception {
    Thread starter = Script.start("starter", () -> startBriefThreads(500, 1000000));
    steadyWork();
    starter.join();
  }

  public static class Generation0000 implements Runnable {
    public void run() {
      for (int i = 0; i < 3000; i++) step();
    }

    private long value;

    private void step() {
      for (int i = 0; i < 1000; i++) value = value * 31 + i;
    }
  }

  /** Runs classes that differ only in their rising number, and has each unloaded before the next. */
  private static void runGenerations() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream file = Stresses.class.getResourceAsStream("Stresses$Generation0000.class")) {
      for (int next; (next = file.read()) >= 0; ) bytes.write(next);
    }
    String template = new String(bytes.toByteArray(), StandardCharsets.ISO_8859_1);
    for (int number = 1; number <= 12; number++) {
      runGeneration(template.replace("Generation0000", "Generation" + (1000 + number)));
      System.gc();
      System.gc();
    }
  }

  private static void runGeneration(String classFile) throws Exception {
    byte[] bytes = classFile.getBytes(StandardCharsets.ISO_8859_1);
    Class<?> generation = new ClassLoader() {
      final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
    }.defined;
    Runnable instance = (Runnable) generation.getConstructor().newInstance();
    for (long end = Script.deadline(100); System.nanoTime() < end; ) instance.run();
  }

  private static void runVirtualThread() throws Exception {
    Runnable work = () -> {
      burnFor(200);
      afterYield();
    };
    ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work)).join();
  }

  private static void afterYield() {
    for (long end = Script.deadline(400); System.nanoTime() < end; Thread.yield()) Script.burn(200);
  }

  private static void allocate() {
    Object[] kept = new Object[200000];
    for (long end = Script.deadline(700); System.nanoTime() < end; ) {
      for (int i = 0; i < kept.length; i++) kept[i] = new int[i % 32];
    }
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("short-life")) {
      burnFor(150);
      return;
    }
    Script.awaitStart();
    switch (args[0]) {
      case "burn": burnFor(Long.parseLong(args[1])); break;
      case "deep": descend(2000); break;
      case "shallow-then-deep": shallowThenDeep(Integer.parseInt(args[1])); break;
      case "overflow": overflowRepeatedly(); break;
      case "brief-threads": startBriefThreads(Integer.parseInt(args[1]), Long.parseLong(args[2])); break;
      case "beside-brief-threads": runBesideBriefThreads(); break;
      case "generations": runGenerations(); break;
      case "virtual": runVirtualThread(); break;
      case "allocate": Script.start("a long name with \u00e9, \u4e16 and \ud83d\ude00", Stresses::allocate).join(); break;
      default: throw new IllegalArgumentException(args[0]);
    }
    Script.awaitEnd();
  }
}
