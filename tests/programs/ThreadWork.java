import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** `ThreadWork SCENE MILLIS` follows Script. Its threads are busy in ways whose shares are known. */
public class ThreadWork {
  private static final List<Thread> threads = new ArrayList<>();
  private static final Object monitor = new Object();
  private static final ReentrantLock lock = new ReentrantLock();
  private static final AtomicLong monitorWaits = new AtomicLong();
  private static final AtomicLong lockWaits = new AtomicLong();
  private static volatile boolean running = true;
  private static volatile Object garbage;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("contention")) contend();
    if (args[0].equals("churn")) churn();
    if (args[0].equals("spinning-holder")) spinningHolder();
    Script.awaitStart();
    monitorWaits.set(0);
    lockWaits.set(0);
    if (args[0].equals("shares")) shares();
    if (args[0].equals("lives")) lives();
    if (args[0].equals("virtual")) virtual();
    Thread.sleep(Long.parseLong(args[1]));
    running = false;
    for (Thread thread : threads) thread.join();
    // A join returns before the native thread has ended.
    if (args[0].equals("lives")) Thread.sleep(300);
    System.out.println("monitor " + monitorWaits + "\nlock " + lockWaits);
    Script.awaitEnd();
  }

  private static void repeat(String name, Script.Work work) {
    threads.add(Script.start(name, () -> {
      while (running) work.run();
    }));
  }

  static void compute(long millis) {
    for (long end = Script.deadline(millis); System.nanoTime() < end; ) Script.burn(2000);
  }

  /** Prints the nanoseconds that `worker` spent on each activity, and how many timed calls returned early. */
  private static void shares() throws IOException {
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
    Socket peer = server.accept();
    client.setTcpNoDelay(true);
    peer.setTcpNoDelay(true);
    Script.start("echo", () -> {
      for (InputStream in = peer.getInputStream(); in.read() >= 0; peer.getOutputStream().write(1)) Thread.sleep(9);
    });
    threads.add(Script.start("worker", () -> {
      long[] spent = new long[3];
      OutputStream out = client.getOutputStream();
      for (long last = System.nanoTime(); running; ) {
        for (int activity = 0; activity < 3; activity++) {
          if (activity == 0) Thread.sleep(15);
          if (activity == 1) compute(6);
          if (activity == 2) out.write(1);
          if (activity == 2) client.getInputStream().read();
          spent[activity] -= last - (last = System.nanoTime());
        }
      }
      client.close();
      System.out.println("spent " + spent[0] + " " + spent[1] + " " + spent[2]);
    }));
    Selector selector = Selector.open();
    server.setSoTimeout(200);
    timed("select", () -> selector.select(200));
    timed("accept", () -> {
      try {
        server.accept();
      } catch (SocketTimeoutException expected) {
        // Nobody connects.
      }
    });
  }

  private static void timed(String name, Script.Work call) {
    repeat(name, () -> {
      long start = System.nanoTime();
      call.run();
      System.out.println("timed " + (System.nanoTime() - start) / 1000000);
    });
  }

  /** For a monitor and for a lock: one slow holder, which sleeps or computes, and five quick ones. */
  private static void contend() {
    repeat("slow-monitor", () -> {
      synchronized (monitor) {
        slowSleep();
      }
      Thread.sleep(1);
    });
    repeat("slow-lock", () -> {
      lock.lock();
      slowCompute();
      lock.unlock();
      Thread.sleep(1);
    });
    for (int i = 0; i < 5; i++) {
      repeat("quick-monitor-" + i, () -> {
        long start = System.nanoTime();
        synchronized (monitor) {
          monitorWaits.addAndGet(System.nanoTime() - start);
        }
        Thread.sleep(1);
      });
      repeat("quick-lock-" + i, () -> {
        long start = System.nanoTime();
        lock.lock();
        lockWaits.addAndGet(System.nanoTime() - start);
        lock.unlock();
        Thread.sleep(1);
      });
    }
  }

  private static void slowSleep() throws InterruptedException {
    Thread.sleep(30);
  }

  private static void slowCompute() {
    for (long end = Script.deadline(30); System.nanoTime() < end; ) Script.burn(200000);
  }

  private static void spinningHolder() throws InterruptedException {
    repeat("spinner", () -> {
      synchronized (monitor) {
        while (running) Script.sink++;
      }
    });
    Thread.sleep(300);
    repeat("behind-spinner", () -> {
      synchronized (monitor) {
        Script.sink++;
      }
    });
    Thread.sleep(50);
  }

  /** Takes two locks in opposite orders, but never one within the other. Threads and objects come and go. */
  private static void churn() {
    Object[] monitors = {new Object(), new Object()};
    for (int i = 0; i < 8; i++) {
      int first = i % 2;
      repeat("churn-locker-" + i, () -> {
        for (int k = first; k < first + 2; k++) {
          synchronized (monitors[k % 2]) {
            lock.lock();
            LockSupport.parkNanos(1000);
            lock.unlock();
          }
        }
      });
    }
    repeat("churn-starter-0", () -> {
      List<Thread> some = new ArrayList<>();
      for (int i = 0; i < 20; i++) some.add(Script.start("churn-short-" + Script.sink++, () -> Thread.sleep(2)));
      for (Thread thread : some) thread.join();
    });
    repeat("churn-allocator-0", () -> {
      for (int i = 0; i < 1000; i++) garbage = new byte[4000];
      Thread.sleep(1);
    });
  }

  private static void lives() throws InterruptedException {
    for (int i = 0; i < 20; i++) Script.start("brief", () -> {}).join();
    threads.add(Script.start("before", () -> {
      Thread.sleep(300);
      Thread.currentThread().setName("after, with a name that is long");
      while (running) Thread.sleep(10);
    }));
  }

  private static void virtual() throws Exception {
    for (String name : new String[] {"first", "second"}) {
      Runnable work = () -> {
        while (running) {
          if (name.equals("first")) firstWork();
          else secondWork();
          Thread.yield();
        }
      };
      Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
      thread.setName(name);
      threads.add(thread);
    }
  }

  private static void firstWork() {
    compute(2);
  }

  private static void secondWork() {
    compute(2);
  }
}
