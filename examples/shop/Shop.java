package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * `Shop SECONDS` is a small web shop under load: three threads serve requests while a fourth archives orders.
 * It holds one performance mistake. examples/README.md says where.
 */
public final class Shop {
  private static final int SERVER_THREADS = 3;

  public static void main(String[] args) throws InterruptedException {
    long seconds = args.length > 0 ? Long.parseLong(args[0]) : 60;
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    Catalog catalog = new Catalog(new Random(1));
    Archive archive = new Archive();
    Server server = new Server(catalog, new Checkout(catalog, new FraudCheck(), archive));

    List<Thread> threads = new ArrayList<>();
    for (int i = 1; i <= SERVER_THREADS; i++) {
      Visitor visitor = new Visitor(new Random(i));
      threads.add(repeat("http-worker-" + i, deadline, () -> server.handle(visitor.nextRequest())));
    }
    threads.add(repeat("order-archiver", deadline, archive::storeBatch));
    for (Thread thread : threads) thread.join();
    System.out.printf("Served %d requests and archived %d orders.%n", server.served(), archive.stored());
  }

  private static Thread repeat(String name, long deadline, Runnable step) {
    Thread thread = new Thread(() -> {
      while (System.nanoTime() - deadline < 0) step.run();
    }, name);
    thread.start();
    return thread;
  }
}
