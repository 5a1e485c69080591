import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * `ManyMethods COUNT` has the JIT compile COUNT methods of different names, prints `ready`, and stays busy.
 * Run it with -Xbatch -XX:TieredStopAtLevel=1.
 */
public class ManyMethods {
  private static final int METHODS_PER_CLASS = 4;
  static volatile long sink;

  public static class Class000000 implements Runnable {
    private final StringBuilder text = new StringBuilder();

    private int first(int x) {
      text.setLength(0);
      return text.append(x).length() + Integer.bitCount(x) + Math.max(x, 3) + Math.abs(x - 7) + Long.signum(x);
    }

    private int second(int x) {
      for (int i = 0; i < 3; i++) x += Character.isDigit((char) (x + i)) ? Math.min(i, x) : Integer.signum(x);
      return x;
    }

    private int third(int x) {
      return String.valueOf(x).isEmpty() ? Math.abs(x) + Integer.reverse(x) : Integer.valueOf(x).hashCode() * 31 + Long.signum(x);
    }

    @Override
    public void run() {
      int x = text.length();
      text.setLength(first(x) + second(x) + third(x) & 1);
    }
  }

  public static void main(String[] args) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream file = ManyMethods.class.getResourceAsStream("ManyMethods$Class000000.class")) {
      for (int next; (next = file.read()) >= 0; ) bytes.write(next);
    }
    String template = new String(bytes.toByteArray(), StandardCharsets.ISO_8859_1);
    class Loader extends ClassLoader {
      Runnable define(String number) throws Exception {
        byte[] code = template.replace("000000", number).getBytes(StandardCharsets.ISO_8859_1);
        return (Runnable) defineClass(null, code, 0, code.length).getConstructor().newInstance();
      }
    }
    Loader loader = new Loader();
    List<Runnable> all = new ArrayList<>();
    for (int number = 1; number <= Integer.parseInt(args[0]) / METHODS_PER_CLASS; number++) {
      all.add(loader.define(Integer.toString(1000000 + number).substring(1)));
      for (int i = 0; i < 400; i++) all.get(number - 1).run();
    }
    System.out.println("ready");
    while (true) all.get((int) (sink++ % 16)).run();
  }
}
