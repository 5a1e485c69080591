import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/**
 * `Kernels MILLIS` has loops whose machine code is known. Run it with -Xbatch and
 * -XX:CompileCommand=dontinline,Kernels::*. They are compiled before `ready`, but for `late*`. After it, `late`
 * and `vectorised` run for that much CPU time, and `divides` and two threads of `locks` for twice as much.
 */
public class Kernels {
  static final int SIZE = 1024;
  static final Object LOCK = new Object();
  static final int[] A = new int[SIZE], B = new int[SIZE], SHUFFLED = new int[SIZE], FEW = new int[8];
  static final Object[] OBJECTS = new Object[SIZE];
  static final Shape[] MIXED = new Shape[SIZE], SQUARES = new Shape[SIZE];
  static final Node[] NODES = new Node[SIZE];
  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  static long guarded;

  interface Shape {
    int sides();
  }

  static class Triangle implements Shape {
    public int sides() { return 3; }
  }

  static class Square implements Shape {
    public int sides() { return 4; }
  }

  static class Pentagon implements Shape {
    public int sides() { return 5; }
  }

  static final class Node {
    Node next;
    int value;

    int mix(int hash) {
      return (hash * value) ^ (hash >>> 3);
    }
  }

  static void vectorised(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) a[i] += b[i];
  }

  /** Each step needs the last, so it cannot be vectorised. Its range checks can be hoisted. */
  static int scalar(int[] a) {
    int hash = 0;
    for (int i = 0; i < a.length; i++) hash = (hash >>> 3) ^ (hash + a[i]);
    return hash;
  }

  /** The step of its counter is no unroll factor: the call keeps it from being unrolled. */
  static int strided(int[] a) {
    int sum = 0;
    for (int i = 0; i < a.length; i += 4) sum += callee(a[i]);
    return sum;
  }

  static int callee(int x) {
    return x + 1;
  }

  static int indirect(int[] a, int[] indexes) {
    int sum = 0;
    for (int i = 0; i < indexes.length; i++) sum += a[indexes[i]];
    return sum;
  }

  static int divides(int rounds, int divisor) {
    int rest = 1;
    for (int i = 0; i < rounds; i++) rest = (rest + 0x3ff00003) / divisor;
    return rest;
  }

  static double floating(double x, int rounds) {
    for (int i = 0; i < rounds; i++) x = -Math.abs(x * 1.25 + 0.5) * 0.75;
    return x;
  }

  static void allocates(Object[] into) {
    for (int i = 0; i < into.length; i++) into[i] = new long[24];
  }

  static void locks(int rounds) {
    for (int i = 0; i < rounds; i++) {
      synchronized (LOCK) {
        guarded += callee(i);
      }
    }
  }

  static int megamorphic(Shape[] shapes) {
    int sum = 0;
    for (Shape shape : shapes) sum += shape.sides();
    return sum;
  }

  static int monomorphic(Shape[] shapes) {
    int sum = 0;
    for (Shape shape : shapes) sum += shape.sides();
    return sum;
  }

  /** C2 clears the part of the new array that the copy does not fill. */
  static void grows(Object[] into, int[] from, int length) {
    for (int i = 0; i < into.length; i += 64) into[i] = Arrays.copyOf(from, length);
  }

  static int casts(Object[] objects) {
    int sum = 0;
    for (Object object : objects) sum += object instanceof Square ? 1 : ((Shape) object).hashCode() & 1;
    return sum;
  }

  static void links(Node[] nodes) {
    for (int i = 1; i < nodes.length; i++) nodes[i - 1].next = nodes[i];
  }

  /** No access follows the test for null, so a fault cannot stand in for it. */
  static int nullChecks(Node[] nodes) {
    int sum = 0;
    for (Node node : nodes) {
      node.getClass();
      sum += callee(sum);
    }
    return sum;
  }

  static int switches(int[] a) {
    int x = 0;
    for (int value : a) {
      switch (value % 24) {
        case 0: x += 3; break;
        case 1: x ^= 5; break;
        case 2: x -= 7; break;
        case 3: x *= 11; break;
        case 4: x += 13; break;
        case 5: x ^= 17; break;
        case 6: x -= 19; break;
        case 7: x *= 23; break;
        case 8: x += 29; break;
        case 9: x ^= 31; break;
        case 10: x -= 37; break;
        case 11: x *= 41; break;
        case 12: x += 43; break;
        case 13: x ^= 47; break;
        case 14: x -= 53; break;
        case 15: x *= 59; break;
        case 16: x += 61; break;
        case 17: x ^= 67; break;
        case 18: x -= 71; break;
        case 19: x *= 73; break;
        case 20: x += 79; break;
        case 21: x ^= 83; break;
        case 22: x -= 89; break;
        default: x *= 97;
      }
    }
    return x;
  }

  static int late(Node[] nodes) {
    int sum = 0;
    for (Node node : nodes) {
      sum += node.mix(sum + 1);
    }
    return sum;
  }

  /** From JDK 17 on, C2's debug information puts parts of the loop on the line that boxes. */
  static void lateBoxes(Node[] nodes, Object[] into) {
    int sum = 0;
    for (int i = 0; i < nodes.length; i++) {
      if (nodes[i].next != null) sum += nodes[i].mix(sum + 1);
      if (nodes[i].value == 0) sum ^= i;
    }
    into[0] = (double) sum;
  }

  static final Runnable[] EARLY = {
    () -> vectorised(A, B),
    () -> Script.sink += scalar(SHUFFLED),
    () -> Script.sink += strided(SHUFFLED),
    () -> Script.sink += indirect(B, SHUFFLED),
    () -> Script.sink += divides(SIZE, 3),
    () -> Script.sink += (long) floating(2, SIZE),
    () -> allocates(OBJECTS),
    () -> locks(SIZE),
    () -> Script.sink += megamorphic(MIXED),
    () -> Script.sink += monomorphic(SQUARES),
    () -> grows(OBJECTS, FEW, 60),
    () -> Script.sink += casts(MIXED),
    () -> links(NODES),
    () -> Script.sink += nullChecks(NODES),
    () -> Script.sink += switches(SHUFFLED),
  };

  /** Enough calls for C2 to compile the method itself, and not only its loop. */
  static void warmUp(Runnable kernel) {
    for (int i = 0; i < 1500; i++) kernel.run();
  }

  static void repeat(Runnable kernel, long millis) {
    long end = THREADS.getCurrentThreadCpuTime() + millis * 1000000;
    while (THREADS.getCurrentThreadCpuTime() < end) {
      for (int i = 0; i < 200; i++) kernel.run();
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < SIZE; i++) {
      SHUFFLED[i] = i * 389 % SIZE;
      MIXED[i] = i % 3 == 0 ? new Triangle() : i % 3 == 1 ? new Square() : new Pentagon();
      SQUARES[i] = new Square();
      NODES[i] = new Node();
    }
    for (Runnable kernel : EARLY) warmUp(kernel);
    for (int i = 0; i < 8; i++) warmUp(() -> grows(OBJECTS, FEW, 60));
    Script.awaitStart();

    long millis = Long.parseLong(args[0]);
    Runnable late = () -> Script.sink += late(NODES);
    warmUp(late);
    warmUp(() -> lateBoxes(NODES, OBJECTS));
    repeat(late, millis);
    repeat(() -> vectorised(A, B), millis);
    repeat(() -> Script.sink += divides(SIZE, 3), 2 * millis);
    Thread rival = Script.start("rival", () -> repeat(() -> locks(SIZE), 2 * millis));
    repeat(() -> locks(SIZE), 2 * millis);
    rival.join();
    Script.awaitEnd();
  }
}
