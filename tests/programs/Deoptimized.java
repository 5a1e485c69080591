/** Runs Probe below a compiled frame that the loading of a class has just invalidated. */
public class Deoptimized {
  static class Only {
    void call() throws Exception {
      inner();
    }
  }

  static class Second extends Only {
    void call() {}
  }

  private static volatile boolean invalidates;

  private static void outer(Only only) throws Exception {
    only.call();
  }

  private static void inner() throws Exception {
    if (!invalidates) return;
    Class.forName("Deoptimized$Second");
    Script.awaitStart();
    Probe.rounds = 1000;
    for (long end = Script.deadline(300); !Probe.reports; Probe.hit()) Probe.reports = System.nanoTime() > end;
  }

  public static void main(String[] args) throws Exception {
    Only only = new Only();
    for (int i = 0; i < 20000; i++) outer(only);
    invalidates = true;
    outer(only);
    Script.awaitEnd();
  }
}
