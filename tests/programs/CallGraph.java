import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Spends its time between methods: in prologues, epilogues, dispatch stubs, adapters, intrinsics and exception
 * handling. Each layer calls only the next, so a skipped or stale frame makes a call that is not in the code.
 */
public class CallGraph {
  interface Shape {
    int viaInterface(int x);
  }

  abstract static class Base implements Shape {
    abstract int viaClass(int x);
  }

  static class First extends Base {
    public int viaInterface(int x) {
      return BASES[x & 3].viaClass(x >> 2);
    }

    int viaClass(int x) {
      return tiny(x) + interpretedMiddle(x);
    }
  }

  static class Second extends Base {
    public int viaInterface(int x) {
      return BASES[x >> 1 & 3].viaClass(x) + 1;
    }

    int viaClass(int x) {
      return wide(x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8);
    }
  }

  static class Third extends Base {
    public int viaInterface(int x) {
      return interpretedCatcher(x) + catcher(x);
    }

    synchronized int viaClass(int x) {
      return intrinsics(x);
    }
  }

  private static final Base[] BASES = {new First(), new Second(), new Third(), new First()};
  private static final Shape[] SHAPES = BASES;
  private static final RuntimeException FAILURE = new RuntimeException();
  private static final byte[] BYTES = new byte[256];
  private static final CRC32 CHECKSUM = new CRC32();

  static int tiny(int x) {
    return x + 1;
  }

  static int wide(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    return interpretedWide(i, h, g, f, e, d, c, b, a) + a * b + c * d + e * f + g * h;
  }

  static int interpretedWide(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    return compiledWide(a, b, c, d, e, f, g, h, i);
  }

  static int compiledWide(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    return a ^ i;
  }

  static int interpretedMiddle(int x) {
    return underInterpreted(x) + (int) Math.sqrt(x);
  }

  static int underInterpreted(int x) {
    return x * 3;
  }

  static int intrinsics(int x) {
    System.arraycopy(BYTES, 0, BYTES, x & 31, 100);
    CHECKSUM.update(BYTES, 0, 64);
    return (int) Math.pow(x, 0.3) + Arrays.copyOf(BYTES, 40).length + (int) System.nanoTime();
  }

  static int catcher(int x) {
    try {
      return thrower(x);
    } catch (RuntimeException e) {
      return 0;
    }
  }

  static int interpretedCatcher(int x) {
    try {
      return thrower(x + 1);
    } catch (RuntimeException e) {
      return 0;
    }
  }

  static int thrower(int x) {
    if ((x & 255) == 0) throw FAILURE;
    return x;
  }

  static void round() {
    int sum = 0;
    for (int x = 0; x < 1000; x++) sum += SHAPES[x % 3].viaInterface(x);
    Script.sink += sum;
  }

  public static void main(String[] args) throws Exception {
    Script.awaitStart();
    for (long end = Script.deadline(1200); System.nanoTime() < end; ) round();
    Script.awaitEnd();
  }
}
