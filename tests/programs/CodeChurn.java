import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * `CodeChurn MILLIS` defines, compiles, runs and unloads one class after the other. Each has a rising number in its
 * name, and runs on top of frames that spell that number in binary, so every sample carries its own truth.
 */
public class CodeChurn {
  private static final int BITS = 16;

  public static class Class00000 implements Runnable {
    private static long state;

    private static long step(long value) {
      for (int i = 0; i < 20; i++) value = value * 31 + (value >>> 7);
      return value;
    }

    @Override
    public void run() {
      state = step(state + 1);
    }
  }

  public static void main(String[] args) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream file = CodeChurn.class.getResourceAsStream("CodeChurn$Class00000.class")) {
      for (int next; (next = file.read()) >= 0; ) bytes.write(next);
    }
    String template = new String(bytes.toByteArray(), StandardCharsets.ISO_8859_1);
    Script.awaitStart();
    long end = Script.deadline(Long.parseLong(args[0]));
    for (int number = 1; System.nanoTime() < end; number++) {
      String name = "Class" + Integer.toString(100000 + number % (1 << BITS)).substring(1);
      spell(number, BITS, define(template.replace("Class00000", name)));
      if (number % 8 == 0) System.gc();
    }
    Script.awaitEnd();
  }

  private static Runnable define(String classFile) throws Exception {
    byte[] bytes = classFile.getBytes(StandardCharsets.ISO_8859_1);
    Class<?> type = new ClassLoader() {
      final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
    }.defined;
    return (Runnable) type.getConstructor().newInstance();
  }

  private static void spell(int number, int bits, Runnable work) {
    if (bits == 0) {
      for (long end = Script.deadline(12); System.nanoTime() < end; ) {
        for (int i = 0; i < 100; i++) work.run();
      }
    } else if ((number >> (bits - 1) & 1) == 0) {
      zero(number, bits - 1, work);
    } else {
      one(number, bits - 1, work);
    }
  }

  private static void zero(int number, int bits, Runnable work) {
    spell(number, bits, work);
  }

  private static void one(int number, int bits, Runnable work) {
    spell(number, bits, work);
  }
}
