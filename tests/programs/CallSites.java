/** Reaches Probe by every kind of call, from a loop that is entered once and so is compiled on the stack. */
public class CallSites {
  interface Step {
    void take();
  }

  static class Plain implements Step {
    public void take() {
      Probe.hit();
    }
  }

  static class Locked implements Step {
    public synchronized void take() {
      small();
    }
  }

  static class Constructed {
    Constructed() {
      small();
      Probe.hit();
    }
  }

  private static final Step[] STEPS = {new Plain(), new Locked(), () -> recurse(3), Constructed::new};

  private static void small() {
    smaller();
  }

  private static void smaller() {
    Probe.hit();
  }

  private static void recurse(int depth) {
    if (depth > 0) recurse(depth - 1);
    else manyArguments(1, 2, 3, 4, 5, 6, 7, 8.0, "9");
  }

  private static void manyArguments(int a, long b, int c, long d, int e, long f, int g, double h, String i) {
    // A line that is long in bytecodes, far from the one before, and a jump back: all need the line table's escape.
    Script.sink += a * b + c * d + e * f + g * (long) h + i.length() + a * b + c * d + e * f + g * (long) h + a * d;
    for (int turn = 0;
        turn < 1;
        small()) {
      turn++;
      try {
        Probe.hit();
      } finally {
        smaller();
      }
    }
  }

  /** Warms up, works for the recording, and goes round once more for the report. */
  private static void drive() throws Exception {
    long end = Long.MAX_VALUE;
    for (int round = 0; ; round++) {
      for (Step step : STEPS) step.take();
      if (Probe.reports) return;
      end = advance(round, end);
    }
  }

  private static long advance(int round, long end) throws Exception {
    Probe.reports = System.nanoTime() > end;
    if (round != 30000) return end;
    Script.awaitStart();
    Probe.rounds = 300;
    return Script.deadline(400);
  }

  public static void main(String[] args) throws Exception {
    drive();
    Script.awaitEnd();
  }
}
