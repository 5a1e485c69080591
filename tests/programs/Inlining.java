/**
 * Calls whose fate in the JIT is known. Run it with -Xbatch. It warms up, prints `ready`, and works until its input
 * ends; a line of input makes a branch fail that has never been taken.
 */
public class Inlining {
  interface Shape {
    int area(int x);
  }

  private static final Shape[] SHAPES = {new Square(), new Line(), new Point(), new Cube()};
  private static volatile int mode;

  static class Square implements Shape {
    @Override
    public int area(int x) {
      return x * x + x / 3;
    }
  }

  static class Line implements Shape {
    @Override
    public int area(int x) {
      return x * 7 + x / 5;
    }
  }

  static class Point implements Shape {
    @Override
    public int area(int x) {
      return x + x / 7;
    }
  }

  static class Cube implements Shape {
    @Override
    public int area(int x) {
      return x * x * x + x / 11;
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 20000; i++) Script.sink += Kernels.all(i);
    Script.start("input", () -> {
      System.out.println("ready");
      while (System.in.read() >= 0) mode = 1;
      System.exit(0);
    });
    for (int i = 0; ; i++) Script.sink += Kernels.all(i) + (i % 16 == 0 ? excluded(i) : 0);
  }

  static int excluded(int x) {
    for (int i = 0; i < 20; i++) x = x * 31 + i;
    return x;
  }

  static class Kernels {
    static int all(int x) {
      return callsBig(x) + callsMany(x) + callsSmall(x) + surprised(x);
    }

    static int callsBig(int x) {
      for (int i = 0; i < 8; i++) x = tooBig(x);
      return x;
    }

    static int callsMany(int x) {
      for (int i = 0; i < 64; i++) x += SHAPES[i & 3].area(x);
      return x;
    }

    static int callsSmall(int x) {
      for (int i = 0; i < 64; i++) x = Small.outer(x);
      return x;
    }

    static int surprised(int x) {
      if (mode != 0) return x * 3;
      return x;
    }

    static int tooBig(int x) {
      x = x * 3 + (x >>> 1) ^ (x << 2) + 1000 - (x >> 3);
      x = x * 5 + (x >>> 2) ^ (x << 3) + 1001 - (x >> 4);
      x = x * 7 + (x >>> 3) ^ (x << 4) + 1002 - (x >> 5);
      x = x * 9 + (x >>> 4) ^ (x << 5) + 1003 - (x >> 6);
      x = x * 11 + (x >>> 5) ^ (x << 6) + 1004 - (x >> 7);
      x = x * 13 + (x >>> 6) ^ (x << 7) + 1005 - (x >> 3);
      x = x * 15 + (x >>> 7) ^ (x << 8) + 1006 - (x >> 4);
      x = x * 17 + (x >>> 8) ^ (x << 2) + 1007 - (x >> 5);
      x = x * 19 + (x >>> 9) ^ (x << 3) + 1008 - (x >> 6);
      x = x * 21 + (x >>> 10) ^ (x << 4) + 1009 - (x >> 7);
      x = x * 23 + (x >>> 11) ^ (x << 5) + 1010 - (x >> 3);
      x = x * 25 + (x >>> 12) ^ (x << 6) + 1011 - (x >> 4);
      x = x * 27 + (x >>> 13) ^ (x << 7) + 1012 - (x >> 5);
      x = x * 29 + (x >>> 1) ^ (x << 8) + 1013 - (x >> 6);
      x = x * 31 + (x >>> 2) ^ (x << 2) + 1014 - (x >> 7);
      x = x * 33 + (x >>> 3) ^ (x << 3) + 1015 - (x >> 3);
      x = x * 35 + (x >>> 4) ^ (x << 4) + 1016 - (x >> 4);
      x = x * 37 + (x >>> 5) ^ (x << 5) + 1017 - (x >> 5);
      return x;
    }
  }

  static class Small {
    static int outer(int x) {
      return inner(x) + 1;
    }

    static int inner(int x) {
      return x * 31 ^ x >>> 3;
    }
  }
}
