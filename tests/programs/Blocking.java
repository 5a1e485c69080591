import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Threads that wait in known ways. Each argument is a scene: see {@link #stage}. Prints {@code ready} once all threads
 * are in place, and exits at the end of its input.
 */
public class Blocking {
  interface Body {
    void run() throws Exception;
  }

  private static final long DAY_MS = 86_400_000L;

  public static void main(String[] scenes) throws Exception {
    for (String scene : scenes) stage(scene);
    System.out.println("ready");
    while (System.in.read() >= 0) {}
    Runtime.getRuntime().halt(0);
  }

  private static void stage(String scene) throws Exception {
    String[] words = scene.split("=");
    int count = words.length > 1 ? Integer.parseInt(words[1]) : 500;
    switch (words[0]) {
      case "monitor-deadlock": deadlock("monitor", new Object(), new Object()); break;
      case "lock-deadlock": deadlock("lock", new ReentrantLock(), new ReentrantLock()); break;
      case "mixed-deadlock": deadlock("mixed", new Object(), new ReentrantLock()); break;
      case "chain": chain(count); break;
      case "read-lock": readLock(); break;
      case "semaphore": start("semaphore", new Semaphore(0)::acquire); break;
      case "latch": start("latch", new CountDownLatch(1)::await); break;
      case "condition": condition(); break;
      case "wait": objectWait(); break;
      case "relock": relock(); break;
      case "sleep": start("sleep", Blocking::sleep); break;
      case "park": park(); break;
      case "static": staticMethods(); break;
      case "class-init": classInit(); break;
      case "odd-name": start("say \"hi\" #1\n\"there\" \u00e9\u4e16", Blocking::sleep); break;
      case "deep": startMany("deep-", count, () -> descend(45)); break;
      case "collect": collect(); break;
      case "virtual": virtualThreads(); break;
      default: throw new IllegalArgumentException(scene);
    }
  }

  /** NAME-a and NAME-b each hold one lock and want the other. */
  private static void deadlock(String name, Object first, Object second) throws Exception {
    Thread b = thread(name + "-b", () -> holding(second, () -> holding(first, Blocking::sleep)));
    awaitRest(start(name + "-a", () -> holding(first, () -> {
      b.start();
      awaitRest(b);
      holding(second, Blocking::sleep);
    })), Thread.State.TIMED_WAITING);
  }

  /** The waiters want chain-outer's monitor, it wants chain-middle's ReentrantLock, and that wants chain-root's monitor. */
  private static void chain(int waiters) throws Exception {
    Object inner = new Object();
    Lock middle = new ReentrantLock();
    Object outer = new Object();
    start("chain-root", () -> holding(inner, Blocking::sleep));
    start("chain-middle", () -> holding(middle, () -> holding(inner, Blocking::sleep)));
    start("chain-outer", () -> holding(outer, () -> holding(middle, Blocking::sleep)));
    startMany("waiter-", waiters, () -> holding(outer, Blocking::sleep));
  }

  private static void readLock() throws Exception {
    ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    start("reader", () -> holding(lock.readLock(), Blocking::sleep));
    start("writer", () -> holding(lock.writeLock(), Blocking::sleep));
  }

  private static void condition() throws Exception {
    Lock lock = new ReentrantLock();
    Condition never = lock.newCondition();
    start("condition", () -> holding(lock, never::await));
  }

  /** wait-holder has the monitor that the other two have given up. */
  private static void objectWait() throws Exception {
    Object monitor = new Object();
    start("wait", () -> holding(monitor, monitor::wait));
    start("wait-timed", () -> holding(monitor, () -> monitor.wait(DAY_MS)));
    start("wait-holder", () -> holding(monitor, Blocking::sleep));
  }

  /** relock has been notified, and cannot return from wait while relock-holder has the monitor. */
  private static void relock() throws Exception {
    Object monitor = new Object();
    start("relock", () -> holding(monitor, monitor::wait));
    start("relock-holder", () -> holding(monitor, () -> {
      monitor.notify();
      sleep();
    }));
  }

  private static void park() throws Exception {
    start("park", () -> { while (true) LockSupport.park(); });
    start("park-timed", () -> { while (true) LockSupport.parkNanos(DAY_MS * 1_000_000); });
  }

  private static void staticMethods() throws Exception {
    start("static-holder", Blocking::sleepInClassMonitor);
    start("static-waiter", Blocking::sleepInClassMonitor);
  }

  private static synchronized void sleepInClassMonitor() throws Exception {
    sleep();
  }

  static class SlowToInitialize {
    static {
      while (!Thread.interrupted()) LockSupport.park();
    }

    static void use() {}
  }

  /** A thread that waits for a class's initializer stays RUNNABLE, so only time tells that it has arrived. */
  private static void classInit() throws Exception {
    start("init-holder", () -> SlowToInitialize.use());
    thread("init-waiter", () -> SlowToInitialize.use()).start();
    Thread.sleep(100);
  }

  /**
   * Needs JDK 21. virtual-0 to virtual-9 are unmounted. virtual-pinned is parked in a class's initializer, which pins
   * it on every JDK, and holds the monitor that the platform thread behind-virtual wants.
   */
  private static void virtualThreads() throws Exception {
    for (int i = 0; i < 10; i++) awaitRest(startVirtual("virtual-" + i, Blocking::sleep));
    Object monitor = new Object();
    awaitRest(startVirtual("virtual-pinned", () -> pinAfterYield(monitor, 9)));
    start("behind-virtual", () -> holding(monitor, Blocking::sleep));
  }

  /** The yield leaves the older of these frames in the heap. */
  private static void pinAfterYield(Object monitor, int depth) throws Exception {
    if (depth > 0) pinAfterYield(monitor, depth - 1);
    Thread.yield();
    holding(monitor, () -> Pinning.use());
  }

  static class Pinning {
    static {
      while (!Thread.interrupted()) LockSupport.park();
    }

    static void use() {}
  }

  /** Has the collector move the objects of threads that are at rest. */
  private static void collect() {
    System.gc();
  }

  private static void descend(int depth) throws Exception {
    if (depth == 0) sleep();
    else descend(depth - 1);
  }

  private static void sleep() throws Exception {
    Thread.sleep(DAY_MS);
  }

  private static void holding(Object lock, Body body) throws Exception {
    if (lock instanceof Lock) {
      ((Lock) lock).lock();
      body.run();
    } else {
      synchronized (lock) {
        body.run();
      }
    }
  }

  private static Runnable unchecked(Body body) {
    return () -> {
      try {
        body.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  private static Thread thread(String name, Body body) {
    return new Thread(null, unchecked(body), name, 256 << 10);
  }

  private static Thread start(String name, Body body) throws Exception {
    Thread thread = thread(name, body);
    thread.start();
    awaitRest(thread);
    return thread;
  }

  /** The first links the code alone, so that the others wait for nothing on their way. */
  private static void startMany(String prefix, int count, Body body) throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(thread(prefix + i, body));
      threads.get(i).start();
      if (i == 0) awaitRest(threads.get(i));
    }
    for (Thread thread : threads) awaitRest(thread);
  }

  private static Thread startVirtual(String name, Body body) throws Exception {
    Class<?> type = Class.forName("java.lang.Thread$Builder");
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Method start = type.getMethod("start", Runnable.class);
    return (Thread) start.invoke(type.getMethod("name", String.class).invoke(builder, name), unchecked(body));
  }

  private static void awaitRest(Thread thread) throws Exception {
    awaitRest(thread, Thread.State.RUNNABLE);
  }

  /** Until the thread is in a state other than RUNNABLE and {@code passing}. */
  private static void awaitRest(Thread thread, Thread.State passing) throws Exception {
    for (Thread.State state; (state = thread.getState()) == Thread.State.RUNNABLE || state == passing; ) {
      Thread.sleep(1);
    }
  }
}
